// What the user asks of the checker. It runs within the program, so they come by the environment.
#pragma once

#include <bitset>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::check {

// X(name, the word for it, whether it is only a warning)
#define LOCKSTEP_CHECK_KINDS(X)             \
  X(OutOfBounds, "out-of-bounds", false)    \
  X(Misaligned, "misaligned", false)        \
  X(UseAfterFree, "use-after-free", false)  \
  X(InvalidFree, "invalid-free", false)     \
  X(HostPointer, "host-pointer", false)     \
  X(DevicePointer, "device-pointer", false) \
  X(Uninitialized, "uninitialized", false)  \
  X(Race, "race", false)                    \
  X(StreamRace, "stream-race", false)       \
  X(Barrier, "barrier", false)              \
  X(KernelFault, "kernel-fault", false)     \
  X(ApiError, "api-error", false)           \
  X(Aliasing, "aliasing", true)             \
  X(Arithmetic, "arithmetic", true)         \
  X(FillValue, "fill-value", true)          \
  X(Registers, "registers", true)           \
  X(Leak, "leak", true)                     \
  X(LostResult, "lost-result", true)

#define X(name, word, isWarning) name,
enum class Kind { LOCKSTEP_CHECK_KINDS(X) };
#undef X

struct KindRow {
  std::string_view word;
  bool isWarning;
};

#define X(name, word, isWarning) {word, isWarning},
inline constexpr KindRow kKinds[] = {LOCKSTEP_CHECK_KINDS(X)};
#undef X

inline const KindRow& rowOf(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

using Kinds = std::bitset<std::size(kKinds)>;

constexpr const char* kJsonVariable = "LOCKSTEP_CHECK_JSON";
constexpr const char* kSarifVariable = "LOCKSTEP_CHECK_SARIF";
constexpr const char* kLogVariable = "LOCKSTEP_CHECK_LOG";
constexpr const char* kStrictVariable = "LOCKSTEP_CHECK_STRICT";
constexpr const char* kOnlyVariable = "LOCKSTEP_CHECK_ONLY";
constexpr const char* kIgnoreVariable = "LOCKSTEP_CHECK_IGNORE";
constexpr const char* kSuppressionsVariable = "LOCKSTEP_CHECK_SUPPRESSIONS";
constexpr const char* kStatusVariable = "LOCKSTEP_CHECK_STATUS";
constexpr const char* kEncodingVariable = "LOCKSTEP_CHECK_ENCODING";
constexpr const char* kScreenVariable = "LOCKSTEP_CHECK_SCREEN";
constexpr const char* kNoSuppressionsVariable = "LOCKSTEP_CHECK_NO_SUPPRESSIONS";
constexpr const char* kMemoryVariable = "LOCKSTEP_CHECK_MEMORY";

struct Suppression {
  Kinds kinds;
  std::string file;   ///< The end of a path.
  unsigned line = 0;  ///< 0 for the whole file.
};

struct Options {
  std::string json, sarif, log;
  std::string encoding;  ///< Of the sources, as --source-encoding has named it.
  bool isStrict = false, allowsSuppressions = true;
  std::optional<bool> screens;  ///< Every launch that it can, or none. Else the large ones.
  Kinds kinds;
  std::vector<Suppression> suppressions;
  int errorStatus = 1;          ///< 0 leaves the program's own.
  int64_t memoryMebibytes = 0;  ///< For the whole process. 0 is what the machine has.

  /// Throws UserError.
  static Options fromEnvironment();

  bool wants(Kind kind) const { return kinds[static_cast<size_t>(kind)]; }
  bool isError(Kind kind) const { return isStrict || !rowOf(kind).isWarning; }
};

}  // namespace lockstep::check
