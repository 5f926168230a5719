// Runs one block of a kernel that has the general schedule.
#pragma once

#include "abi/frame.h"

namespace lockstep::device {

class Debugger;

/// The block's whole state lies in its frame and shared memory, so it may pause while other blocks
/// run, and resume on any worker. Neither function holds a resource: a fault may jump out of them.
class GeneralBlock {
 public:
  enum class Status {
    Finished,
    Waiting,     ///< Its threads poll memory that another block, stream or the host must change.
    Deadlocked,  ///< Every thread waits at a barrier that this block cannot open.
  };

  GeneralBlock(const abi::Kernel& kernel, const abi::BlockContext& context, uint32_t threads);

  Status resume(Debugger* debugger = nullptr);

  bool hasComeToClusterBarrier() const;
  void openBarrier(uint32_t barrier);

  // For a Debugger, which runs the threads itself.
  /// The lanes that have become free to run.
  uint32_t takeReady(uint32_t warp);
  /// These lanes have run, and set their `next`.
  void settle(uint32_t warp, uint32_t lanes);

 private:
  void runEarliestRegion(uint32_t warp);
  void park(uint32_t warp, uint32_t lanes, uint32_t region);
  void arrive(uint32_t warp, uint32_t lanes, bool waits);
  void openIfComplete(uint32_t barrier);
  bool releaseMeetings(uint32_t warp, bool withoutAbsentees);

  const abi::Kernel& kernel_;
  const abi::BlockContext& context_;
  abi::GeneralFrame& frame_;
  uint32_t warps_;
};

}  // namespace lockstep::device
