// What the screen of a kernel must watch. It follows from the PTX and the Way alone.
#pragma once

#include <map>

#include "abi/kernel.h"
#include "support/bits.h"
#include "tools/check/analysis/roles.h"

namespace lockstep::check {

/// How much a launch needs. Each has code of its own, under this number.
enum class Way : uint32_t {
  Quiet =
      abi::kNoHooks + 1,  ///< An array that is only read is all written, and no other writes it.
  Flagged,                ///< Such an array may have unwritten parts.
  Stamped,                ///< Every access to global memory leaves a stamp.
};

/// The launch's arguments are followed by one of these, and then by a Window for each global array.
struct ScreenHeader {
  uint32_t firstStamp;  ///< Lower ones are from earlier launches.
  uint32_t epochs;      ///< The stamps of a block tell this many stretches between barriers apart.
  uint32_t severalStamp;  ///< Above all threads' stamps.
  uint32_t dynamicBytes;
  uint32_t dynamicScratch;  ///< In shared memory: the stamps of the dynamic array.
  uint32_t scratch;         ///< The rest, if there is such an array.
};

/// Its addresses are as a kernel uses them.
struct Window {
  uint64_t begin, bytes;
  uint64_t flags, writes, reads, saved;
  uint64_t isAllWritten;
};

// A global stamp counts threads in steps of kStampStep. A store's has these bits too.
constexpr uint32_t kRewritten = 1, kWasUnwritten = 2, kStampStep = 4;
constexpr uint32_t kAtomicAboveSeveral = kStampStep;

/// What each thread leaves in shared memory when it ends: a row of words for each.
enum class Outcome : uint32_t { Marks, NewWrites, NewReads, Barriers, Meetings, Count };
// The marks also have two bits for each global array: whether it was read, and written.
constexpr uint32_t kDoubt = 1U << 31, kWentPastWait = 1U << 30, kMostGlobalArrays = 15;

struct ScreenPlan {
  struct Array {
    uint32_t elementBytes = 8;  ///< Only a global one has more than 4.
    bool isLoaded = false, isStored = false, isUpdated = false;
    bool stampsLoads = false;
    bool isFrame = false;  ///< A local one that counts as written.
    uint32_t loadSite = 0, storeSite = 0;
    uint32_t number = 0;   ///< Among the global ones.
    uint32_t bytes = 0;    ///< Of a static shared one, or of a local one.
    uint32_t scratch = 0;  ///< Where a static shared one's stamps begin in the scratch.

    bool isWritten() const { return isStored || isUpdated; }
    /// An element of 8 bytes has its stamp twice, so that stamps lie as elements do.
    uint32_t bytesOfStamp() const { return std::min(elementBytes, 4U); }
    /// Of a shared or local one: abi::kUnwrittenWord stands in what is not written.
    bool hasPattern() const { return elementBytes == 4; }
    /// If the launch only stores to it, running it again mends it.
    bool isSaved() const { return isLoaded || stampsLoads || isUpdated; }
    /// Its stamps hide nothing when two cores set them at once.
    bool isOnlyUpdated() const { return !isLoaded && !stampsLoads && !isStored; }
    uint32_t stampBytes(uint32_t arrayBytes) const {
      return roundUp(arrayBytes, 4) / elementBytes * 4;
    }
  };

  ScreenPlan(const ptx::Module& module, const ptx::KernelLayout& layout,
             const std::vector<Role>& roles, Way way);

  /// Null if the screen cannot follow that site's pointer.
  const Array* arrayAt(uint32_t site) const;
  bool isDynamic(Root root) const { return root == dynamic; }

  std::vector<Root> roots;  ///< By site of the kernel's own function.
  std::map<Root, Array> arrays;
  std::vector<Root> globals;    ///< By number.
  std::optional<Root> dynamic;  ///< It stands for all dynamic shared arrays.
  /// A load that needs no stamp: no store to its array can share a stretch between barriers with
  /// it, or its thread goes on to store there, as in `a[i] += x`, and so meets whatever it would
  /// meet.
  std::vector<bool> isQuiet;
  std::vector<bool> coversLoad;     ///< Such a store.
  uint32_t firstWait = UINT32_MAX;  ///< The site of a barrier or of a warp-wide operation.
  bool hasBarriers = false, hasMeetings = false;
  bool showsOrder = false;               ///< It uses the result of a global atomic.
  uint32_t tableOffset, stampBytes = 0;  ///< The second is of the static shared arrays.

 private:
  void addAccess(const ptx::Instruction& instruction, uint32_t site);
  void findCoveredLoads(const ControlFlow& flow);
  void findQuietLoads(const ControlFlow& flow, Way way);
};

inline bool isGlobal(Root root) {
  return root.kind == Root::Kind::Argument || root.kind == Root::Kind::Global;
}

}  // namespace lockstep::check
