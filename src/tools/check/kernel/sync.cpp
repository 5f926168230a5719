// Barriers, fences and warp-wide operations: the order that they give, and their misuse.
#include <cstdio>

#include "ptx/instructions.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;
using abi::kWarpSize;

std::string maskText(uint32_t mask) {
  char text[16];
  std::snprintf(text, sizeof text, "0x%08x", mask);
  return text;
}

template <class Describe>
void reportBarrier(const Block& block, uint32_t site, const Describe& describe, uint32_t otherSite,
                   const char* otherText) {
  reportAt(block, site, Kind::Barrier, [&] {
    return Finding{{{}, describe()},
                   tr("every thread of a block must come to the same __syncthreads(): move it out "
                      "of the condition, and give a loop around it the same count in all threads"),
                   {{block.sites().trailOf(otherSite), tr(otherText)}}};
  });
}

template <class Describe>
void reportMask(const Block& block, uint32_t site, const Describe& describe) {
  reportAt(block, site, Kind::Barrier, [&] {
    return Finding{{{}, describe()},
                   tr("the mask must name exactly the lanes that take part: let the whole warp "
                      "make the call, or get the mask from __ballot_sync before the branch")};
  });
}

void reportAbsences(Block& block, uint32_t firstThread, uint32_t lanes) {
  Block::Warp& warp = block.warpOf(firstThread);
  for (const uint32_t lane : SetBits(lanes & warp.absent)) {
    reportMask(block, warp.missedSites[lane], [&] {
      return tr("the mask names {0}, which neither takes part nor has ended",
                block.nameThread(firstThread + lane));
    });
  }
  warp.absent &= ~lanes;
}

/// `isAligned` says that all threads must come to this very instruction.
void arriveAtBarrier(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                     uint32_t site, uint32_t isAligned) {
  Block& block = state().blockOf(context);
  Block::Warp& warp = block.warpOf(firstThread);
  block.waitingSite = site;
  warp.atBarrier |= lanes;
  if (warp.absent != 0) reportAbsences(block, firstThread, lanes);
  if (isAligned == 0 || lanes == 0 || block.barrierSite == site) return;
  const uint32_t thread = firstThread + std::countr_zero(lanes);
  if (block.barrierSite == kNoSite) {
    block.barrierSite = site;
    block.barrierThread = thread;
    return;
  }
  reportBarrier(
      block, block.barrierSite,
      [&] {
        return tr("{0} waits at this barrier, but {1} at another",
                  block.nameThread(block.barrierThread), block.nameThread(thread));
      },
      site, N_("this is the other barrier"));
}

/// The threads that did not come to a barrier or meeting at `site` may have ended. That is right if
/// they returned early, and wrong if they went round it to code that the others will run too.
/// `furthest` is the last site of those that came: in a loop, they have been beyond it too.
void noteSkippers(Block& block, uint32_t firstThread, uint32_t lanes, uint32_t site,
                  uint32_t furthest) {
  if (!state().isCheckedBuild) return;
  for (const uint32_t lane : SetBits(lanes)) {
    const uint32_t last = block.warpOf(firstThread).lastSite(lane);
    if (last > furthest) block.skippers.try_emplace(last, site, firstThread + lane);
  }
}

uint32_t furthestSite(const Block::Warp& warp, uint32_t lanes, uint32_t atLeast) {
  for (const uint32_t lane : SetBits(lanes)) atLeast = std::max(atLeast, warp.lastSite(lane));
  return atLeast;
}

void findSkippers(Block& block, uint32_t site) {
  uint32_t furthest = site, firstThread = 0;
  for (const Block::Warp& warp : block.warps)
    furthest = furthestSite(warp, warp.atBarrier, furthest);
  for (const Block::Warp& warp : block.warps) {
    noteSkippers(block, firstThread, warp.existing & ~warp.atBarrier, site, furthest);
    firstThread += kWarpSize;
  }
}

/// The first lanes to leave settle the barrier for all.
void leaveBarrier(const BlockContext* context, uint32_t firstThread, uint32_t lanes) {
  Block& block = state().blockOf(context);
  if ((block.warpOf(firstThread).atBarrier & lanes) == 0) return;
  const uint32_t site = std::exchange(block.barrierSite, kNoSite);
  const auto isShort = [](const Block::Warp& warp) { return warp.atBarrier != warp.existing; };
  if (std::ranges::any_of(block.warps, isShort)) findSkippers(block, site);
  for (Block::Warp& warp : block.warps) warp.atBarrier = 0;
  block.order.passBarrier(state().clock.tick());
  if (block.cluster) block.cluster->passBlockBarrier(block.rank, state().clock.now());
}

/// Barriers for some of the threads are taken to order all.
void leavePartialBarrier(const BlockContext* context, uint32_t, uint32_t lanes, uint32_t site) {
  if (lanes == 0) return;
  Block& block = state().blockOf(context);
  block.order.passBarrier(state().clock.tick());
  const auto waiters = block.partialWaiters.find(site);
  if (waiters == block.partialWaiters.end()) return;
  waiters->second -= std::popcount(lanes);
  if (waiters->second == 0) block.partialWaiters.erase(waiters);
}

void arriveAtPartialBarrier(const BlockContext* context, uint32_t, uint32_t lanes, uint32_t site) {
  Block& block = state().blockOf(context);
  block.waitingSite = site;
  if (lanes != 0) block.partialWaiters[site] += std::popcount(lanes);
}

