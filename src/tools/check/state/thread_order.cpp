#include "tools/check/state/thread_order.h"

namespace lockstep::check {
namespace {

using abi::kWarpSize;

template <size_t kCount>
void learn(std::array<uint32_t, kCount>& times, const std::array<uint32_t, kCount>& others) {
  for (size_t i = 0; i < kCount; ++i) times[i] = std::max(times[i], others[i]);
}

}  // namespace

void ThreadOrder::reset(uint32_t threads) {
  barrierAt_ = 0;
  hasFenced_ = fencesLeaveBlock_ = false;
  seen_ = seenByAny_ = {};
  threads_.clear();
  warps_.assign(roundUp(threads, kWarpSize) / kWarpSize, {});
}

ThreadOrder::Thread& ThreadOrder::threadAt(uint32_t thread) {
  threads_.resize(warps_.size() * kWarpSize);
  return threads_[thread];
}

bool ThreadOrder::hasAcquired(const Record& access, const std::vector<Release>& releases,
                              bool sameBlock, uint32_t thread) const {
  if (threads_.empty()) return false;
  Seen seen = seen_;
  learn(seen, threads_[thread].seen);
  const uint32_t latest = std::ranges::max(seen), other = access.thread();
  for (auto release = std::ranges::lower_bound(releases, access.time, {}, &Release::time);
       release != releases.end() && release->time <= latest; ++release) {
    const bool sameWarp = release->thread / kWarpSize == other / kWarpSize;
    const uint32_t covered = std::max({release->ofBlock, sameWarp ? release->ofWarp : 0,
                                       release->thread == other ? release->ofThread : 0});
    // The write to a flag comes after the fence, but whoever has read the flag comes after it.
    const bool isFlag = access.touch() >= Touch::VolatileWrite && release->thread == other &&
                        release->time == access.time;
    if ((access.time >= covered && !isFlag) || !(sameBlock || release->leavesBlock)) continue;
    for (const uint32_t channel : SetBits(release->channels)) {
      if (release->time <= seen[channel]) return true;
    }
  }
  return false;
}

void ThreadOrder::meet(uint32_t firstThread, uint32_t lanes, uint32_t now) {
  Warp& warp = warps_[firstThread / kWarpSize];
  warp.lastMetAt = now;
  if (!threads_.empty() && seenByAny_ != seen_) {
    Seen seen = {};
    for (const uint32_t lane : SetBits(lanes)) learn(seen, threads_[firstThread + lane].seen);
    for (const uint32_t lane : SetBits(lanes)) threads_[firstThread + lane].seen = seen;
  }
  if (lanes == ~0U) {
    warp.allMetAt = now;
    return;
  }
  warp.metAt.resize(kWarpSize);
  Times known = {};
  for (const uint32_t lane : SetBits(lanes)) {
    learn(known, warp.metAt[lane]);
    known[lane] = now;
  }
  for (const uint32_t lane : SetBits(lanes)) warp.metAt[lane] = known;
}

void ThreadOrder::fence(uint32_t thread, bool leavesBlock, uint32_t now) {
  threadAt(thread).fencedAt = now;
  hasFenced_ = true;
  fencesLeaveBlock_ |= leavesBlock;
}

void ThreadOrder::acquire(uint32_t thread, uint64_t address, const Flags& flags) {
  const auto found = flags.byAddress.find(address);
  if (found == flags.byAddress.end()) return;
  const auto [channel, releasedAt] = found->second;
  Seen& seen = threadAt(thread).seen;
  learn(seen, flags.seenBefore[channel]);
  seen[channel] = std::max(seen[channel], releasedAt);
  learn(seenByAny_, seen);
}

/// Any fence of the block will do for what a barrier has ordered: programs put it on either side.
void ThreadOrder::release(uint32_t thread, uint64_t address, Flags& flags,
                          std::vector<Release>& releases, uint32_t now) {
  const auto next = static_cast<uint32_t>(flags.byAddress.size() % Seen().size());
  Flags::Flag& flag = flags.byAddress.try_emplace(address, Flags::Flag{next}).first->second;
  flags.releasedAt = flag.releasedAt = now;
  Thread& self = threadAt(thread);
  learn(flags.seenBefore[flag.channel], seen_);
  learn(flags.seenBefore[flag.channel], self.seen);

  const uint32_t metAt = warps_[thread / kWarpSize].lastMetAt;
  if (std::max({self.fencedAt, metAt, barrierAt_}) > self.releasedAt) {
    self.releasedAt = now;
    self.lastRelease = releases.size();
    releases.push_back({now, thread, 0, fencesLeaveBlock_, self.fencedAt, metAt, barrierAt_});
  }
  if (self.releasedAt != 0) releases[self.lastRelease].channels |= 1U << flag.channel;
}

}  // namespace lockstep::check
