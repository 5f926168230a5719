// What each kind of command asks of the host and of the GPU.
#pragma once

#include "device/commands/command.h"
#include "tools/profile/simulation/engine.h"
#include "tools/profile/timing/memories.h"

namespace lockstep::profile {

struct Job {
  enum class Needs { Nothing, Processors, BusToDevice, BusToHost };

  Needs needs = Needs::Nothing;
  double seconds = 0;
  double share = 1;        ///< Of what it needs.
  bool holdsHost = false;  ///< The call returns only when it has ended.
};

/// Asked once the command has really been done.
using JobSource = std::function<Job()>;

class Jobs {
 public:
  Jobs(device::Hardware& hardware, const gpus::Model& gpu, const gpus::Timing& timing,
       Memories& memories)
      : hardware_(hardware), gpu_(gpu), timing_(timing), memories_(memories) {}

  struct Priced {
    double secondsOfCall = 0;
    JobSource job;
  };

  Priced transfer(const device::CopyPlan& plan, int device) const;
  /// Makes the call tell what it does.
  Priced libraryCall(abi::LibraryCall& call, int device) const;
  Priced hostFunction(device::Command& command) const;
  Priced prefetch(Range range, bool toDevice) const;

  /// Of the host, to make it or to free it.
  double secondsFor(const device::Allocation& allocation, bool isFreed) const;

 private:
  /// The address as the program knows it.
  Range rangeOf(const device::Placement& box, const device::Extent& extent) const;
  double secondsOf(const abi::Work& work) const;

  device::Hardware& hardware_;
  const gpus::Model& gpu_;
  const gpus::Timing& timing_;
  Memories& memories_;
};

}  // namespace lockstep::profile
