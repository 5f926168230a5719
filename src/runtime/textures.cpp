#include "runtime/textures.h"

#include <algorithm>
#include <cstring>

#include "runtime/arrays.h"

namespace lockstep::runtime {
namespace {

/// The fields of cudaTextureDesc that the driver keeps as flags.
constexpr struct {
  int cudaTextureDesc::* field;
  unsigned flag;
} kSwitches[] = {
    {&cudaTextureDesc::sRGB, CU_TRSF_SRGB},
    {&cudaTextureDesc::normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES},
    {&cudaTextureDesc::disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION},
    {&cudaTextureDesc::seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP},
};

/// Copies the fields that both descriptions of sampling have, in either direction.
template <class To, class From>
To withCommonFields(const From& from) {
  To to{};
  std::memcpy(to.addressMode, from.addressMode, sizeof to.addressMode);
  std::ranges::copy(from.borderColor, to.borderColor);
  to.filterMode = static_cast<decltype(to.filterMode)>(from.filterMode);
  to.mipmapFilterMode = static_cast<decltype(to.filterMode)>(from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  return to;
}

cudaResourceDesc runtimeResource(const CUDA_RESOURCE_DESC& resource) {
  cudaResourceDesc result = {.resType = static_cast<cudaResourceType>(resource.resType)};
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      result.res.array = {reinterpret_cast<cudaArray_t>(resource.res.array.hArray)};
      break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      result.res.mipmap = {
          reinterpret_cast<cudaMipmappedArray_t>(resource.res.mipmap.hMipmappedArray)};
      break;
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& [address, format, channels, bytes] = resource.res.linear;
      result.res.linear = {toPointer(address), toChannels({format, channels}), bytes};
      break;
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& [address, format, channels, width, height, pitch] = resource.res.pitch2D;
      result.res.pitch2D = {toPointer(address), toChannels({format, channels}), width, height,
                            pitch};
      break;
    }
  }
  return result;
}

cudaChannelFormatDesc channelsOf(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeLinear) return resource.res.linear.desc;
  if (resource.resType == cudaResourceTypePitch2D) return resource.res.pitch2D.desc;
  CUarray array = nullptr;
  if (resource.resType == cudaResourceTypeArray) {
    array = toDriver(resource.res.array.array);
  } else {
    check(driverInContext().cuMipmappedArrayGetLevel(
        &array, reinterpret_cast<CUmipmappedArray>(resource.res.mipmap.mipmap), 0));
  }
  return toChannels(elementOf(reinterpret_cast<cudaArray_t>(array)));
}

/// Only 8- and 16-bit integers can be read as fractions.
bool canNormalise(const cudaChannelFormatDesc& channels) {
  return channels.f != cudaChannelFormatKindFloat && channels.x <= 16;
}

}  // namespace

CUDA_RESOURCE_DESC driverResource(const cudaResourceDesc* resource) {
  CUDA_RESOURCE_DESC result = {.resType = static_cast<CUresourcetype>(required(resource)->resType)};
  std::memset(&result.res, 0, sizeof result.res);
  switch (resource->resType) {
    case cudaResourceTypeArray:
      result.res.array = {toDriver(resource->res.array.array)};
      return result;
    case cudaResourceTypeMipmappedArray:
      result.res.mipmap = {reinterpret_cast<CUmipmappedArray>(resource->res.mipmap.mipmap)};
      return result;
    case cudaResourceTypeLinear: {
      const auto& [pointer, channels, bytes] = resource->res.linear;
      const Element element = toElement(channels);
      result.res.linear = {toAddress(pointer), element.format, element.channels, bytes};
      return result;
    }
    case cudaResourceTypePitch2D: {
      const auto& [pointer, channels, width, height, pitch] = resource->res.pitch2D;
      const auto [format, count] = toElement(channels);
      result.res.pitch2D = {toAddress(pointer), format, count, width, height, pitch};
      return result;
    }
  }
  throw Failure{cudaErrorInvalidValue};
}

void createTexture(CUtexObject* texture, const cudaResourceDesc* resource,
                   const cudaTextureDesc* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  const CUDA_RESOURCE_DESC source = driverResource(resource);
  auto converted = withCommonFields<CUDA_TEXTURE_DESC>(*required(sampling));
  for (const auto& [field, flag] : kSwitches) {
    if (sampling->*field != 0) converted.flags |= flag;
  }
  const cudaChannelFormatDesc channels = channelsOf(*resource);
  const bool normalise = sampling->readMode == cudaReadModeNormalizedFloat;
  if (channels.f != cudaChannelFormatKindFloat && !(normalise && canNormalise(channels))) {
    require(sampling->filterMode == cudaFilterModePoint, cudaErrorInvalidFilterSetting);
    converted.flags |= CU_TRSF_READ_AS_INTEGER;
  }
  require(!normalise || canNormalise(channels), cudaErrorInvalidNormSetting);
  check(driverInContext().cuTexObjectCreate(texture, &source, &converted, view));
}

void getTextureResource(cudaResourceDesc* resource, CUtexObject texture) {
  CUDA_RESOURCE_DESC source{};
  check(driverInContext().cuTexObjectGetResourceDesc(&source, texture));
  *required(resource) = runtimeResource(source);
}

void getTextureSampling(cudaTextureDesc* sampling, CUtexObject texture) {
  CUDA_TEXTURE_DESC source{};
  check(driverInContext().cuTexObjectGetTextureDesc(&source, texture));
  *required(sampling) = withCommonFields<cudaTextureDesc>(source);
  for (const auto& [field, flag] : kSwitches) sampling->*field = int{(source.flags & flag) != 0};

  cudaResourceDesc resource;
  getTextureResource(&resource, texture);
  if ((source.flags & CU_TRSF_READ_AS_INTEGER) == 0 && canNormalise(channelsOf(resource))) {
    sampling->readMode = cudaReadModeNormalizedFloat;
  }
}

void getSurfaceResource(cudaResourceDesc* resource, CUsurfObject surface) {
  CUDA_RESOURCE_DESC source{};
  check(driverInContext().cuSurfObjectGetResourceDesc(&source, surface));
  *required(resource) = runtimeResource(source);
}

}  // namespace lockstep::runtime
