// Runs one block of a kernel that has the general schedule.
#pragma once

#include "abi/kernel.h"

namespace lockstep::cpu {

/// The block's whole state lies in its frame and shared memory, so it may pause while other blocks
/// run, and resume on any worker. Neither function holds a resource: a fault may jump out of them.
class GeneralBlock {
 public:
  enum class Status {
    Finished,
    Waiting,     ///< Its threads poll memory that another block, stream or the host must change.
    Deadlocked,  ///< Every thread waits at a barrier that can never open.
  };

  GeneralBlock(const abi::Kernel& kernel, const abi::BlockContext& context, uint32_t threads);

  Status resume();

 private:
  const abi::Kernel& kernel_;
  const abi::BlockContext& context_;
  uint32_t threads_;
};

}  // namespace lockstep::cpu
