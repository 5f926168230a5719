#include "tools/profile/model/requests.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "support/bits.h"
#include "tools/profile/model/distinct_lanes.h"

namespace lockstep::profile {
namespace {

using abi::kWarpSize;

constexpr uint32_t kBanks = 32;
constexpr uint32_t kWordBytes = 4;

uint32_t distinctBy(uint32_t lanes, auto key) {
  std::array<uint64_t, kWarpSize> keys;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) keys[lane] = key(lane);
  return distinctLanes(lanes, keys);
}

uint16_t countOf(uint32_t lanes) { return std::popcount(lanes); }

uint16_t sectorsFor(uint32_t bytes) { return (bytes + kSectorBytes - 1) / kSectorBytes; }

/// One pass serves if each lane's address is beyond the one before, as in rows of a sparse matrix.
std::optional<Price> risingSectors(const Request& request, uint32_t lanes) {
  uint64_t previous = request.addresses[std::countr_zero(lanes)];
  uint16_t sectors = 1, addresses = 1;
  for (const uint32_t lane : SetBits(lanes & (lanes - 1))) {
    const uint64_t address = request.addresses[lane];
    if (address <= previous) return std::nullopt;
    sectors += (address ^ previous) >= kSectorBytes;
    ++addresses;
    previous = address;
  }
  return Price{.cost = sectors, .addresses = addresses};
}

Price scatteredSectors(const Request& request, uint32_t lanes) {
  const auto sectorOf = [&](uint32_t lane) { return request.addresses[lane] / kSectorBytes; };
  Price price;
  do {
    const uint32_t leaders = distinctBy(lanes, sectorOf);
    const uint32_t served = leaders == lanes ? lanes : distinctLanes(lanes, request.addresses);
    price.cost += countOf(leaders);
    price.addresses += countOf(served);
    lanes &= ~served;
  } while (lanes != 0 && request.kind.use() == Use::Atomic);
  return price;
}

/// Global memory moves each sector that any lane touches, once. An atomic moves it again for each
/// lane that has to wait for its address.
Price globalSectors(const Request& request, uint32_t lanes) {
  const std::optional<Price> rising = risingSectors(request, lanes);
  Price price = rising ? *rising : scatteredSectors(request, lanes);
  price.leastCost = sectorsFor(price.addresses * request.kind.bytes);
  return price;
}

/// Local memory interleaves the threads' words, so eight lanes at one offset share a sector.
Price localSectors(const Request& request) {
  const uint32_t sectors = countOf(distinctBy(request.lanes, [&](uint32_t lane) {
    return (request.addresses[lane] / kWordBytes * kWarpSize + lane) * kWordBytes / kSectorBytes;
  }));
  Price price;
  price.cost = sectors * request.kind.words();
  price.leastCost = sectorsFor(countOf(request.lanes) * kWordBytes) * request.kind.words();
  return price;
}

bool agreeInPairs(const Request& request, uint32_t lanes, uint32_t distance) {
  bool agree = true;
  for (const uint32_t lane : SetBits(lanes)) {
    const uint32_t partner = lane ^ distance;
    agree &= (lanes >> partner & 1) == 0 || request.addresses[lane] == request.addresses[partner];
  }
  return agree;
}

/// In one wavefront each of shared memory's 32 banks serves one word, to any number of lanes.
///
/// Wider accesses are served in parts: half a warp at a time for 64 bits, and a quarter for 128.
/// A load's parts are twice as large if all lanes agree in pairs, either each with lane ^ 1 or each
/// with lane ^ 2. So a broadcast of 128 bits takes two wavefronts, not four.
class Banks {
 public:
  Banks(const Request& request, uint32_t lanes, bool isLoad)
      : request_(request), lanes_(lanes), wordsLog_(std::countr_zero(request.kind.words())) {
    const bool paired = isLoad && wordsLog_ > 0 &&
                        (agreeInPairs(request, lanes, 1) || agreeInPairs(request, lanes, 2));
    partsLog_ = wordsLog_ - paired;
  }

