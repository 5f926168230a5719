// A block's shared memory exists only while the block runs, so its visitors must come in between.
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

void reportLateVisit(const Block& visitor, uint32_t thread, uint32_t site, const Block& home) {
  reportAt(visitor, site, Kind::UseAfterFree, [&] {
    return Finding{{{},
                    tr("{0} uses the shared memory of the block of rank {1}, which may have ended",
                       visitor.nameThread(thread), home.rank)},
                   tr("call cluster.sync() before the kernel ends, so that no block leaves while "
                      "others use its memory")};
  });
}

/// Whether the thread has heard of any warp of `home`.
bool knowsOf(const Block& visitor, uint32_t thread, const Block& home) {
  for (uint32_t warp = 0; warp < home.warps.size(); ++warp) {
    if (visitor.knowledgeOf(thread).of(home.warpInCluster(0) + warp) != 0) return true;
  }
  return false;
}

}  // namespace

void checkHasNotEnded(const Block& visitor, uint32_t thread, uint32_t site, const Block& home) {
  if (home.hasEnded) reportLateVisit(visitor, thread, site, home);
}

void checkVisit(const Block& visitor, uint32_t thread, uint32_t site, const Block& home) {
  const uint32_t warp = visitor.warpInCluster(thread);
  const auto [visit, isFirst] = home.cluster->members[home.rank].visits.insert_or_assign(
      warp, Deed{warp, state().clock.now() + 1, site, static_cast<uint16_t>(visitor.rank),
                 static_cast<uint16_t>(thread)});
  checkHasNotEnded(visitor, thread, site, home);
  if (!isFirst || home.hasEnded || knowsOf(visitor, thread, home)) return;
  reportAt(visitor, site, Kind::Race, [&] {
    return Finding{
        {{},
         tr("{0} uses the shared memory of the block of rank {1}, which may not have begun",
            visitor.nameThread(thread), home.rank)},
        tr("call cluster.sync() before the first use of another block's memory")};
  });
}

void checkVisitorsHaveLeft(const Block& home) {
  Knowledge known;
  for (uint32_t warp = 0; warp < home.warps.size(); ++warp)
    known.learn(home.knowledgeOf(warp * abi::kWarpSize));
  for (const auto& [warp, visit] : home.cluster->members[home.rank].visits) {
    if (!known.includes(visit))
      reportLateVisit(*home.cluster->members[visit.rank].block, visit.thread, visit.site, home);
  }
}

}  // namespace lockstep::check
