#include "tools/profile/timing/launch_model.h"

#include <algorithm>
#include <cmath>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr uint64_t kMostStretches = 256;

Shape shapeOf(const device::Launch& launch) {
  return {static_cast<uint32_t>(launch.block.volume()), launch.sharedBytes};
}

uint32_t roomFor(const Gpu& gpu, const device::Launch& launch) {
  const device::Function& kernel = *launch.function;
  const uint32_t registers =
      std::min(kernel.registers.likely, ptx::registersToFit(launch.block.volume()));
  return std::max(
      gpu.occupancy(shapeOf(launch), registers, kernel.layout.staticSharedBytes).blocksPerProcessor,
      1U);
}

double cachedLines(const Gpu& gpu, const device::Launch& launch, double resident) {
  const double shared = resident * (launch.function->layout.staticSharedBytes + launch.sharedBytes +
                                    gpu.reservedSharedBytes);
  return (gpu.l1Bytes - std::min<double>(shared, gpu.sharedBytes)) / kLineBytes;
}

Limits limitsOf(const Busy& busy, double microsecondsOfCycle) {
  using enum Unit;
  Limits limits;
  limits[Limit::Instructions] = std::max({busy[Issue], busy[Integer], busy[Float]});
  limits[Limit::Double] = busy[Double];
  limits[Limit::Special] = busy[Special];
  limits[Limit::Matrix] = busy[Matrix];
  limits[Limit::Texture] = busy[Texture];
  limits[Limit::Barriers] = busy[Control];
  limits[Limit::L1] = busy[L1];
  limits[Limit::L2] = busy[Port];
  for (double& time : limits.microseconds) time *= microsecondsOfCycle;
  return limits;
}

}  // namespace

LaunchModel::LaunchModel(const Gpu& gpu, const gpus::Timing& timing, const Assembly& assembly,
                         const device::Launch& launch,
                         std::function<Surroundings::Home(uint64_t)> homeOf)
    : gpu_(gpu),
      blocks_(launch.grid.volume()),
      processors_(std::min<uint64_t>(blocks_, gpu.processors)),
      queue_(std::ceil(1.0 * blocks_ / processors_)),
      room_(roomFor(gpu, launch)),
      surroundings_{
          assembly,
          timing,
          shapeOf(launch).warpsPerBlock(),
          cachedLines(gpu, launch, resident_) / (resident_ * shapeOf(launch).warpsPerBlock()),
          timing.keptBytes / kLineBytes /
              (processors_ * resident_ * shapeOf(launch).warpsPerBlock()),
          std::move(homeOf)} {
  chooseSample();
  costs_.resize(sample_.size());
}

/// The first and the last block stand for themselves: they often have a job of their own, and they
/// reach the ends of the arrays.
void LaunchModel::chooseSample() {
  const auto take = [&](uint64_t block, uint64_t weight) {
    sample_.push_back(block);
    weights_.push_back(weight);
  };
  take(0, 1);
  if (blocks_ == 1) return;
  const uint64_t inner = blocks_ - 2;
  const uint64_t stretches = std::min<uint64_t>(std::sqrt(inner), kMostStretches);
  for (uint64_t i = 0, begin = 1; i < stretches; ++i) {
    const uint64_t length = (blocks_ - 1 - begin) / (stretches - i);
    // Steps of the golden ratio fall in with no row's length.
    const double place = std::fmod(0.5 + i * 0.6180339887, 1);
    take(begin + static_cast<uint64_t>(place * length), length);
    begin += length;
  }
  take(blocks_ - 1, 1);
}

std::unique_ptr<BlockTrace> LaunchModel::begin(uint64_t block) const {
  if (!surroundings_.assembly.readsClock && !std::ranges::binary_search(sample_, block))
    return nullptr;
  return std::make_unique<BlockTrace>(surroundings_, block < processors_);
}

void LaunchModel::end(uint64_t block, BlockTrace& trace) {
  const auto found = std::ranges::lower_bound(sample_, block);
  if (*found == block) costs_[found - sample_.begin()] = trace.finish();
}

double LaunchModel::secondsOfHottestSpot() const {
  // A place that only one block of the sample uses is taken to be that block's own.
  std::map<uint64_t, double> sums;
  double hottest = 0;
  for (size_t i = 0; i < costs_.size(); ++i) {
    for (const auto& [place, seconds] : costs_[i].hotSpots) {
      const auto [sum, isNew] = sums.try_emplace(place);
      sum->second += weights_[i] * seconds;
      hottest = std::max(hottest, isNew ? seconds : sum->second);
    }
  }
  return hottest;
}

Prediction LaunchModel::predict(Memories& memories, int device) const {
  const gpus::Timing& timing = surroundings_.timing;
  std::vector<Traffic> traffic(surroundings_.assembly.sites.size());
  Busy mean;
  for (size_t i = 0; i < costs_.size(); ++i) {
    mean.add(costs_[i].busy, weights_[i] / blocks_);
    for (size_t site = 0; site < costs_[i].traffic.size(); ++site)
      traffic[site].add(costs_[i].traffic[site], weights_[i]);
  }
  double l2Sectors = 0;
  for (const Traffic& site : traffic) l2Sectors += site.isWritten ? 0 : site.sectors;
  const double waves = std::ceil(queue_ / room_);
  const Service service = memories.serveLaunch(device, std::move(traffic), waves);

  double meanCycles = 0, mostCycles = 0;
  for (size_t i = 0; i < costs_.size(); ++i) {
    const auto [cycles, waits, guessed] = costs_[i].slowest;
    const double known = cycles - guessed + waits * (service.missCycles - timing.l1Cycles);
    meanCycles += known * weights_[i] / blocks_;
    mostCycles = std::max(mostCycles, known);
  }

  const double microsecondsOfCycle = 1e6 / gpu_.hertz;
  Limits limits = limitsOf(mean, queue_ * microsecondsOfCycle);
  // A block's time includes its own use of the units.
  const double ownUse = limits.total() / queue_ * waves;
  const double latency =
      std::max(mostCycles, waves * meanCycles) + (waves - 1) * timing.turnaroundCycles;
  limits[Limit::L2] = std::max(limits[Limit::L2] - service.limits[Limit::L2], 0.0);
  limits += service.limits;
  limits[Limit::Blocks] = 1e6 * blocks_ / timing.blocks;
  limits[Limit::Atomics] = 1e6 * secondsOfHottestSpot();
  const double occupied = std::max(limits.total() - limits[Limit::Faults], 1e-9);
  limits[Limit::Latency] = withoutOverlapped(latency * microsecondsOfCycle, ownUse);

  const double places = 1.0 * blocks_ / (room_ * gpu_.processors);
  const double units =
      occupied / (limits.total() - limits[Limit::Faults]) * processors_ / gpu_.processors;
  return {limits,
          std::min(std::max(places, units), 1.0),
          {.l2ReadSectors = l2Sectors,
           .l2HitPercent = 100 * service.l2HitShare,
           .readBytes = service.readBytes,
           .writtenBytes = service.writtenBytes,
           .occupancyPercent = 100 * queue_ / waves * surroundings_.warps / gpu_.maxWarps}};
}

}  // namespace lockstep::profile
