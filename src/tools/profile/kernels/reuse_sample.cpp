#include "tools/profile/kernels/reuse_sample.h"

#include <utility>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr uint32_t kTableBits = 17;
constexpr uint64_t kTableSize = 1 << kTableBits;
constexpr uint64_t kMaxAddresses = kTableSize / 2;
constexpr uint64_t kMaxReads = 1 << 20;

}  // namespace

bool ReuseSample::insert(uint64_t address) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  uint64_t index = address * kGoldenRatio >> (64 - kTableBits);
  while (table_[index] != 0 && table_[index] != address) index = (index + 1) % kTableSize;
  return std::exchange(table_[index], address) == 0;
}

void ReuseSample::add(uint32_t site, const ShapedRequest& request) {
  if (request.kind.memory != Memory::Global || request.kind.use() != Use::Load) return;
  if (addresses_ >= kMaxAddresses || reads_ >= kMaxReads) return;
  table_.resize(kTableSize);
  uint32_t added = 0;
  for (const uint32_t lane : SetBits(request.lanes)) {
    added += insert(request.shape->numberOf(lane, request.leaders));
  }
  const uint32_t reads = std::popcount(request.lanes);
  reads_ += reads;
  addresses_ += added;
  repeatsBySite_[site] += reads - added;
}

Reuse ReuseSample::result(const Plan& plan, uint64_t threads) const {
  std::map<Place, uint64_t> repeats;
  for (const auto& [site, count] : repeatsBySite_) repeats[plan.accesses[site].place] += count;
  Reuse reuse{{}, threads, reads_, addresses_};
  uint64_t most = 0;
  for (const auto& [place, count] : repeats) {
    if (count > most) reuse.place = place;
    most = std::max(most, count);
  }
  return reuse;
}

}  // namespace lockstep::profile
