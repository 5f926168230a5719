#include "tools/profile/kernels/tally.h"

#include <algorithm>
#include <utility>

#include "support/bits.h"

namespace lockstep::profile {

Tally::Tally(const Plan& plan)
    : plan_(plan),
      runs_(plan.runs.size()),
      repeats_(plan.accesses.size()),
      accesses_(plan.accesses.size()) {}

void Tally::countAccess(uint32_t site, const ShapedRequest& request, uint64_t key,
                        const Price& price) {
  Repeats& repeats = repeatsLike(site, request);
  settle(site, repeats);
  repeats = {key, 1, price, request.kind.memory};
  AccessTally& tally = accesses_[site][static_cast<size_t>(repeats.memory)];
  if (price.cost > tally.exampleCost) keepExample(tally, request, price);
}

void Tally::settle(uint32_t site, Repeats& repeats) {
  AccessTally& tally = accesses_[site][static_cast<size_t>(repeats.memory)];
  const uint64_t count = std::exchange(repeats.count, 0);
  tally.requests += count;
  tally.cost += count * repeats.price.cost;
  tally.leastCost += count * repeats.price.leastCost;
  tally.addresses += count * repeats.price.addresses;
  tally.collisions += count * repeats.price.collisions;
  tally.loadCost += count * repeats.price.loadCost;
}

void Tally::keepExample(AccessTally& tally, const ShapedRequest& shaped, const Price& price) {
  const Request request = shaped.expanded();
  uint64_t lowest = UINT64_MAX;
  for (const uint32_t lane : SetBits(request.lanes))
    lowest = std::min(lowest, request.addresses[lane]);
  tally.kind = request.kind;
  tally.exampleCost = price.cost;
  tally.example.assign(abi::kWarpSize, -1);
  for (const uint32_t lane : SetBits(request.lanes)) {
    tally.example[lane] =
        static_cast<int64_t>(request.addresses[lane] - lowest / kLineBytes * kLineBytes);
  }
}

Counts Tally::countsOf(const AccessTally& tally) {
  using enum Counter;
  const RequestKind kind = tally.kind;
  Counts counts;
  if (kind.use() == Use::Atomic) {
    counts[AtomicRequests] = tally.requests;
    counts[AtomicCollisions] = tally.collisions;
    counts[kind.memory == Memory::Shared ? AtomicWavefronts : AtomicSectors] = tally.cost;
    counts[SharedLoadRequests] = tally.loadCost != 0 ? tally.requests : 0;
    counts[SharedLoadWavefronts] = tally.loadCost;
    return counts;
  }
  const bool isStore = kind.use() == Use::Store;
  switch (kind.memory) {
    case Memory::Global:
      counts[isStore ? GlobalStoreRequests : GlobalLoadRequests] = tally.requests;
      counts[isStore ? GlobalStoreSectors : GlobalLoadSectors] = tally.cost;
      counts[isStore ? GlobalStoreBytes : GlobalLoadBytes] = tally.addresses * kind.bytes;
      break;
    case Memory::Shared:
      counts[BankConflicts] = tally.cost - tally.leastCost;
      if (kind.operation == Operation::AsyncStore) {
        counts[AsyncCopyWavefronts] = tally.cost;
        break;
      }
      counts[isStore ? SharedStoreRequests : SharedLoadRequests] = tally.requests;
      counts[isStore ? SharedStoreWavefronts : SharedLoadWavefronts] = tally.cost;
      counts[isStore ? StoreConflicts : LoadConflicts] = counts[BankConflicts];
      break;
    case Memory::Local:
      counts[isStore ? LocalStoreRequests : LocalLoadRequests] = tally.requests * kind.words();
      counts[isStore ? LocalStoreSectors : LocalLoadSectors] = tally.cost;
      break;
    case Memory::Constant:
      counts[ConstantRequests] = tally.requests;
      counts[ConstantSteps] = tally.cost;
      break;
  }
  return counts;
}

Counts Tally::countsOf(const Counts& once, const RunTally& tally) {
  Counts counts = once;
  for (uint64_t& value : counts.values) value *= tally.warps;
  for (const Counter counter : kCountersOfLanes) counts[counter] = once[counter] * tally.lanes;
  return counts;
}

Counts Tally::moveTo(Tally& whole) {
  Counts total;
  for (size_t run = 0; run < runs_.size(); ++run) {
    const RunTally& part = runs_[run];
    if (part.warps == 0) continue;
    RunTally& sum = whole.runs_[run];
    sum = {sum.warps + part.warps, sum.lanes + part.lanes, sum.divergent + part.divergent};
    for (const auto& [place, once] : plan_.runs[run].counts) total += countsOf(once, part);
    total[Counter::DivergentBranches] += part.divergent;
  }
  for (size_t site = 0; site < accesses_.size(); ++site) {
    for (Repeats& repeats : repeats_[site]) settle(site, repeats);
    for (size_t memory = 0; memory < accesses_[site].size(); ++memory) {
      AccessTally &part = accesses_[site][memory], &sum = whole.accesses_[site][memory];
      if (part.requests == 0) continue;
      total += countsOf(part);
      if (part.exampleCost > sum.exampleCost) std::swap(part, sum);
      for (const auto member :
           {&AccessTally::requests, &AccessTally::cost, &AccessTally::leastCost,
            &AccessTally::addresses, &AccessTally::collisions, &AccessTally::loadCost}) {
        sum.*member += part.*member;
      }
    }
  }
  return total;
}

void Tally::addTo(Kernel& kernel) const {
  for (size_t index = 0; index < runs_.size(); ++index) {
    const RunTally& tally = runs_[index];
    if (tally.warps == 0) continue;
    const Plan::Run& run = plan_.runs[index];
    for (const auto& [place, once] : run.counts) {
      Counts counts = countsOf(once, tally);
      if (place == run.end) counts[Counter::DivergentBranches] = tally.divergent;
      kernel.lines.push_back({place, counts});
    }
  }
  for (size_t site = 0; site < accesses_.size(); ++site) {
    const Plan::AccessSite& where = plan_.accesses[site];
    for (const AccessTally& tally : accesses_[site]) {
      if (tally.requests == 0) continue;
      kernel.lines.push_back({where.place, countsOf(tally)});
      const RequestKind kind = tally.kind;
      if (kind.memory == Memory::Constant) continue;
      kernel.accesses.push_back({where.place, where.column, kind.memory, kind.use(), kind.bytes,
                                 tally.requests, tally.cost, tally.leastCost, tally.example,
                                 tally.exampleCost});
    }
  }
}

}  // namespace lockstep::profile