  Price wavefronts() const {
    return serving(distinctBy(lanes_, [&](uint32_t lane) { return slot(lane) * 4 + part(lane); }));
  }

  /// If lanes cannot share a word.
  Price wavefrontsOneByOne() const { return serving(lanes_); }

  /// The first lane at each bank, in each part.
  uint32_t winners() const {
    return distinctBy(lanes_, [&](uint32_t lane) { return group(lane) * 4 + part(lane); });
  }

 private:
  uint32_t part(uint32_t lane) const { return (lane << partsLog_) / kWarpSize; }
  uint64_t slot(uint32_t lane) const { return request_.addresses[lane] / kWordBytes >> wordsLog_; }
  /// An aligned access covers one whole group of banks.
  uint32_t group(uint32_t lane) const { return slot(lane) & ((kBanks >> wordsLog_) - 1); }

  Price serving(uint32_t lanes) const {
    std::array<std::array<uint8_t, kBanks>, 4> depths{};
    for (const uint32_t lane : SetBits(lanes)) ++depths[part(lane)][group(lane)];
    Price price;
    for (uint32_t index = 0; index < 1U << partsLog_; ++index) {
      uint8_t deepest = 0;
      for (const uint8_t depth : depths[index]) deepest = std::max(deepest, depth);
      price.cost += deepest;
      price.leastCost += deepest != 0;
    }
    return price;
  }

  const Request& request_;
  uint32_t lanes_;
  uint32_t wordsLog_;
  uint32_t partsLog_ = 0;
};

/// Shared memory can update only 32-bit integers. For other types a warp loads, computes and tries
/// to swap until all lanes have succeeded, and one lane at each bank does in each round. Other
/// warps can spoil a round too, which is a matter of timing and not counted.
Price retriedAtomic(const Request& request) {
  constexpr uint16_t kWavefrontsOfSwap = 2;
  Price price;
  for (uint32_t lanes = request.lanes; lanes != 0;) {
    const Banks swap(request, lanes, false);
    const uint16_t cost = kWavefrontsOfSwap * swap.wavefrontsOneByOne().leastCost;
    price.cost += cost;
    price.leastCost = std::max(price.leastCost, cost);
    price.loadCost += Banks(request, lanes, true).wavefronts().cost;
    lanes &= ~swap.winners();
  }
  return price;
}

Price sharedWavefronts(const Request& request, uint32_t lanes) {
  const Operation operation = request.kind.operation;
  const Banks banks(request, lanes, operation == Operation::Load);
  if (request.kind.use() != Use::Atomic) return banks.wavefronts();
  if (operation == Operation::Swap) return banks.wavefrontsOneByOne();
  if (operation == Operation::FloatAtomic || request.kind.bytes > 4) return retriedAtomic(request);
  return operation == Operation::Count ? banks.wavefronts() : banks.wavefrontsOneByOne();
}

}  // namespace

Price priceOf(const Request& request) {
  // nvcc sums a warp's additions to one integer first, and lets one lane add the sum.
  const Operation operation = request.kind.operation;
  const bool isSummed =
      request.isUniform && (operation == Operation::Count || operation == Operation::Add);
  const uint32_t lanes = isSummed ? request.lanes & -request.lanes : request.lanes;
  const auto addresses = [&] { return countOf(distinctLanes(request.lanes, request.addresses)); };

  Price price;
  switch (request.kind.memory) {
    case Memory::Global: price = globalSectors(request, lanes); break;
    case Memory::Shared: price = sharedWavefronts(request, lanes); break;
    case Memory::Local: price = localSectors(request); break;
    case Memory::Constant: price = {addresses(), 1}; break;
  }
  if (request.kind.use() == Use::Atomic) price.collisions = countOf(request.lanes) - addresses();
  return price;
}

}  // namespace lockstep::profile
