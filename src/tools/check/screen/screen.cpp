#include "tools/check/screen/screen.h"

#include "device/execution/grid.h"
#include "support/language.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

// Below these, the judge is done before the screen is compiled.
constexpr uint64_t kLeastThreads = 2048, kLeastThreadsInAll = 1 << 16,
                   kLeastJudgedAccesses = 1 << 16;
/// Reading all stamps afterwards pays up to this many bytes for each that the launch has set.
constexpr uint64_t kMostBytesOfStamp = 64, kSmallStamps = 64 * kKiB;
/// A first launch may set this many for each thread.
constexpr uint64_t kLikelyStamps = 256;

/// In less time, a second core loses more to the stamps that both fetch than it gains.
constexpr std::chrono::microseconds kShortLaunch{120};

Way wayFor(const ScreenPlan& plan, const std::vector<Region*>& regions) {
  Way way = Way::Quiet;
  for (size_t i = 0; i < regions.size(); ++i) {
    if (regions[i] == nullptr) continue;
    const bool isWritten = plan.arrays.at(plan.globals[i]).isWritten();
    if (isWritten && std::ranges::count(regions, regions[i]) > 1) return Way::Stamped;
    if (!isWritten && !regions[i]->isAllWritten()) way = Way::Flagged;
  }
  return way;
}

}  // namespace

const ScreenPlan& Screen::planOf(const Kernel& kernel, Way way) {
  return experiences_[&kernel]
      .plans
      .try_emplace(way, kernel.function->module->source, kernel.function->layout, kernel.roles, way)
      .first->second;
}

bool Screen::isWorthIt(const Kernel& kernel, const device::Launch& launch) {
  Experience& experience = experiences_[&kernel];
  const uint64_t threads = launch.grid.volume() * launch.block.volume();
  experience.launchedThreads += threads;
  const bool isLarge = threads >= kLeastThreads ||
                       experience.launchedThreads >= kLeastThreadsInAll ||
                       kernel.judgedAccesses >= kLeastJudgedAccesses;
  return state_.findings.options().screens.value_or(isLarge) && !experience.needsJudge &&
         !kernel.mayWait && !launch.cooperative && !needsClusterOrder(launch);
}

std::optional<Screen::Attempt> Screen::prepare(const device::Observer::Step& step,
                                               const device::Launch& launch) {
  const std::lock_guard lock(state_.mutex);
  Kernel& kernel = grids_.kernelOf(launch.function);
  if (!isWorthIt(kernel, launch) || grids_.mayAlias(kernel, launch) ||
      step.stream.context->fault != CUDA_SUCCESS)
    return std::nullopt;
  const ScreenPlan& quiet = planOf(kernel, Way::Quiet);
  if (quiet.globals.size() > kMostGlobalArrays) return std::nullopt;

  bool isExposed = !step.stream.context->streams.empty() || step.node != nullptr ||
                   state_.hardware.devices.size() > 1;
  std::vector<Region*> regions;
  for (const Root root : quiet.globals) {
    const uint64_t address = root.kind == Root::Kind::Global
                                 ? launch.function->module->variables[root.index]
                                 : argumentAt(launch, root.index);
    Region* region = state_.regions.at(address);
    if (region == nullptr || !region->isLive ||
        state_.pools.roomAround(address, region->range) != region->range) {
      regions.push_back(nullptr);
      continue;
    }
    regions.push_back(region);
    if (region->isHostVisible && !region->isAllWritten())
      region->noticeHostWrites(
          {region->range.begin + region->writtenBytes, region->range.bytes - region->writtenBytes});
    isExposed |= region->isHostVisible || region->kind == Region::Kind::Mapped;
  }

  const Way way = isExposed ? Way::Stamped : wayFor(quiet, regions);
  const ScreenPlan& plan = planOf(kernel, way);
  uint64_t stampedBytes = 0;
  bool needsOneCore = plan.showsOrder;
  for (size_t i = 0; i < regions.size(); ++i) {
    const ScreenPlan::Array& array = plan.arrays.at(plan.globals[i]);
    if (regions[i] != nullptr && (array.isWritten() || array.stampsLoads))
      stampedBytes += regions[i]->range.bytes;
    needsOneCore |= array.isUpdated && !array.isOnlyUpdated();
  }
  Experience& experience = experiences_[&kernel];
  const uint64_t stamps = experience.stampsOfThread.value_or(kLikelyStamps) * launch.grid.volume() *
                          launch.block.volume();
  const bool canReadAll = stampedBytes <= std::max(kMostBytesOfStamp * stamps, kSmallStamps);
  if (isExposed && !canReadAll) return std::nullopt;
  return Attempt{kernel,
                 experience,
                 plan,
                 way,
                 std::move(regions),
                 isExposed,
                 canReadAll && !needsOneCore && !experience.isShort};
}

