#include "profile/kernels/tally.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr uint32_t kLanes = 32;
constexpr uint64_t kLineBytes = 128;

bool isOn(uint32_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

bool repeats(const std::array<uint64_t, kLanes>& pattern, const Request& request) {
  const uint32_t first = std::countr_zero(request.lanes);
  const uint64_t shift = request.addresses[first] - pattern[first];
  uint64_t differences = 0;
  if (request.lanes == UINT32_MAX) {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      differences |= request.addresses[lane] - pattern[lane] - shift;
    }
    return differences == 0;
  }
  for (const uint32_t lane : SetBits(request.lanes)) {
    differences |= request.addresses[lane] - pattern[lane] - shift;
  }
  return differences == 0;
}

std::vector<int64_t> offsetsOf(const Request& request) {
  uint64_t lowest = UINT64_MAX;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if (isOn(request.lanes, lane)) lowest = std::min(lowest, request.addresses[lane]);
  }
  std::vector<int64_t> offsets(kLanes, -1);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if (!isOn(request.lanes, lane)) continue;
    offsets[lane] = static_cast<int64_t>(request.addresses[lane] - lowest + lowest % kLineBytes);
  }
  return offsets;
}

}  // namespace

Tally::Tally(const Plan& plan)
    : plan_(plan), runs_(plan.runs.size()), accesses_(plan.accesses.size()) {}

void Tally::countRun(uint32_t run, uint32_t lanes, bool diverges) {
  RunTally& tally = runs_[run];
  tally.warps += 1;
  tally.lanes += std::popcount(lanes);
  tally.divergent += diverges;
}

const Price& Tally::priceOf(AccessTally& tally, const Request& request) {
  if (tally.patternLanes != request.lanes || !repeats(tally.pattern, request)) {
    std::copy_n(request.addresses, kLanes, tally.pattern.begin());
    tally.patternLanes = request.lanes;
    tally.prices = {};
  }
  Price& price = tally.prices[request.addresses[std::countr_zero(request.lanes)] % kSectorBytes];
  if (price.cost != 0) return price;

  Access& access = tally.access;
  switch (access.memory) {
    case Memory::Global: price = globalSectors(request); break;
    case Memory::Shared: price = sharedWavefronts(request, access.use == Use::Load); break;
    case Memory::Local: price = localSectors(request); break;
  }
  if (price.cost > access.exampleCost) {
    access.exampleCost = price.cost;
    access.example = offsetsOf(request);
  }
  return price;
}

void Tally::countAccess(uint32_t site, Memory memory, Use use, const Request& request) {
  std::unique_ptr<AccessTally>& slot = accesses_[site][static_cast<size_t>(memory)];
  if (!slot) {
    const Plan::AccessSite& where = plan_.accesses[site];
    slot = std::make_unique<AccessTally>();
    slot->access = {where.place, where.column, memory, use, request.bytes};
  }
  AccessTally& tally = *slot;
  const Price& price = priceOf(tally, request);
  tally.access.requests += 1;
  tally.access.cost += price.cost;
  tally.access.leastCost += price.leastCost;
  tally.addresses += price.addresses;
  if (use == Use::Atomic) tally.lanes += std::popcount(request.lanes);
}

Counts Tally::countsOf(const AccessTally& tally, const Plan::AccessSite& site) {
  using enum Counter;
  const Access& access = tally.access;
  Counts counts;
  if (access.use == Use::Atomic) {
    counts[AtomicRequests] = access.requests;
    counts[AtomicCollisions] = tally.lanes - tally.addresses;
    if (access.memory != Memory::Shared || !site.loadsFirst) return counts;
  }
  const bool isStore = access.use == Use::Store;
  switch (access.memory) {
    case Memory::Global:
      counts[isStore ? GlobalStoreRequests : GlobalLoadRequests] = access.requests;
      counts[isStore ? GlobalStoreSectors : GlobalLoadSectors] = access.cost;
      counts[isStore ? GlobalStoreBytes : GlobalLoadBytes] = tally.addresses * access.bytes;
      break;
    case Memory::Shared:
      counts[isStore ? SharedStoreRequests : SharedLoadRequests] = access.requests;
      counts[isStore ? SharedStoreWavefronts : SharedLoadWavefronts] = access.cost;
      counts[BankConflicts] = access.cost - access.leastCost;
      break;
    case Memory::Local:
      counts[isStore ? LocalStoreRequests : LocalLoadRequests] = access.requests;
      counts[isStore ? LocalStoreSectors : LocalLoadSectors] = access.cost;
      break;
  }
  return counts;
}

void Tally::addTo(Kernel& kernel) const {
  for (size_t index = 0; index < runs_.size(); ++index) {
    const RunTally& tally = runs_[index];
    if (tally.warps == 0) continue;
    const Plan::Run& run = plan_.runs[index];
    for (const auto& [place, once] : run.counts) {
      Counts counts = once;
      for (uint64_t& value : counts.values) value *= tally.warps;
      for (const Counter counter : kCountersOfLanes) counts[counter] = once[counter] * tally.lanes;
      if (place == run.end) counts[Counter::DivergentBranches] = tally.divergent;
      kernel.lines.push_back({place, counts});
    }
  }
  for (size_t site = 0; site < accesses_.size(); ++site) {
    for (const std::unique_ptr<AccessTally>& tally : accesses_[site]) {
      if (!tally) continue;
      kernel.accesses.push_back(tally->access);
      kernel.lines.push_back({tally->access.place, countsOf(*tally, plan_.accesses[site])});
    }
  }
}

}  // namespace lockstep::profile
