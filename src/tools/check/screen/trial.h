// One run of a launch under the screen, and what it leaves in the stamps of global memory.
#pragma once

#include "device/base/observer.h"
#include "tools/check/screen/plan.h"
#include "tools/check/state/state.h"

namespace lockstep::check {

/// The numbers that a launch's threads stamp with. Each launch takes the next ones.
struct StampRange {
  uint32_t first = 0, epochs = 1, several = 0;
  uint32_t round = 0;  ///< Of all numbers. A new one needs empty stamps.

  /// Nothing if the grid is too large.
  std::optional<StampRange> next(const device::Launch& launch, bool hasBarriers) const;
};

class Trial final : public device::Watch {
 public:
  /// `regions` are those of the plan's global arrays, or null.
  Trial(const ScreenPlan& plan, Way way, const std::vector<Region*>& regions, StampRange stamps,
        const device::Launch& launch, uint64_t storageOffset);

  /// With the table among its arguments, and with room for stamps in shared memory.
  const device::Launch& launch() const { return launch_; }

  // On any thread.
  void blockBegins(const abi::BlockContext& block) const;
  void blockEnds(const abi::BlockContext& block);

  /// Whether two cores may have missed each other. It reads all stamps.
  bool isUnsure() const;
  /// Whether it has touched what other work may be using.
  bool meetsOtherWork(State& state, const Issue& issue) const;
  /// Puts memory back as it was.
  void undo() const;

  /// Tells the shadow what the threads have touched. Its first block has the time `start`.
  void record(Kernel& kernel, uint32_t start) const;
  uint64_t newStamps() const { return newWrites_ + newReads_; }
  bool hasRead(uint32_t array) const { return (marks_ >> 2 * array & 1) != 0; }
  bool hasWritten(uint32_t array) const { return (marks_ >> 2 * array & 2) != 0; }

 private:
  struct Stamped {
    Region& region;
    const ScreenPlan::Array& array;

    uint64_t elements() const { return region.range.bytes / array.bytesOfStamp(); }
    Range rangeOf(uint64_t element) const {
      return {region.range.begin + element * array.bytesOfStamp(), array.bytesOfStamp()};
    }
    uint32_t* writes() const {
      return reinterpret_cast<uint32_t*>(region.stampPages.range().begin);
    }
    uint32_t* reads() const;
    std::byte* saved() const;
  };

  template <class Visit>
  void forEachTouched(const Visit& visit) const;
  Window windowOn(Region* region, const ScreenPlan::Array& array, uint64_t storageOffset);

  const ScreenPlan& plan_;
  const StampRange stamps_;
  device::Launch launch_;
  const uint32_t threads_ = launch_.block.volume();
  ScreenHeader header_;
  std::vector<Stamped> stamped_;  ///< Each region once.
  std::atomic<uint32_t> marks_ = 0;
  std::atomic<uint64_t> newWrites_ = 0, newReads_ = 0;
};

}  // namespace lockstep::check
