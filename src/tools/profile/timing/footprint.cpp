#include "tools/profile/timing/footprint.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::profile {
namespace {

constexpr uint32_t kIndexBits = 8;
constexpr uint32_t kTagsPerStep = 4;

void measure(const ShapedRequest& shaped, Footprint& footprint) {
  Request request = shaped.expanded();
  if (request.kind.memory == Memory::Local) {
    request.kind.bytes = 4;
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane)
      request.addresses[lane] = request.addresses[lane] / 4 * kLineBytes + 4 * lane;
  }
  request.kind.memory = Memory::Global;
  const Price price = priceOf(request);
  footprint = {.bytes = uint32_t{price.addresses} * request.kind.bytes, .turns = price.cost};

  auto* const first = footprint.lines.begin();
  uint32_t falls = 0;
  int64_t before = INT64_MIN;
  for (const uint32_t lane : SetBits(request.lanes)) {
    const uint64_t address = request.addresses[lane];
    const auto distance = static_cast<int64_t>(address / kLineBytes - Footprint::origin(shaped));
    falls += distance < std::exchange(before, distance);
    auto* const end = first + footprint.lineCount;
    auto* const line = std::ranges::find(first, end, distance, &Footprint::Line::distance);
    if (line == end) footprint.lines[footprint.lineCount++] = {distance, 0};
    const uint32_t sector = 1U << address % kLineBytes / kSectorBytes;
    footprint.sectorCount += (line->sectors & sector) == 0;
    line->sectors |= sector;
  }
  footprint.isScattered = falls > 3 && falls + 3 < footprint.lineCount;

  // The cache has the banks of shared memory.
  request.kind.memory = Memory::Shared;
  if (request.kind.use() != Use::Load) request.kind.operation = Operation::Store;
  footprint.steps = std::max<uint32_t>(priceOf(request).cost,
                                       (footprint.lineCount + kTagsPerStep - 1) / kTagsPerStep);
}

}  // namespace

const Footprint& footprintOf(const ShapedRequest& request) {
  thread_local std::array<Footprint, 1 << kIndexBits> known;
  const uint64_t key = request.key<abi::kWarpSize>() +
                       request.leaders[0] % kLineBytes / kSectorBytes * 0xD6E8FEB86659FD93;
  Footprint& footprint = known[key >> (64 - kIndexBits)];
  if (footprint.key != key) {
    measure(request, footprint);
    footprint.key = key;
  }
  return footprint;
}

}  // namespace lockstep::profile
