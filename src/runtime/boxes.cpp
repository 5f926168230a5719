#include "runtime/boxes.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "runtime/arrays.h"

namespace lockstep::runtime {
namespace {

struct Direction {
  CUmemorytype from, to;
  friend bool operator==(const Direction&, const Direction&) = default;
};

/// Indexed by cudaMemcpyKind.
constexpr Direction kDirections[] = {
    {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},       {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},     {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED},
};

/// The side's memory type, given the one that the copy's kind claims for it.
CUmemorytype checkedType(const Side& side, CUmemorytype claimed, cudaExtent extent) {
  if (side.array != nullptr) {
    require(claimed != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection);
    return CU_MEMORYTYPE_ARRAY;
  }
  const bool oneRow = extent.height <= 1 && extent.depth <= 1;
  require(oneRow || side.pitch >= extent.width, cudaErrorInvalidPitchValue);
  require(extent.depth <= 1 || side.sliceRows >= extent.height, cudaErrorInvalidPitchValue);
  return claimed;
}

/// `extent.width` counts bytes.
Box makeBox(const Side& to, const Side& from, cudaExtent extent, cudaMemcpyKind kind) {
  require(static_cast<size_t>(kind) < std::size(kDirections), cudaErrorInvalidMemcpyDirection);
  Box box = {.WidthInBytes = extent.width, .Height = extent.height, .Depth = extent.depth};
#define LOCKSTEP_SET_SIDE(prefix, side)                                       \
  box.prefix##MemoryType = checkedType(side, kDirections[kind].side, extent); \
  box.prefix##Array = toDriver(side.array);                                   \
  box.prefix##Host = const_cast<void*>(side.pointer);                         \
  box.prefix##Device = toAddress(side.pointer);                               \
  box.prefix##Pitch = side.pitch;                                             \
  box.prefix##Height = side.sliceRows;                                        \
  box.prefix##XInBytes = side.origin.x;                                       \
  box.prefix##Y = side.origin.y;                                              \
  box.prefix##Z = side.origin.z
  LOCKSTEP_SET_SIDE(src, from);
  LOCKSTEP_SET_SIDE(dst, to);
#undef LOCKSTEP_SET_SIDE
  return box;
}

/// The unit of x in a 3-D copy: an array's element, or a byte.
size_t unitOf(cudaArray_const_t array) {
  return array != nullptr ? elementBytes(elementOf(array)) : 1;
}

Side volumeSide(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos origin) {
  require((array == nullptr) != (memory.ptr == nullptr));
  origin.x *= unitOf(array);
  return {array, memory.ptr, memory.pitch, memory.ysize, origin};
}

template <class Parameters>
Box boxOf(const Parameters& copy, cudaMemcpyKind kind) {
  const size_t fromUnit = unitOf(copy.srcArray), toUnit = unitOf(copy.dstArray);
  require(copy.srcArray == nullptr || copy.dstArray == nullptr || fromUnit == toUnit);
  cudaExtent extent = copy.extent;
  extent.width *= std::max(fromUnit, toUnit);
  return makeBox(volumeSide(copy.dstArray, copy.dstPtr, copy.dstPos),
                 volumeSide(copy.srcArray, copy.srcPtr, copy.srcPos), extent, kind);
}

void* pointerIn(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_ARRAY) return nullptr;
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : toPointer(device);
}

cudaMemcpyKind kindOf(const Box& box) {
  const auto linear = [](CUmemorytype type) {
    return type == CU_MEMORYTYPE_ARRAY ? CU_MEMORYTYPE_DEVICE : type;
  };
  const Direction direction = {linear(box.srcMemoryType), linear(box.dstMemoryType)};
  const auto index = std::ranges::find(kDirections, direction) - kDirections;
  return static_cast<cudaMemcpyKind>(std::min<ptrdiff_t>(index, cudaMemcpyDefault));
}

}  // namespace

Side within(cudaArray_const_t array, size_t x, size_t y) {
  require(array != nullptr, cudaErrorInvalidResourceHandle);
  return {.array = array, .origin = {x, y, 0}};
}

Box line(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return plane(rows(to, bytes), rows(from, bytes), bytes, 1, kind);
}

Box plane(const Side& to, const Side& from, size_t width, size_t height, cudaMemcpyKind kind) {
  return makeBox(to, from, {width, height, 1}, kind);
}

Box volumeBox(const cudaMemcpy3DParms* copy) {
  require(copy != nullptr);
  return boxOf(*copy, copy->kind);
}

Box peerBox(const cudaMemcpy3DPeerParms* copy) {
  primaryContext(required(copy)->srcDevice);
  primaryContext(copy->dstDevice);
  return boxOf(*copy, cudaMemcpyDefault);  // Addresses are unique across devices.
}

cudaMemcpy3DParms describeBox(const Box& box) {
  cudaMemcpy3DParms copy = {.kind = kindOf(box)};
#define LOCKSTEP_GET_SIDE(prefix)                                                              \
  if (box.prefix##MemoryType == CU_MEMORYTYPE_ARRAY) {                                         \
    copy.prefix##Array = reinterpret_cast<cudaArray_t>(box.prefix##Array);                     \
  }                                                                                            \
  copy.prefix##Ptr = {pointerIn(box.prefix##MemoryType, box.prefix##Host, box.prefix##Device), \
                      box.prefix##Pitch, 0, box.prefix##Height};                               \
  copy.prefix##Pos = {box.prefix##XInBytes / unitOf(copy.prefix##Array), box.prefix##Y,        \
                      box.prefix##Z}
  LOCKSTEP_GET_SIDE(src);
  LOCKSTEP_GET_SIDE(dst);
#undef LOCKSTEP_GET_SIDE
  const size_t unit = std::max(unitOf(copy.srcArray), unitOf(copy.dstArray));
  copy.extent = {box.WidthInBytes / unit, box.Height, box.Depth};
  return copy;
}

void copyBox(const Box* box, Order order) {
  if (box->WidthInBytes == 0 || box->Height == 0 || box->Depth == 0) return;
  order.issue(&Driver::cuMemcpy3D, &Driver::cuMemcpy3DAsync, box);
}

void copyWrapping(Side to, Side from, size_t bytes, cudaMemcpyKind kind, Order order) {
  auto [array, memory] = to.array != nullptr ? std::tie(to, from) : std::tie(from, to);
  const ArrayShape shape = shapeOf(array.array);
  const size_t rowBytes = shape.Width * unitOf(array.array);
  const size_t height = std::max<size_t>(shape.Height, 1);
  cudaPos& at = array.origin;
  require(at.x < rowBytes && at.y < height && bytes <= (height - at.y) * rowBytes - at.x);

  // At most three pieces: the rest of the first row, whole rows, and the start of the last.
  memory.pitch = rowBytes;
  while (bytes > 0) {
    const size_t width = std::min(bytes, rowBytes - at.x);
    const size_t count = width == rowBytes ? bytes / rowBytes : 1;
    const Box piece = plane(to, from, width, count, kind);
    copyBox(&piece, order);
    memory.pointer = static_cast<const std::byte*>(memory.pointer) + width * count;
    at = {0, at.y + count, 0};
    bytes -= width * count;
  }
}

}  // namespace lockstep::runtime
