#include "tools/check/state/cluster_order.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::check {

void Knowledge::learn(uint32_t agent, uint32_t count) {
  if (agent >= counts_.size()) counts_.resize(agent + 1);
  counts_[agent] = std::max(counts_[agent], count);
}

void Knowledge::learn(const Knowledge& other) {
  if (other.counts_.size() > counts_.size()) counts_.resize(other.counts_.size());
  for (size_t agent = 0; agent < other.counts_.size(); ++agent)
    counts_[agent] = std::max(counts_[agent], other.counts_[agent]);
}

ClusterOrder::ClusterOrder(uint32_t blocks, uint32_t threads)
    : members(blocks),
      blockWarps_(roundUp(threads, abi::kWarpSize) / abi::kWarpSize),
      warps_(size_t{blocks} * blockWarps_),
      oddLanes_(warps_.size()),
      products_(warps_.size()) {
  for (uint32_t warp = 0; warp < warps_.size(); ++warp) {
    const bool leadsGroup = warp % blockWarps_ * abi::kWarpSize % abi::kWarpgroupSize == 0;
    products_[warp].agent = leadsGroup ? agents_++ : products_[warp - 1].agent;
  }
}

void ClusterOrder::release(uint32_t warp, Knowledge& into, uint32_t now) {
  warps_[warp].learn(warp, now);
  into.learn(warps_[warp]);
}

void ClusterOrder::passBlockBarrier(uint32_t rank, uint32_t now) {
  Knowledge all;
  for (uint32_t warp = 0; warp < blockWarps_; ++warp) release(warpOf(rank, 0) + warp, all, now);
  std::fill_n(warps_.begin() + warpOf(rank, 0), blockWarps_, all);
}

void ClusterOrder::arriveAtCluster(uint32_t warp, uint32_t lanes, uint32_t now) {
  oddLanes_[warp] ^= lanes;
  release(warp, clusterPhases_[(oddLanes_[warp] & lanes) != 0], now);
}

void ClusterOrder::leaveClusterBarrier(uint32_t warp, uint32_t lanes) {
  warps_[warp].learn(clusterPhases_[(oddLanes_[warp] & lanes) != 0]);
}

void ClusterOrder::fence(uint32_t warp, uint32_t now) {
  release(warp, fences_, now);
  warps_[warp] = fences_;
}

void ClusterOrder::fenceProxy(uint32_t warp, uint32_t now) {
  Knowledge& own = warps_[warp];
  own.learn(warp, now);
  for (uint32_t other = 0; other < warps_.size(); ++other)
    own.learn(fencedAgent(other), own.of(other));
}

ClusterOrder::MemoryBarrier& ClusterOrder::barrierAt(uint64_t address) {
  const auto [entry, isNew] = barriers.try_emplace(address);
  if (isNew) entry->second.agent = agents_++;
  return entry->second;
}

ClusterOrder::Groups& ClusterOrder::productsOf(uint32_t warp) { return products_[warp]; }

ClusterOrder::Groups& ClusterOrder::storesOf(uint32_t rank, uint32_t thread) {
  const auto [entry, isNew] = stores_.try_emplace({rank, thread});
  if (isNew) entry->second.agent = agents_++;
  return entry->second;
}

}  // namespace lockstep::check
