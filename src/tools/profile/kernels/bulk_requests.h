// A bulk copy's use of global memory, as the requests of a warp that would move the same rows.
#pragma once

#include "abi/lane_shape.h"
#include "device/units/bulk_copy.h"
#include "support/bits.h"
#include "tools/profile/model/requests.h"

namespace lockstep::profile {

/// Behind kAccessService.
using AccessService = void(const abi::BlockContext* block, uint32_t thread, uint32_t lanes,
                           uint32_t site, uint32_t kind, const abi::LaneShape* shape,
                           const uint64_t* leaders);

/// Behind kBulkService.
template <AccessService kAccess>
void onBulkCopy(const abi::BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t site,
                const device::BulkCopy* const* copies) {
  static constexpr abi::LaneShape kScattered = [] {
    abi::LaneShape shape = {.hash = 1, .groupCount = abi::kWarpSize, .widthMask = UINT64_MAX};
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) shape.groups[lane] = lane;
    return shape;
  }();
  for (const uint32_t lane : SetBits(lanes)) {
    const device::BulkCopy& copy = *copies[lane];
    const RequestKind kind = {Memory::Global,
                              copy.kind.isStore ? Operation::Store : Operation::Load,
                              device::kPieceBytes};
    uint64_t pieces[abi::kWarpSize] = {};
    uint32_t count = 0;
    const auto flush = [&] {
      if (count != 0)
        kAccess(block, thread, kAllLanes >> (abi::kWarpSize - count), site,
                std::bit_cast<uint32_t>(kind), &kScattered, pieces);
      count = 0;
    };
    copy.forEachRow([&](const device::BulkCopy::Row& row) {
      for (uint32_t done = row.begin; done < row.end; done += device::kPieceBytes) {
        pieces[count++] = row.address + done;
        if (count == abi::kWarpSize) flush();
      }
    });
    flush();
  }
}

}  // namespace lockstep::profile
