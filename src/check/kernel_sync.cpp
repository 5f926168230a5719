// Barriers, fences and warp-wide operations: the order that they give, and their misuse.
#include <cstdio>

#include "check/state.h"

namespace lockstep::check {
namespace {

constexpr const char* kBarrierAdvice =
    "every thread of a block must come to the same __syncthreads(): move it out of the condition, "
    "and give a loop around it the same count in all threads";
constexpr const char* kMaskAdvice =
    "the mask must name exactly the lanes that take part: let the whole warp make the call, or get "
    "the mask from __ballot_sync before the branch";

std::string maskText(uint32_t mask) {
  char text[16];
  std::snprintf(text, sizeof text, "0x%08x", mask);
  return text;
}

template <class Describe>
void report(Block& block, uint32_t site, const char* advice, const Describe& describe,
            uint32_t otherSite = Block::kNoSite, const char* otherText = "") {
  state().findings.add(Kind::Barrier, &block.sites()[site], [&] {
    Finding finding = {{block.sites().trailOf(site), describe()}, advice};
    if (otherSite != Block::kNoSite)
      finding.related.push_back({block.sites().trailOf(otherSite), otherText});
    finding.related.push_back(block.launch->origin());
    return finding;
  });
}

/// `isAligned` says that all threads must come to this very instruction.
void arriveAtBarrier(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
                     uint32_t site, uint32_t isAligned) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  block.waitingSite = site;
  for (const uint32_t lane : SetBits(lanes)) {
    Block::Thread& thread = block.threads[firstThread + lane];
    thread.barriers = block.barriersPassed + 1;
    if (thread.missedSite != Block::kNoSite) checkAbsence(block, firstThread + lane);
  }
  if (isAligned == 0) return;
  const uint32_t thread = firstThread + std::countr_zero(lanes);
  if (block.barrierSite == Block::kNoSite) {
    block.barrierSite = site;
    block.barrierThread = thread;
  }
  if (block.barrierSite == site) return;
  report(
      block, block.barrierSite, kBarrierAdvice,
      [&] {
        return block.nameThread(block.barrierThread) + " waits at this barrier, but " +
               block.nameThread(thread) + " at another";
      },
      site, "this is the other barrier");
}

void leaveBarrier(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  if (block.threads[firstThread + std::countr_zero(lanes)].barriers == block.barriersPassed) return;
  // The threads that did not come have ended. That is right if they returned early, and wrong if
  // they went round the barrier to code that the others will run too.
  const uint32_t site = std::exchange(block.barrierSite, Block::kNoSite);
  uint32_t furthest = site;  // In a loop, those that came have been beyond the barrier too.
  for (const Block::Thread& other : block.threads) {
    if (other.barriers > block.barriersPassed) furthest = std::max(furthest, other.lastSite);
  }
  for (uint32_t thread = 0; thread < block.threads.size() && state().isCheckedBuild; ++thread) {
    const Block::Thread& other = block.threads[thread];
    if (other.barriers == block.barriersPassed && other.lastSite > furthest) {
      block.skippers.try_emplace(other.lastSite, site, thread);
    }
  }
  ++block.barriersPassed;
  block.order.passBarrier();
}

/// Barriers for some of the threads are taken to order all.
void leavePartialBarrier(const abi::BlockContext* context, uint32_t, uint32_t) {
  const std::lock_guard lock(state().mutex);
  state().blocks[context].order.passBarrier();
}

void mayWait(const abi::BlockContext* context, uint32_t, uint32_t, uint32_t site) {
  const std::lock_guard lock(state().mutex);
  state().blocks[context].waitingSite = site;
}

void fence(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
           uint32_t leavesBlock) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  for (const uint32_t lane : SetBits(lanes))
    block.order.fence(firstThread + lane, leavesBlock != 0);
}

void arriveInWarp(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
                  uint32_t site, const uint32_t* masks) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  block.waitingSite = site;
  block.arrivedLanes[firstThread / abi::kWarpSize] |= lanes;
  for (const uint32_t lane : SetBits(lanes)) {
    const uint32_t thread = firstThread + lane;
    block.threads[thread].mask = masks[lane];
    if (block.threads[thread].missedSite != Block::kNoSite) checkAbsence(block, thread);
    if ((masks[lane] >> lane & 1) != 0) continue;
    report(block, site, kMaskAdvice, [&] {
      return block.nameThread(thread) + " is lane " + std::to_string(lane) +
             ", which its own mask " + maskText(masks[lane]) + " leaves out";
    });
  }
}

/// The first of the lanes to leave an operation settles it for all that took part.
void settle(Block& block, uint32_t firstThread, uint32_t lane, uint32_t existing, uint32_t site) {
  uint32_t& arrived = block.arrivedLanes[firstThread / abi::kWarpSize];
  Block::Thread* const threads = &block.threads[firstThread];
  const uint32_t mask = threads[lane].mask;
  uint32_t present = 0;
  for (const uint32_t other : SetBits(arrived))
    present |= uint32_t{threads[other].mask == mask} << other;
  arrived &= ~present;
  block.order.meet(firstThread, present);
  for (const uint32_t other : SetBits(present)) threads[other].metWith = present;
  for (const uint32_t other : SetBits(mask & existing & ~present)) threads[other].missedSite = site;
}

void leaveInWarp(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
                 uint32_t site, const uint32_t* sources) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  const uint32_t existing =
      ~0U >>
      (abi::kWarpSize - std::min<size_t>(abi::kWarpSize, block.threads.size() - firstThread));
  for (const uint32_t lane : SetBits(lanes)) {
    if ((block.arrivedLanes[firstThread / abi::kWarpSize] >> lane & 1) != 0) {
      settle(block, firstThread, lane, existing, site);
    }
    const Block::Thread& thread = block.threads[firstThread + lane];
    const uint32_t source = sources[lane] % abi::kWarpSize;
    if (((thread.mask & existing & ~thread.metWith) >> source & 1) == 0) continue;
    report(block, site, kMaskAdvice, [&] {
      return block.nameThread(firstThread + lane) + " reads from lane " + std::to_string(source) +
             ", which its mask " + maskText(thread.mask) + " names, but which does not take part";
    });
  }
}

}  // namespace

void checkAbsence(Block& block, uint32_t thread) {
  report(block, std::exchange(block.threads[thread].missedSite, Block::kNoSite), kMaskAdvice, [&] {
    return "the mask names " + block.nameThread(thread) +
           ", which neither takes part nor has ended";
  });
}

void checkSkippedBarrier(Block& block, uint32_t site) {
  const auto skipper = block.skippers.find(site);
  if (skipper == block.skippers.end()) return;
  const auto [barrier, thread] = skipper->second;
  report(
      block, barrier, kBarrierAdvice,
      [&] { return block.nameThread(thread) + " goes round this barrier, at which others wait"; },
      site, "both kinds of thread go on here");
}

void* findSyncEvent(std::string_view symbol) {
  return findAmong(
      symbol, {LOCKSTEP_EVENT(arriveAtBarrier), LOCKSTEP_EVENT(leaveBarrier),
               LOCKSTEP_EVENT(leavePartialBarrier), LOCKSTEP_EVENT(mayWait), LOCKSTEP_EVENT(fence),
               LOCKSTEP_EVENT(arriveInWarp), LOCKSTEP_EVENT(leaveInWarp)});
}

}  // namespace lockstep::check
