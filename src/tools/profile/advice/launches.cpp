// Advice on how a kernel is launched. Each shape of launch is judged alone.
#include <algorithm>
#include <optional>

#include "support/language.h"
#include "tools/profile/advice/rules.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

/// A grid whose warps do less than this is small because its problem is.
constexpr double kInstructionsWorthSpreading = 500;
constexpr uint64_t kManyLaunches = 64;

struct Remark {
  std::string evidence, change;
  double saved;
};

using Verdict = std::optional<Remark>;

std::vector<Limit> limitsOfProcessors() {
  return {Limit::Latency, Limit::Instructions, Limit::Double,   Limit::Special,
          Limit::Matrix,  Limit::Texture,      Limit::Barriers, Limit::L1};
}

Verdict partialWarp(const Kernel&, const Shape& shape, const Gpu&) {
  const uint32_t lanes = shape.warpsPerBlock() * 32;
  const double idle = 1 - ratio(shape.threads, lanes);
  // One small block is how a program does a little serial work.
  if (idle < kLeastSaving || (lanes == 32 && shape.gridSize() == 1)) return std::nullopt;
  return Remark{tr("A block of {0} threads occupies {1} lanes, so {2} never work.",
                   grouped(shape.threads), grouped(lanes), grouped(lanes - shape.threads)),
                tr("Make the block a multiple of 32, such as {0} threads.", grouped(lanes)),
                savedBy({{idle, limitsOfProcessors()}, {idle, {Limit::Blocks}}}, shape)};
}

Verdict smallGrid(const Kernel&, const Shape& shape, const Gpu& gpu) {
  const double work = ratio(shape.instructions, shape.blocks * shape.warpsPerBlock());
  if (shape.gridSize() * 2 > gpu.processors || work < kInstructionsWorthSpreading)
    return std::nullopt;
  const double idle = 1 - ratio(shape.gridSize(), gpu.processors);
  return Remark{
      tr("The grid keeps only {0} of the {1}'s {2} multiprocessors busy.",
         grouped(shape.gridSize()), gpu.title, grouped(gpu.processors)),
      tr("Give each thread less work, and launch several blocks for each multiprocessor."),
      savedBy({{idle, limitsOfProcessors()}, {idle, {Limit::L2}}}, shape)};
}

Verdict lowOccupancy(const Kernel& kernel, const Shape& shape, const Gpu& gpu) {
  const auto [percent, room, limit] =
      gpu.occupancy(shape, kernel.estimatedRegisters, kernel.staticSharedBytes);
  const bool hasMoreBlocks = shape.gridSize() > uint64_t{room} * gpu.processors;
  const Limit binding = shape.limits.binding();
  if (percent > 50 || !hasMoreBlocks || (binding != Limit::Latency && binding != Limit::Blocks))
    return std::nullopt;
  const bool needsLargerBlocks = room == gpu.maxBlocks;
  const double empty = 1 - percent / 100;
  return Remark{
      tr("A multiprocessor holds only {0}% of the warps that it could, limited by {1}.",
         decimal(percent), tr(limit.c_str())),
      needsLargerBlocks
          ? tr("Use larger blocks, such as 256 threads.")
          : tr("Let each block need less of that, so that more warps hide each other's waits."),
      savedBy({{empty, {Limit::Latency}}, {needsLargerBlocks * empty, {Limit::Blocks}}}, shape)};
}

Verdict pageFaults(const Kernel&, const Shape& shape, const Gpu& gpu) {
  // A few flags are not worth a prefetch.
  const gpus::Timing timing = gpu.timing();
  if (shape.limits[Limit::Faults] < 5e6 * timing.leastFault ||
      shape.limits[Limit::Faults] < kLeastSaving * shape.microseconds)
    return std::nullopt;
  return Remark{
      tr("The kernel waits {0} while page faults bring managed memory to the GPU.",
         duration(shape.limits[Limit::Faults])),
      tr("Call cudaMemPrefetchAsync before the launch, or keep the host away from that memory."),
      savedBy({{1 - timing.faultedBytes / timing.prefetchedBytes, {Limit::Faults}}}, shape)};
}

void tinyLaunches(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const gpus::Timing timing = gpu.timing();
  const double call = 1e6 * timing.launchCall;
  Shape tiny;
  for (const Shape& shape : kernel.shapes) {
    // A graph's nodes start sooner, and need no call.
    const bool isInGraph =
        shape.limits[Limit::Launch] < 0.99e6 * timing.leastKernel * shape.launches;
    if (!isInGraph && shape.microseconds < call * shape.launches) tiny += shape;
  }
  if (tiny.launches < kManyLaunches) return;
  list.push_back(
      {"tiny-launches", kernel.name, kernel.place,
       tr("{0} launches take {1} each on the GPU, and the host needs {2} to make one.",
          grouped(tiny.launches), duration(tiny.microseconds / tiny.launches), duration(call)),
       tr("Do more in each launch, or capture the launches in a graph."),
       call * tiny.launches - tiny.microseconds + tiny.limits[Limit::Launch]});
}

}  // namespace

void adviseOnLaunches(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const std::pair<const char*, Verdict (*)(const Kernel&, const Shape&, const Gpu&)> rules[] = {
      {"partial-warp", partialWarp},
      {"small-grid", smallGrid},
      {"low-occupancy", lowOccupancy},
      {"page-faults", pageFaults}};
  for (const auto& [kind, rule] : rules) {
    Verdict worst;
    double saved = 0, time = 0;
    for (const Shape& shape : kernel.shapes) {
      const Verdict verdict = rule(kernel, shape, gpu);
      if (!verdict) continue;
      saved += verdict->saved;
      time += shape.microseconds;
      if (!worst || verdict->saved > worst->saved) worst = verdict;
    }
    if (worst && time >= kLeastSaving * kernel.microseconds())
      list.push_back({kind, kernel.name, kernel.place, worst->evidence, worst->change, saved});
  }
  tinyLaunches(kernel, gpu, list);
}

}  // namespace lockstep::profile
