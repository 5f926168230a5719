#include "device/units/copy_plan.h"

#include "support/catalogue.h"

namespace lockstep::device {
namespace {

/// One side of a copy, as the program describes it.
struct Side {
  const char* name;
  CUmemorytype type;
  uint64_t address;
  CUarray array = nullptr;
  uint64_t x = 0, y = 0, z = 0;
  uint64_t pitch = 0, height = 0;
  bool isWritten = false, isFilled = false;
};

struct Located {
  Placement placement;
  bool pageable = false, hostVisible = false, isIdleGraphMemory = false;
};

Located locateInArray(const Array& array, const Side& side, Extent extent) {
  const Image& image = array.image;
  const auto fits = [](uint64_t start, uint64_t count, uint64_t size) {
    return Range{0, size}.contains(Range{start, count});
  };
  require(fits(side.x, extent.rowBytes, image.placement.rowPitch) &&
          fits(side.y, extent.rows, image.height) && fits(side.z, extent.slices, image.depth));
  Placement placement = image.placement;
  placement.start += side.z * placement.slicePitch + side.y * placement.rowPitch + side.x;
  return {placement};
}

Located locate(const CopyPlanner& planner, const Side& side, Extent extent) {
  require(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED);
  if (side.type == CU_MEMORYTYPE_ARRAY)
    return locateInArray(planner.arrays[side.array], side, extent);
  if (side.pitch != 0 || extent.rows > 1 || extent.slices > 1)
    require(side.pitch >= extent.rowBytes);
  if (extent.slices > 1) require(side.height >= extent.rows);
  const uint64_t slicePitch = multiplyAdd(side.pitch, side.height);
  const auto offsetOf = [&](uint64_t x, uint64_t y, uint64_t z) {
    return multiplyAdd(z, slicePitch, multiplyAdd(y, side.pitch, x));
  };
  const Range range = {side.address + offsetOf(side.x, side.y, side.z),
                       offsetOf(extent.rowBytes, extent.rows - 1, extent.slices - 1)};

  Memory& memory = planner.memory;
  const Allocation* allocation = memory.find(range.begin);
  const bool isValid = allocation != nullptr
                           ? (!allocation->isKernelHeap || side.isFilled) &&
                                 allowsAccess(memory, *allocation, range, side.isWritten)
                           : side.type != CU_MEMORYTYPE_DEVICE && side.address != 0 &&
                                 !memory.space().deviceRange().contains(range.begin);
  if (!isValid) planner.refusals.refuseAccess(side.name, range);
  const bool hostVisible = allocation == nullptr || allocation->isHostVisible();
  std::byte* start =
      hostVisible ? reinterpret_cast<std::byte*>(range.begin) : memory.storageOf(range.begin);
  return {{start, side.pitch, slicePitch},
          allocation == nullptr,
          hostVisible,
          allocation != nullptr && allocation->heldByGraph && !allocation->isLive};
}

uint64_t addressOf(CUmemorytype type, const void* host, CUdeviceptr device) {
  return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uint64_t>(host) : device;
}

bool isEmpty(Extent extent) {
  return multiplyAdd(multiplyAdd(extent.rowBytes, extent.rows), extent.slices) == 0;
}

}  // namespace

bool allowsAccess(Memory& memory, const Allocation& first, Range range, bool isWritten) {
  if (first.kind != Allocation::Kind::Mapped) return first.range.contains(range);
  const unsigned needed =
      isWritten ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;
  for (const Allocation* part = &first; part != nullptr; part = memory.find(part->range.end())) {
    if (part->kind != Allocation::Kind::Mapped || (part->flags & needed) != needed) return false;
    if (part->range.end() - range.begin >= range.bytes) return true;
  }
  return false;
}

CopyPlan CopyPlanner::plan(const CUDA_MEMCPY3D& copy) const {
  const Extent extent = {copy.WidthInBytes, copy.Height, copy.Depth};
  if (isEmpty(extent)) return {};
  const Located from =
      locate(*this,
             {N_("the source of a copy"), copy.srcMemoryType,
              addressOf(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcArray,
              copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight},
             extent);
  const Located to =
      locate(*this,
             {N_("the destination of a copy"), copy.dstMemoryType,
              addressOf(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstArray,
              copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight, true},
             extent);
  return {{extent, to.placement, from.placement},
          from.pageable,
          to.pageable,
          from.hostVisible || to.hostVisible,
          from.isIdleGraphMemory || to.isIdleGraphMemory};
}

CopyPlan CopyPlanner::plan(const CUDA_MEMSET_NODE_PARAMS& fill) const {
  const unsigned size = fill.elementSize;
  require((size == 1 || size == 2 || size == 4) && fill.dst % size == 0 &&
          (fill.height <= 1 || fill.pitch % size == 0));
  const Extent extent = {multiplyAdd(fill.width, size), fill.height};
  if (isEmpty(extent)) return {};
  const Located to = locate(*this,
                            {.name = N_("the destination of a memset"),
                             .type = CU_MEMORYTYPE_DEVICE,
                             .address = fill.dst,
                             .pitch = fill.pitch,
                             .isWritten = true,
                             .isFilled = true},
                            extent);
  const uint32_t pattern = size == 1   ? (fill.value & 0xff) * 0x01010101
                           : size == 2 ? (fill.value & 0xffff) * 0x00010001
                                       : fill.value;
  return {.transfer = {extent, to.placement, {}, pattern},
          .touchesHost = to.hostVisible,
          .touchesIdleGraphMemory = to.isIdleGraphMemory};
}

}  // namespace lockstep::device
