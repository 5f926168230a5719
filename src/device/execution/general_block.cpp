// Each lane is in one of its warp's sets: ready, yielded, meeting other lanes, or blocked at a
// barrier. Of the ready lanes, those with the earliest region run first, so that lanes which have
// parted catch up with each other.
#include "device/execution/general_block.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <span>
#include <utility>

#include "device/execution/debugger.h"
#include "support/bits.h"

namespace lockstep::device {
namespace {

using abi::GeneralFrame;
using abi::kWarpSize;
using abi::Reduction;
using abi::Wait;

/// How often polling lanes get another turn before the cluster's other blocks do.
constexpr int kPollsBeforePausing = 4;

/// The scheduler spends most of its time here.
uint32_t lanesWith(const uint32_t* words, uint32_t value) {
  using Four = uint32_t __attribute__((vector_size(16)));
  Four lanes = {};
#pragma unroll
  for (uint32_t first = 0; first < kWarpSize; first += 4) {
    Four some;
    std::memcpy(&some, words + first, sizeof some);
    lanes |= std::bit_cast<Four>(some == value) & Four{1, 2, 4, 8} << first;
  }
  return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

uint32_t combine(Reduction reduction, uint32_t a, uint32_t b) {
  switch (reduction) {
    case Reduction::Add: return a + b;
    case Reduction::MinSigned: return std::min<int32_t>(a, b);
    case Reduction::MaxSigned: return std::max<int32_t>(a, b);
    case Reduction::MinUnsigned: return std::min(a, b);
    case Reduction::MaxUnsigned: return std::max(a, b);
    case Reduction::And: return a & b;
    case Reduction::Or: return a | b;
    case Reduction::Xor: break;
  }
  return a ^ b;
}

/// Performs the warp-wide operation that `lanes` have met for.
void exchange(GeneralFrame& frame, uint32_t firstThread, uint32_t lanes, Wait operation) {
  const uint32_t* values = frame.operands[1] + firstThread;
  const uint32_t* choices = frame.operands[2] + firstThread;
  const auto give = [&](auto resultOf) {
    for (const uint32_t lane : SetBits(lanes)) frame.result[firstThread + lane] = resultOf(lane);
  };
  if (operation == Wait::Shuffle) {
    give([&](uint32_t lane) { return values[choices[lane] % kWarpSize]; });
  } else if (operation == Wait::Match) {
    give([&](uint32_t lane) { return lanes & lanesWith(values, values[lane]); });
  } else if (operation == Wait::Ballot) {
    give([votes = lanes & lanesWith(values, 1)](uint32_t) { return votes; });
  } else if (operation == Wait::Reduce) {
    uint32_t total = values[std::countr_zero(lanes)];
    for (const uint32_t lane : SetBits(lanes & (lanes - 1))) {
      total = combine(static_cast<Reduction>(choices[lane]), total, values[lane]);
    }
    give([&](uint32_t) { return total; });
  }
}

}  // namespace

GeneralBlock::GeneralBlock(const abi::Kernel& kernel, const abi::BlockContext& context,
                           uint32_t threads)
    : kernel_(kernel),
      context_(context),
      frame_(*reinterpret_cast<GeneralFrame*>(context.frame)),
      warps_((threads + kWarpSize - 1) / kWarpSize) {
  std::ranges::fill(frame_.votes, 0);
  frame_.barriersInUse = 0;
  std::fill_n(frame_.next, threads, 0);
  for (uint32_t warp = 0; warp < warps_; ++warp) {
    const uint32_t lanes = ~0U >> (kWarpSize - std::min(kWarpSize, threads - warp * kWarpSize));
    frame_.warps[warp] = {.ready = lanes, .alive = lanes};
  }
}

GeneralBlock::Status GeneralBlock::resume(Debugger* debugger) {
  const std::span warps(frame_.warps, warps_);
  const auto anyLane = [&](uint32_t GeneralFrame::Warp::* set) {
    return std::ranges::any_of(warps, [&](const auto& warp) { return warp.*set != 0; });
  };
  for (int polls = 0; polls < kPollsBeforePausing;) {
    if (debugger != nullptr) debugger->runReadyThreads(*this, context_);
    for (uint32_t warp = 0; warp < warps_; ++warp) {
      while (warps[warp].ready != 0) runEarliestRegion(warp);
    }
    if (anyLane(&GeneralFrame::Warp::ready)) continue;
    if (!anyLane(&GeneralFrame::Warp::alive)) return Status::Finished;

    if (anyLane(&GeneralFrame::Warp::yielded)) {
      for (auto& warp : warps) warp.ready = std::exchange(warp.yielded, 0);
      ++polls;
      continue;
    }
    // Many programs name all 32 lanes as members where only some take part, and GPUs run them.
    bool released = false;
    for (uint32_t warp = 0; warp < warps_; ++warp) released |= releaseMeetings(warp, true);
    if (!released) return Status::Deadlocked;
  }
  return Status::Waiting;
}

void GeneralBlock::runEarliestRegion(uint32_t warp) {
  GeneralFrame::Warp& state = frame_.warps[warp];
  const uint32_t* next = frame_.next + warp * kWarpSize;
  uint32_t region = next[std::countr_zero(state.ready)];
  uint32_t lanes = state.ready & lanesWith(next, region);
  if (lanes != state.ready) {
    for (const uint32_t lane : SetBits(state.ready)) region = std::min(region, next[lane]);
    lanes = state.ready & lanesWith(next, region);
  }

  state.ready &= ~lanes;
  kernel_.regions[region].run(&context_, warp * kWarpSize, lanes);
  settle(warp, lanes);
}

uint32_t GeneralBlock::takeReady(uint32_t warp) {
  return std::exchange(frame_.warps[warp].ready, 0);
}

void GeneralBlock::settle(uint32_t warp, uint32_t lanes) {
  const uint32_t* next = frame_.next + warp * kWarpSize;
  while (lanes != 0) {
    const uint32_t region = next[std::countr_zero(lanes)];
    const uint32_t together = lanes & lanesWith(next, region);
    park(warp, together, region);
    lanes &= ~together;
  }
  if (frame_.warps[warp].meeting != 0) releaseMeetings(warp, false);
}

void GeneralBlock::park(uint32_t warp, uint32_t lanes, uint32_t region) {
  GeneralFrame::Warp& state = frame_.warps[warp];
  if (region == abi::kExited) {
    state.alive &= ~lanes;
    for (const uint32_t barrier : SetBits(frame_.barriersInUse)) openIfComplete(barrier);
    return;
  }
  switch (kernel_.regions[region].wait) {
    case Wait::Nothing: state.ready |= lanes; break;
    case Wait::Others: state.yielded |= lanes; break;
    case Wait::Barrier: arrive(warp, lanes, true); break;
    case Wait::Arrive: arrive(warp, lanes, false); break;
    default: state.meeting |= lanes;
  }
}

void GeneralBlock::arrive(uint32_t warp, uint32_t lanes, bool waits) {
  GeneralFrame::Warp& state = frame_.warps[warp];
  const uint32_t* barriers = frame_.operands[0] + warp * kWarpSize;
  if (!waits) state.ready |= lanes;
  while (lanes != 0) {
    const uint32_t first = std::countr_zero(lanes);
    const uint32_t together = lanes & lanesWith(barriers, barriers[first]);
    const uint32_t barrier = barriers[first] % abi::kBarriers;
    lanes &= ~together;
    if (barrier == abi::kClusterBarrier && waits) {
      // These lanes have arrived before, and it may have opened since.
      state.blocked[barrier] |= together & state.arrived[barrier];
      state.ready |= together & ~state.arrived[barrier];
      continue;
    }
    state.arrived[barrier] |= together;
    if (barrier == abi::kClusterBarrier) continue;
    if (waits) state.blocked[barrier] |= together;
    frame_.barrierThreads[barrier] = frame_.operands[1][warp * kWarpSize + first];
    frame_.barriersInUse |= 1U << barrier;
    openIfComplete(barrier);
  }
}

/// As on a GPU, a warp counts as 32 threads once all its lanes have arrived or exited.
void GeneralBlock::openIfComplete(uint32_t barrier) {
  const std::span warps(frame_.warps, warps_);
  const uint32_t expected = frame_.barrierThreads[barrier];
  uint32_t arrived = 0;
  bool someAreMissing = false;
  // The last warp comes last, so looking at it first ends most searches at once.
  for (size_t index = warps_; index-- > 0;) {
    const auto& warp = warps[index];
    const bool isMissing = (warp.alive & ~warp.arrived[barrier]) != 0;
    if (isMissing && expected == 0) return;
    someAreMissing |= isMissing;
    if (!isMissing && warp.arrived[barrier] != 0) arrived += kWarpSize;
  }
  if (!someAreMissing || arrived >= expected) openBarrier(barrier);
}

bool GeneralBlock::hasComeToClusterBarrier() const {
  return std::ranges::all_of(std::span(frame_.warps, warps_), [](const auto& warp) {
    return (warp.alive & ~warp.arrived[abi::kClusterBarrier]) == 0;
  });
}

void GeneralBlock::openBarrier(uint32_t barrier) {
  frame_.barriersInUse &= ~(1U << barrier);
  for (auto& warp : std::span(frame_.warps, warps_)) {
    warp.ready |= std::exchange(warp.blocked[barrier], 0);
    warp.arrived[barrier] = 0;
  }
}

/// Lanes meet if they wait for the same operation with the same members, wherever in the code.
bool GeneralBlock::releaseMeetings(uint32_t warp, bool withoutAbsentees) {
  GeneralFrame::Warp& state = frame_.warps[warp];
  const uint32_t firstThread = warp * kWarpSize;
  const uint32_t* members = frame_.operands[0] + firstThread;
  const uint32_t* next = frame_.next + firstThread;
  for (uint32_t open = state.meeting; open != 0;) {
    const uint32_t first = std::countr_zero(open);
    const Wait operation = kernel_.regions[next[first]].wait;
    uint32_t present = open & lanesWith(members, members[first]);
    for (const uint32_t lane : SetBits(present & ~lanesWith(next, next[first]))) {
      if (kernel_.regions[next[lane]].wait != operation) present &= ~(1U << lane);
    }
    open &= ~present;
    if (!withoutAbsentees && (members[first] & state.alive & ~present) != 0) continue;

    exchange(frame_, firstThread, present, operation);
    state.meeting &= ~present;
    state.ready |= present;
    if (withoutAbsentees) return true;
  }
  return false;
}

}  // namespace lockstep::device
