// A launch under way, whose sampled blocks report to their traces.
#pragma once

#include "device/execution/grid.h"
#include "tools/profile/timing/launch_model.h"

namespace lockstep::profile {

/// What follows from a kernel's code.
struct KernelModel {
  KernelModel(std::shared_ptr<device::Function> kernel, const gpus::Model& gpu)
      : function(std::move(kernel)),
        plan(function->module->source, function->layout),
        assembly(plan, gpu) {}

  const std::shared_ptr<device::Function> function;
  const Plan plan;
  const Assembly assembly;
};

class LaunchWatch : public device::Watch {
 public:
  struct Setting {
    const device::Grid& grid;
    const KernelModel& kernel;
    const Gpu& gpu;
    const gpus::Timing& timing;
    Memories& memories;
    double startSeconds;                 ///< For the kernel's own clock.
    std::shared_ptr<Prediction> result;  ///< It comes with the time that any launch takes.
  };

  explicit LaunchWatch(Setting setting);

  static LaunchWatch& of(const abi::BlockContext& block) {
    return static_cast<LaunchWatch&>(*device::gridOf(block).watch());
  }
  /// Null unless the block is followed.
  static BlockTrace* traceOf(const abi::BlockContext& block) {
    return static_cast<BlockTrace*>(device::ownerOf(block).ofTool);
  }

  virtual void begin(const abi::BlockContext& block);
  virtual void end(const abi::BlockContext& block);
  void conclude() override;

  /// What the warp that is running reads on its clock.
  double cycles(const abi::BlockContext& block) const;

 protected:
  const Setting setting_;

 private:
  const int device_ = setting_.grid.context().device->ordinal;
  LaunchModel model_;
  double microsecondsOfChildren_ = 0;
};

}  // namespace lockstep::profile
