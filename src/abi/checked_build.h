// What the compiler adds to a program under --check, and the checker reads. Plain data, no LLVM.
#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep::abi {

constexpr std::string_view kCheckedBuildMacro = "__LOCKSTEP_CHECK__";

// Device code stays valid PTX. It marks a value by moving it through a register whose name is one
// of these, a number of bytes, an underscore and the name of a variable. In that, a byte beyond
// ASCII is a $ and two hexadecimal digits.
constexpr std::string_view kLocalArrayMark = "__local_array_";  ///< The address of one.
constexpr std::string_view kUnwrittenMark = "__unwritten_";     ///< A variable's first value.
constexpr std::string_view kAlignedMark = "__aligned_";         ///< An address that must be.
constexpr std::string_view kUsedMark = "__used_";               ///< A value that is printed.
/// An index into a row or into a struct's member. The number counts elements, and a row has no
/// name.
constexpr std::string_view kIndexMark = "__index_";
constexpr std::string_view kRestrictMark = "__restrict_";  ///< A kernel's argument that is.
constexpr std::string_view kOverflowMark =
    "__overflow_";  ///< Not 0 if a signed result does not fit.
constexpr std::string_view kDivisorMark = "__divisor_";

/// Fills the host's memory that holds no value, so that its uses show whoever has written there
/// since. As a float it is nearly 0. It lies at addresses that are multiples of 4.
constexpr uint32_t kUnwrittenWord = 0xA5C396E1;

/// What an allocator announces through NVTX.
enum class PoolChange : uint32_t { AddPool, RemovePool, ClearPool, SetPart, RemovePart };

enum class HostAccess : uint32_t {
  Read,
  Write,
  Synchronise,  ///< Volatile or atomic.
  Pass,         ///< To a function whose code is not checked.
  Free,         ///< With free or delete.
  Use,          ///< A read whose value is not merely copied.
};

/// How host code reaches the checker. The runtime passes its calls on. Executables hold
/// this layout, so it may only grow at its end.
struct HostChecks {
  uint64_t watchedBegin, watchedBytes;  ///< Accesses elsewhere do not matter.
  /// Returns whether the address is one of CUDA's.
  bool (*accessed)(uint64_t address, uint64_t bytes, HostAccess how);
  /// After a call that has given an error. Its name is null if the program expects it, and empty
  /// for a library's.
  void (*failed)(const char* call, int error, const char* errorName, bool isRead);
  /// Before a copy that needs more of a buffer in ordinary memory than that has.
  void (*overran)(uint64_t bytes, uint64_t bufferBytes, HostAccess how);
  /// Before an access to the host's stand-in for a __device__ or __constant__ variable.
  void (*usedVariable)(const char* name, HostAccess how);
  /// Before an atomic operation, a lock or the like, but only while a host function is running.
  void (*synchronises)();
  uint32_t runningHostFunctions;
  uint32_t version;  ///< The checker's. It serves executables of this version and of earlier ones.

  uint64_t unwrittenBegin, unwrittenBytes;  ///< Spans what copies have filled with kUnwrittenWord.
  /// Before a use of such a word.
  void (*usesUnwritten)(uint64_t address);
  /// Before a cudaMemset whose value is no byte.
  void (*fillsWithNoByte)(int value);
  /// The program's function says whether the host has freed an address lately.
  void (*offerFreedBlocks)(bool (*isFreed)(uint64_t address));
  void (*announces)(PoolChange change, uint64_t address, uint64_t bytes);
};

/// Raise it when HostChecks grows, or when there is a new mark.
constexpr uint32_t kHostChecksVersion = 2;

/// The CPU device exports a function of this name, which returns a `const HostChecks*` or null.
constexpr const char* kHostChecksSymbol = "lockstepHostChecks";

}  // namespace lockstep::abi
