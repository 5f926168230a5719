#include "check/transfers.h"

#include <cstring>

#include "cpu/system.h"

namespace lockstep::check {
namespace {

void checkBounds(State& state, Range range, const char* action) {
  if (range.bytes == 0 || !state.deviceRange.contains(range.begin)) return;
  const Region* region = state.regions.nearest(range.begin);
  if (region == nullptr || region->kind == Region::Kind::Mapped ||
      (region->isLive && region->range.contains(range)))
    return;
  const CallStack* site = state.stacks.here();
  state.findings.add(kindOfStray(*region, range), site,
                     [&] { return describeStray(*region, range, 0, action, trailOf(site)); });
}

/// One side of a transfer. Pageable memory has no region.
struct Side {
  Region* region = nullptr;
  Box box;

  uint8_t* written(uint64_t row) const {
    return region->written + (box.row(row).begin - region->range.begin);
  }
};

Side checkSide(State& state, const cpu::Transfer& transfer, uint64_t slice, bool isTarget,
               const Issue& issue) {
  const cpu::Placement& placement = isTarget ? transfer.to : transfer.from;
  if (placement.start == nullptr) return {};
  uint64_t address = reinterpret_cast<uint64_t>(placement.start) + slice * placement.slicePitch;
  if (state.regions.at(address) == nullptr) address -= state.system.memory.space().storageOffset();
  Region* region = state.regions.at(address);
  const Box box = {address, transfer.extent.rowBytes, transfer.extent.rows, placement.rowPitch};
  if (region == nullptr || !region->isLive || !region->range.contains(box.row(box.rows - 1)))
    return {};
  const Use use = {box, issue.stamp, isTarget,
                   transfer.from.start != nullptr ? "the copy" : "the memset", issue.site};
  checkStreamOrder(state, *region, use, issue.past);
  remember(state, *region, use);
  if (!isTarget) region->markProducersUsed();
  if (isTarget && box.rowBytes == region->range.bytes && !region->producers.empty()) {
    region->overwrittenProducers = std::exchange(region->producers, {});
  }
  return {region, box};
}

}  // namespace

void checkRequest(State& state, const cpu::Command& command) {
  if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&command);
      fill != nullptr && fill->height != 0) {
    checkBounds(state,
                {fill->dst, (fill->height - 1) * fill->pitch + fill->width * fill->elementSize},
                "the memset writes");
  }
  const auto* copy = std::get_if<CUDA_MEMCPY3D>(&command);
  if (copy == nullptr || copy->WidthInBytes == 0 || copy->Height == 0 || copy->Depth == 0) return;
  const auto check = [&](CUmemorytype type, const void* host, uint64_t device, uint64_t x,
                         uint64_t y, uint64_t z, uint64_t pitch, uint64_t height,
                         const char* action) {
    if (type == CU_MEMORYTYPE_ARRAY) return;
    const uint64_t base = type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uint64_t>(host) : device;
    checkBounds(state,
                {base + (z * height + y) * pitch + x,
                 ((copy->Depth - 1) * height + copy->Height - 1) * pitch + copy->WidthInBytes},
                action);
  };
  check(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes, copy->srcY,
        copy->srcZ, copy->srcPitch, copy->srcHeight, "the copy reads");
  check(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes, copy->dstY,
        copy->dstZ, copy->dstPitch, copy->dstHeight, "the copy writes");
}

void checkTransfer(State& state, const cpu::Transfer& transfer, const Issue& issue) {
  const auto [rowBytes, rows, slices] = transfer.extent;
  for (uint64_t slice = 0; slice < slices && rowBytes * rows != 0; ++slice) {
    const Side from = checkSide(state, transfer, slice, false, issue),
               to = checkSide(state, transfer, slice, true, issue);
    for (uint64_t row = 0; row < rows && to.region != nullptr; ++row) {
      if (from.region == nullptr) {
        std::memset(to.written(row), 1, rowBytes);
        continue;
      }
      from.region->noticeHostWrites(from.box.row(row));
      std::memmove(to.written(row), from.written(row), rowBytes);
    }
  }
}

void checkQueuedFree(State& state, uint64_t address, const Issue& issue) {
  const Region* region = state.regions.at(address);
  if (region == nullptr) return;
  const auto report = [&](const auto& describeUse) {
    state.findings.add(Kind::UseAfterFree, issue.site, [&] {
      return Finding{{trailOf(issue.site),
                      "this frees " + region->name() + " that another stream may still be using"},
                     streamAdvice(false),
                     describeUse()};
    });
  };
  for (const uint32_t number : region->launches) {
    const Launch& launch = state.launch(number);
    if (issue.past.includes(launch.stamp)) continue;
    report([&] { return std::vector<Note>{launch.origin(), region->origin()}; });
  }
  for (const Use& use : region->uses) {
    if (issue.past.includes(use.stamp)) continue;
    report([&] {
      return std::vector<Note>{{trailOf(use.site), use.action() + " it"}, region->origin()};
    });
  }
}

}  // namespace lockstep::check