void mayWait(const BlockContext* context, uint32_t, uint32_t, uint32_t site) {
  state().blockOf(context).waitingSite = site;
}

void fence(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
           uint32_t leavesBlock) {
  Block& block = state().blockOf(context);
  Point point = block.order.pointOf(firstThread, state().clock.tick());
  point.lanes = lanes;
  if (lanes == 0) return;
  block.openLog().fences.push_back({point, leavesBlock != 0});
  if (block.cluster) block.cluster->fence(block.warpInCluster(firstThread), point.time);
}

/// `shadows` are those of the values that a shuffle passes on.
void arriveInWarp(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                  const uint32_t* masks, const uint32_t* shadows) {
  Block& block = state().blockOf(context);
  Block::Warp& warp = block.warpOf(firstThread);
  block.waitingSite = warp.meetingSite = site;
  warp.atMeeting |= lanes;
  if (warp.absent != 0) reportAbsences(block, firstThread, lanes);
  for (const uint32_t lane : SetBits(lanes)) {
    warp.masks[lane] = masks[lane];
    warp.shadows[lane] = shadows[lane];
    if ((masks[lane] >> lane & 1) != 0) continue;
    reportMask(block, site, [&] {
      return tr("{0} is lane {1}, which its own mask {2} leaves out",
                block.nameThread(firstThread + lane), lane, maskText(masks[lane]));
    });
  }
}

/// The first of the lanes to leave an operation settles it for all that took part.
void settle(Block& block, uint32_t firstThread, uint32_t lane, uint32_t site) {
  Block::Warp& warp = block.warpOf(firstThread);
  const uint32_t mask = warp.masks[lane];
  uint32_t present = 0;
  for (const uint32_t other : SetBits(warp.atMeeting))
    present |= uint32_t{warp.masks[other] == mask} << other;
  warp.atMeeting &= ~present;
  block.order.meet(firstThread, present | (present == warp.existing ? ~present : 0),
                   state().clock.tick());
  for (const uint32_t other : SetBits(present)) warp.metWith[other] = present;
  const uint32_t absent = mask & warp.existing & ~present;
  if (absent == 0) return;
  noteSkippers(block, firstThread, absent, site, furthestSite(warp, present, site));
  for (const uint32_t other : SetBits(absent)) warp.missedSites[other] = site;
  warp.absent |= absent;
}

void checkAbsentSource(Block& block, uint32_t firstThread, uint32_t lane, uint32_t source,
                       uint32_t site) {
  const uint32_t mask = block.warpOf(firstThread).masks[lane];
  const auto thread = [&] { return block.nameThread(firstThread + lane); };
  if ((mask >> source & 1) != 0) {
    return reportMask(block, site, [&] {
      return tr("{0} reads from lane {1}, which its mask {2} names, but which does not take part",
                thread(), source, maskText(mask));
    });
  }
  // In a reduction, all lanes but the first may get junk. In a scan, the first lanes drop it.
  if (lane != static_cast<uint32_t>(std::countr_zero(mask)) ||
      block.sites()[site].instruction->mnemonic->has(ptx::Modifier::Up) ||
      block.sites().isInLibrary(site))
    return;
  reportMask(block, site, [&] {
    return tr("{0} reads from lane {1}, which its mask {2} leaves out", thread(), source,
              maskText(mask));
  });
}

void leaveInWarp(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                 uint32_t* shadows, uint32_t site, const uint32_t* sources) {
  Block& block = state().blockOf(context);
  Block::Warp& warp = block.warpOf(firstThread);
  for (const uint32_t lane : SetBits(lanes)) {
    if ((warp.atMeeting >> lane & 1) != 0) settle(block, firstThread, lane, site);
    const uint32_t source = sources[lane] % kWarpSize;
    if ((warp.metWith[lane] >> source & 1) != 0) {
      shadows[lane] = warp.shadows[source];
    } else if ((warp.existing >> source & 1) != 0) {
      checkAbsentSource(block, firstThread, lane, source, site);
    }
  }
}

}  // namespace

void checkStragglers(Block& block, uint32_t firstThread, uint32_t lanes, uint32_t site) {
  reportAbsences(block, firstThread, lanes);
  const auto skipper = block.skippers.find(site);
  if (skipper == block.skippers.end()) return;
  const auto [barrier, thread] = skipper->second;
  if (block.sites()[barrier].instruction->mnemonic->form->kind != ptx::Kind::Barrier) {
    return reportMask(block, barrier, [&] {
      return tr("the mask names {0}, which goes round this operation", block.nameThread(thread));
    });
  }
  reportBarrier(
      block, barrier,
      [&] {
        return tr("{0} goes round this barrier, at which others wait", block.nameThread(thread));
      },
      site, N_("both kinds of thread go on here"));
}

void* findSyncEvent(std::string_view symbol) {
  return findAmong(symbol,
                   {LOCKSTEP_EVENT(arriveAtBarrier), LOCKSTEP_EVENT(leaveBarrier),
                    LOCKSTEP_EVENT(leavePartialBarrier), LOCKSTEP_EVENT(arriveAtPartialBarrier),
                    LOCKSTEP_EVENT(mayWait), LOCKSTEP_EVENT(fence), LOCKSTEP_EVENT(arriveInWarp),
                    LOCKSTEP_EVENT(leaveInWarp)});
}

}  // namespace lockstep::check
