// The observer behind --simulate. It puts each command on the timeline of a GPU, and moves the
// host's clock as that GPU would. The profiler extends it.
//
// A call returns only when its commands are really done, while the host's clock stands still. So
// the program's own code never shares a core with a kernel, and keeps its real speed. The exception
// is work that may itself be waiting for the program: then the call returns at once, as usual.
#pragma once

#include "device/base/observer.h"
#include "tools/profile/simulation/host_clock.h"
#include "tools/profile/simulation/jobs.h"
#include "tools/profile/simulation/launch_watch.h"
#include "tools/profile/simulation/streams.h"
#include "tools/profile/timeline/predictor.h"

namespace lockstep::profile {

class Simulator : public device::Observer, public Predictor {
 public:
  /// The program sees the times only if the device acts as that GPU.
  Simulator(device::Hardware& hardware, const gpus::Model& gpu, bool reports = false);

  std::shared_ptr<lower::Hooks> hooksFor(const device::Function& kernel, uint32_t) override;
  void* findSymbol(std::string_view name) const override;

  void callBegins(Purpose) override;
  void callEnds() override;
  void enqueue(const Step& step, device::Command&& command) override;
  void prefetching(device::Stream& stream, Range range, int location) override;
  void waited(Work work) override;
  bool hasEnded(Work work) override;
  void changed(const device::Allocation& allocation, Change change) override;

  std::unique_ptr<device::Watch> watchLaunch(const device::Grid& grid) override;
  void blockBegins(const abi::BlockContext& block, const abi::Kernel&) override;
  void blockEnds(const abi::BlockContext& block) override;

  void aside(const std::function<void()>& work) override;
  std::shared_ptr<const Outcome> follow(const std::function<void()>& call) override;

  /// Compiled kernels and the system's clocks call plain functions.
  static inline Simulator* instance = nullptr;

 protected:
  virtual std::unique_ptr<LaunchWatch> watchFor(LaunchWatch::Setting setting);

  device::Hardware& hardware_;

 private:
  const KernelModel& modelOf(const std::shared_ptr<device::Function>& kernel);
  bool mayWaitForProgram(const device::Command& command);
  Jobs::Priced price(device::Command& command, int device);
  Turn turnOf(const device::Stream& stream, const device::Node* node, double secondsOfCall);
  /// The result books the job, and gives its end.
  std::function<Time()> placing(Turn turn, JobSource source);
  void enqueueGraph(const Step& step, device::Command&& command);
  Time endOf(Work work);

  const Gpu gpu_;
  const gpus::Timing timing_ = gpu_.timing();
  const Time oneWay_ = inSeconds(timing_.roundTrip / 2);
  Memories memories_{hardware_.memory, timing_};
  const Jobs jobs_{hardware_, gpu_, timing_, memories_};
  HostClock clock_{[this] { return inSeconds(memories_.managed.faultsOfHost()); }};
  Streams streams_;
  std::map<std::pair<int, Job::Needs>, Engine> engines_;  ///< By device.
  std::map<const device::Function*, KernelModel> kernels_;
  int waitingForProgram_ = 0;  ///< Commands that may be.
};

}  // namespace lockstep::profile
