#include "tools/profile/simulation/launch_watch.h"

namespace lockstep::profile {
namespace {

uint64_t numberOf(const abi::BlockContext& block) {
  const abi::Dim3 index = block.blockIndex;
  return (uint64_t{index.z} * block.grid.y + index.y) * block.grid.x + index.x;
}

}  // namespace

LaunchWatch::LaunchWatch(Setting setting)
    : setting_(std::move(setting)),
      model_(setting_.gpu, setting_.timing, setting_.kernel.assembly, setting_.grid.launch(),
             [this](uint64_t address) {
               const std::lock_guard lock(setting_.grid.hardware().scheduler.mutex());
               return setting_.memories.homeOf(device_, address);
             }) {
  const Assembly& assembly = setting_.kernel.assembly;
  isInOrder = assembly.seesOtherBlocks;
  if (!assembly.readsClock && model_.sample().size() < setting_.grid.launch().grid.volume())
    sample = model_.sample();
}

void LaunchWatch::begin(const abi::BlockContext& block) {
  device::ownerOf(block).ofTool = model_.begin(numberOf(block)).release();
}

void LaunchWatch::end(const abi::BlockContext& block) {
  const std::unique_ptr<BlockTrace> trace(traceOf(block));
  if (trace) model_.end(numberOf(block), *trace);
}

double LaunchWatch::cycles(const abi::BlockContext& block) const {
  return setting_.startSeconds * setting_.gpu.hertz + traceOf(block)->cycles();
}

void LaunchWatch::conclude() {
  const double least = setting_.result->limits[Limit::Launch];
  Prediction& result = *setting_.result = model_.predict(setting_.memories, device_);
  result.limits[Limit::Launch] = least + microsecondsOfChildren_;
  if (setting_.grid.parent == nullptr) return;
  // A kernel's children run side by side, but start one after the other.
  const double own = result.limits.total() - result.limits[Limit::Launch];
  static_cast<LaunchWatch*>(setting_.grid.parent->watch())->microsecondsOfChildren_ +=
      result.limits[Limit::Launch] + own * result.share;
}

}  // namespace lockstep::profile
