// Most launches have no fault, and that is much quicker to show than a fault is to explain. So a
// large launch first runs under the *screen*: in the vector schedule, on all cores, with checks
// that only raise doubt. On doubt, memory is put back, and the launch runs again under the *judge*,
// which is all of kernel/. Only the judge reports, so findings do not depend on the screen's
// timing.
//
// The screen knows each access's array from the kernel's code, so bounds are one comparison. An
// array that the launch only reads needs nothing more. The others get a stamp for each element.
#pragma once

#include "tools/check/kernel/grids.h"
#include "tools/check/screen/trial.h"

namespace lockstep::check {

class Screen {
 public:
  Screen(State& state, Grids& grids) : state_(state), grids_(grids) {}

  /// Returns whether the launch is done and has no fault. If not, it has changed nothing. No other
  /// work may be under way. It lets go of the device's lock meanwhile, and takes State::mutex.
  bool passes(const device::Observer::Step& step, const device::Launch& launch, const Issue& issue);

 private:
  struct Experience {
    std::map<Way, ScreenPlan> plans;
    bool needsJudge = false, needsOneCore = false;
    uint64_t launchedThreads = 0;
    std::optional<uint64_t> stampsOfThread;
    bool isShort = false;  ///< Its last launch.
  };

  struct Attempt {
    Kernel& kernel;
    Experience& experience;
    const ScreenPlan& plan;
    Way way;
    std::vector<Region*> regions;
    bool isExposed;  ///< Later work may race with it, so the shadow must learn what it has touched.
    bool mayUseAllCores;
  };

  const ScreenPlan& planOf(const Kernel& kernel, Way way);
  bool isWorthIt(const Kernel& kernel, const device::Launch& launch);
  std::optional<Attempt> prepare(const device::Observer::Step& step, const device::Launch& launch);
  std::shared_ptr<Trial> run(const device::Observer::Step& step, const device::Launch& launch,
                             const Attempt& attempt);
  void accept(const Trial& trial, const Attempt& attempt, const device::Launch& request,
              const Issue& issue);

  State& state_;
  Grids& grids_;
  std::map<const Kernel*, Experience> experiences_;
  StampRange stamps_;
};

}  // namespace lockstep::check
