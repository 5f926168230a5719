#include "runtime/arrays.h"

#include <algorithm>
#include <iterator>

namespace lockstep::runtime {
namespace {

struct Format {
  CUarray_format format;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr Format kFormats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

const Format& findFormat(auto matches) {
  const Format* found = std::ranges::find_if(kFormats, matches);
  require(found != std::end(kFormats), cudaErrorInvalidChannelDescriptor);
  return *found;
}

/// The flags of the two APIs have the same values.
ArrayShape makeShape(const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags) {
  const Element element = toElement(*required(format));
  return {extent.width, extent.height, extent.depth, element.format, element.channels, flags};
}

}  // namespace

Element toElement(const cudaChannelFormatDesc& channels) {
  const auto [x, y, z, w, kind] = channels;
  // There are one, two or four channels, all of one size.
  require((y == 0 || y == x) && (z == 0 || z == y) && w == z, cudaErrorInvalidChannelDescriptor);
  const Format& found = findFormat(
      [&](const Format& row) { return row.kind == channels.f && row.bits == channels.x; });
  return {found.format, static_cast<unsigned>((x + y + z + w) / x)};
}

cudaChannelFormatDesc toChannels(Element element) {
  const Format& found = findFormat([&](const Format& row) { return row.format == element.format; });
  const auto bits = [&](unsigned channel) { return channel < element.channels ? found.bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), found.kind};
}

size_t elementBytes(Element element) { return toChannels(element).x / 8 * element.channels; }

CUarray toDriver(cudaArray_const_t array) {
  return reinterpret_cast<CUarray>(const_cast<cudaArray_t>(array));
}

ArrayShape shapeOf(cudaArray_const_t array) {
  ArrayShape shape{};
  check(driverInContext().cuArray3DGetDescriptor(&shape, toDriver(array)));
  return shape;
}

Element elementOf(cudaArray_const_t array) {
  const ArrayShape shape = shapeOf(array);
  return {shape.Format, shape.NumChannels};
}

void createArray(CUarray* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                 unsigned flags) {
  *required(array) = nullptr;
  const ArrayShape shape = makeShape(format, extent, flags);
  check(driverInContext().cuArray3DCreate(array, &shape));
}

void createMipmap(CUmipmappedArray* mipmap, const cudaChannelFormatDesc* format, cudaExtent extent,
                  unsigned levels, unsigned flags) {
  *required(mipmap) = nullptr;
  const ArrayShape shape = makeShape(format, extent, flags);
  check(driverInContext().cuMipmappedArrayCreate(mipmap, &shape, levels));
}

void destroyArray(CUarray array) {
  if (array != nullptr) check(driverInContext().cuArrayDestroy(array));
}

void destroyMipmap(CUmipmappedArray mipmap) {
  if (mipmap != nullptr) check(driverInContext().cuMipmappedArrayDestroy(mipmap));
}

void describeArray(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                   cudaArray_const_t array) {
  const ArrayShape shape = shapeOf(array);
  if (format != nullptr) *format = toChannels({shape.Format, shape.NumChannels});
  if (extent != nullptr) *extent = {shape.Width, shape.Height, shape.Depth};
  if (flags != nullptr) *flags = shape.Flags;
}

}  // namespace lockstep::runtime

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
