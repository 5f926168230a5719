#include "profile/model/requests.h"

#include <algorithm>
#include <array>
#include <bit>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kBanks = 32;
constexpr uint32_t kWordBytes = 4;

/// The distinct values of `key(lane)` among some lanes, in rising order.
class Distinct {
 public:
  Distinct(uint32_t lanes, auto key) {
    for (const uint32_t lane : SetBits(lanes)) values_[size_++] = key(lane);
    if (!std::is_sorted(begin(), end())) std::sort(begin(), end());
    size_ = std::unique(begin(), end()) - begin();
  }

  uint64_t* begin() { return values_.data(); }
  uint64_t* end() { return begin() + size_; }
  uint32_t size() const { return size_; }

 private:
  std::array<uint64_t, kLanes> values_;
  uint32_t size_ = 0;
};

constexpr uint32_t divideUp(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }

bool agreeInPairs(const Request& request, uint32_t distance) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const uint32_t partner = lane ^ distance;
    const bool bothOn = (request.lanes >> lane & request.lanes >> partner & 1) != 0;
    if (bothOn && request.addresses[lane] != request.addresses[partner]) return false;
  }
  return true;
}

}  // namespace

Price globalSectors(const Request& request) {
  Distinct addresses(request.lanes, [&](uint32_t lane) { return request.addresses[lane]; });
  uint32_t sectors = 0;
  uint64_t previous = UINT64_MAX;
  for (const uint64_t address : addresses) {
    sectors += address / kSectorBytes != previous;
    previous = address / kSectorBytes;
  }
  return {sectors, divideUp(addresses.size() * request.bytes, kSectorBytes), addresses.size()};
}

Price localSectors(const Request& request) {
  const Distinct sectors(request.lanes, [&](uint32_t lane) {
    return (request.addresses[lane] / kWordBytes * kLanes + lane) * kWordBytes / kSectorBytes;
  });
  const uint32_t words = divideUp(request.bytes, kWordBytes);
  const uint32_t lanes = std::popcount(request.lanes);
  return {sectors.size() * words, divideUp(lanes * kWordBytes, kSectorBytes) * words, lanes};
}

Price sharedWavefronts(const Request& request, bool isLoad) {
  // An aligned access covers one whole group of banks.
  const uint32_t width = std::max(request.bytes, kWordBytes);
  const uint32_t groups = kBanks * kWordBytes / width;
  const bool paired = isLoad && groups < kBanks &&  //
                      (agreeInPairs(request, 1) || agreeInPairs(request, 2));
  const uint32_t partLanes = paired ? 2 * groups : groups;

  Price price;
  for (uint32_t first = 0; first < kLanes; first += partLanes) {
    const uint32_t lanes = request.lanes & UINT32_MAX >> (kLanes - partLanes) << first;
    if (lanes == 0) continue;
    std::array<uint8_t, kBanks> depths{};
    for (const uint64_t slot :
         Distinct(lanes, [&](uint32_t lane) { return request.addresses[lane] / width; })) {
      ++depths[slot % groups];
    }
    price.cost += std::ranges::max(depths);
    ++price.leastCost;
  }
  price.addresses =
      Distinct(request.lanes, [&](uint32_t lane) { return request.addresses[lane]; }).size();
  return price;
}

}  // namespace lockstep::profile