std::shared_ptr<Trial> Screen::run(const device::Observer::Step& step, const device::Launch& launch,
                                   const Attempt& attempt) {
  const auto stamps = stamps_.next(launch, attempt.plan.hasBarriers);
  if (!stamps) return nullptr;
  stamps_ = *stamps;
  auto trial = std::make_shared<Trial>(attempt.plan, attempt.way, attempt.regions, stamps_, launch,
                                       state_.hardware.memory.space().storageOffset());
  if (launch.function->layout.dynamicSharedOffset + trial->launch().sharedBytes >
      device::Workspace::kMostSharedBytes)
    return nullptr;
  trial->isInOrder = !attempt.mayUseAllCores || attempt.experience.needsOneCore ||
                     state_.hardware.scheduler.seatCount() == 1;
  const device::TaskPtr grid =
      device::Grid::create(state_.hardware, trial->launch(), nullptr, trial);
  const auto start = device::Clock::now();
  step.add(grid);
  state_.hardware.scheduler.wait(grid);
  attempt.experience.isShort =
      device::Clock::now() - start < kShortLaunch * (trial->isInOrder ? 2 : 1);
  return trial;
}

bool Screen::passes(const device::Observer::Step& step, const device::Launch& launch,
                    const Issue& issue) {
  const std::optional<Attempt> attempt = prepare(step, launch);
  for (std::shared_ptr<Trial> trial; attempt && (trial = run(step, launch, *attempt));) {
    const std::lock_guard lock(state_.mutex);
    if (!trial->hasFailed && !trial->isUnsure() &&
        !(attempt->isExposed && trial->meetsOtherWork(state_, issue))) {
      accept(*trial, *attempt, launch, issue);
      return true;
    }
    trial->undo();
    // What several cores doubt may be their own fault.
    (trial->isInOrder ? attempt->experience.needsJudge : attempt->experience.needsOneCore) = true;
    if (trial->isInOrder) break;
  }
  return false;
}

void Screen::accept(const Trial& trial, const Attempt& attempt, const device::Launch& request,
                    const Issue& issue) {
  Launch& launch = grids_.add(request, issue);
  launch.blocksEnded = request.grid.volume();
  attempt.experience.stampsOfThread =
      trial.newStamps() / request.grid.volume() / request.block.volume() + 1;
  ++state_.findings.screenedLaunches;
  const uint32_t start = state_.clock.handTo({launch.number, 0});
  launch.horizon = state_.streams.beginKernel(launch.stamp, launch.past, start);
  if (attempt.isExposed) {
    for (uint32_t block = 1; block < request.grid.volume(); ++block)
      state_.clock.handTo({launch.number, block});
    trial.record(attempt.kernel, start);
  }
  for (uint32_t i = 0; i < attempt.regions.size(); ++i) {
    if (!trial.hasRead(i) && !trial.hasWritten(i)) continue;
    Region& region = *attempt.regions[i];
    enter(state_, launch, region, trial.hasRead(i), trial.hasWritten(i));
    if (attempt.isExposed) continue;
    // In case the program makes its first stream before it waits, the kernel has used all of it.
    const Use use = {{region.range.begin, region.range.bytes},
                     issue.stamp,
                     trial.hasWritten(i),
                     N_("the kernel"),
                     issue.site};
    std::erase_if(region.uses, [&](const Use& old) {
      return issue.past.includes(old.stamp) && old.writes <= use.writes;
    });
    remember(state_, region, use);
  }
}

}  // namespace lockstep::check
