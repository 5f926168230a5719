// Arrays, textures and surfaces.
#include <bit>

#include "device/api/api.h"
#include "device/api/attributes.h"
#include "gpus/model.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

#define LOCKSTEP_LIMIT(name) \
  static_cast<size_t>(fixedAttribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE##name))

bool isValidShape(const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  const auto within = [&](size_t width, size_t height, size_t depth) {
    return shape.Width <= width && shape.Height <= height && shape.Depth <= depth;
  };
  const bool layered = (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
  if (shape.Width == 0 || !TexelFormat{shape.Format, shape.NumChannels}.isValid()) return false;
  if ((shape.Flags & CUDA_ARRAY3D_CUBEMAP) != 0) {
    const size_t side = LOCKSTEP_LIMIT(CUBEMAP_WIDTH);
    return shape.Width == shape.Height && shape.Depth != 0 && shape.Depth % 6 == 0 &&
           within(side, side, layered ? LOCKSTEP_LIMIT(CUBEMAP_LAYERED_LAYERS) : 6);
  }
  if (layered)
    return shape.Depth != 0 &&
           within(LOCKSTEP_LIMIT(2D_LAYERED_WIDTH), LOCKSTEP_LIMIT(2D_LAYERED_HEIGHT),
                  LOCKSTEP_LIMIT(2D_LAYERED_LAYERS));
  if (shape.Depth == 0) return within(LOCKSTEP_LIMIT(2D_WIDTH), LOCKSTEP_LIMIT(2D_HEIGHT), 0);
  return shape.Height != 0 &&
         (within(LOCKSTEP_LIMIT(3D_WIDTH), LOCKSTEP_LIMIT(3D_HEIGHT), LOCKSTEP_LIMIT(3D_DEPTH)) ||
          within(LOCKSTEP_LIMIT(3D_WIDTH_ALTERNATE), LOCKSTEP_LIMIT(3D_HEIGHT_ALTERNATE),
                 LOCKSTEP_LIMIT(3D_DEPTH_ALTERNATE)));
}

Image imageInMemory(Memory& memory, uint64_t address, TexelFormat format, size_t width,
                    size_t height, size_t pitch) {
  const Allocation& allocation = at(memory.find(address));
  require(address % format.bytes() == 0 && width != 0 && height != 0);
  return {{memory.bytesAt(allocation, address), pitch},
          static_cast<uint32_t>(width),
          static_cast<uint32_t>(height)};
}

void bindResource(System& system, Texture& texture) {
  const auto& resource = texture.resource.res;
  const auto addLevel = [&](CUarray handle) {
    texture.format = system.arrays[handle].format();
    texture.levels.push_back(system.arrays[handle].image);
  };
  switch (texture.resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY: addLevel(resource.array.hArray); break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      std::ranges::for_each(system.mipmaps[resource.mipmap.hMipmappedArray].levels, addLevel);
      break;
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& [address, type, channels, bytes] = resource.linear;
      texture.format = {type, channels};
      require(texture.format.isValid() && address % gpus::kAllocationAlignment == 0 &&
              bytes / texture.format.bytes() <= LOCKSTEP_LIMIT(1D_LINEAR_WIDTH));
      texture.levels = {imageInMemory(system.memory, address, texture.format,
                                      bytes / texture.format.bytes(), 1, 0)};
      break;
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& [address, type, channels, width, height, pitch] = resource.pitch2D;
      texture.format = {type, channels};
      require(texture.format.isValid() && width <= LOCKSTEP_LIMIT(2D_LINEAR_WIDTH) &&
              height <= LOCKSTEP_LIMIT(2D_LINEAR_HEIGHT));
      require(address % gpus::kAllocationAlignment == 0 && pitch % gpus::kPitchAlignment == 0 &&
              pitch >= width * texture.format.bytes());
      texture.levels = {
          imageInMemory(system.memory, address, texture.format, width, height, pitch)};
      break;
    }
    default: fail(CUDA_ERROR_INVALID_VALUE);
  }
}

}  // namespace

std::shared_ptr<Array> Api::createArray(const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  refuseDuringCapture();
  auto array = std::make_shared<Array>(Array{&current(), shape});
  require(isValidShape(shape));
  Image& image = array->image;
  image.width = shape.Width;
  image.height = std::max<size_t>(shape.Height, 1);
  image.depth = std::max<size_t>(shape.Depth, 1);
  const uint64_t rowPitch = shape.Width * array->format().bytes(),
                 slicePitch = rowPitch * image.height;
  array->address = allocateInternal(system_.memory, *array->context, slicePitch * image.depth);
  image.placement = {system_.memory.storageOf(array->address), rowPitch, slicePitch};
  return array;
}

void Api::cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  const CUDA_ARRAY3D_DESCRIPTOR box = {at(shape).Width, shape->Height, 0, shape->Format,
                                       shape->NumChannels};
  cuArray3DCreate(array, &box);
}

void Api::cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  require(array != nullptr);
  *array = system_.arrays.add(createArray(at(shape)));
}

void Api::cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array) {
  at(shape) = system_.arrays[array].shape;
}

void Api::cuArrayDestroy(CUarray array) {
  refuseDuringCapture();
  require(!system_.arrays[array].isLevel);
  finish(*system_.arrays[array].context);
  system_.memory.free(system_.arrays.remove(array)->address);
}

void Api::cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* shape,
                                 unsigned levels) {
  CUDA_ARRAY3D_DESCRIPTOR level = at(shape);
  const bool depthShrinks = (level.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) == 0;
  const unsigned most = std::bit_width(
      std::max({level.Width, level.Height, depthShrinks ? level.Depth : 1, size_t{1}}));
  const auto halve = [](size_t& size) { size = size > 1 ? size / 2 : size; };
  const auto made = std::make_shared<Mipmap>(Mipmap{&current()});
  require(mipmap != nullptr);
  while (made->levels.size() < std::clamp(levels, 1U, most)) {
    const auto array = createArray(level);
    array->isLevel = true;
    made->levels.push_back(system_.arrays.add(array));
    halve(level.Width);
    halve(level.Height);
    if (depthShrinks) halve(level.Depth);
  }
  *mipmap = system_.mipmaps.add(made);
}

void Api::cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  const std::vector<CUarray>& levels = system_.mipmaps[mipmap].levels;
  require(level < levels.size());
  at(array) = levels[level];
}

void Api::cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  refuseDuringCapture();
  finish(*system_.mipmaps[mipmap].context);
  const auto doomed = system_.mipmaps.remove(mipmap);
  for (CUarray level : doomed->levels) system_.memory.free(system_.arrays.remove(level)->address);
}

const Texture& Api::textureAt(uint64_t handle, bool isSurface) const {
  const Texture& texture = at(system_.textures.find(handle));
  require(texture.isSurface == isSurface);
  return texture;
}

void Api::destroyTexture(uint64_t handle, bool isSurface) {
  if (handle == 0) return;
  refuseDuringCapture();
  finish(*textureAt(handle, isSurface).context);
  system_.textures.remove(handle);
}

void Api::cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                            const CUDA_TEXTURE_DESC* sampling,
                            const CUDA_RESOURCE_VIEW_DESC* view) {
  refuseDuringCapture();
  Texture made = {&current(), false, at(resource), at(sampling)};
  if (view != nullptr)
    fail(CUDA_ERROR_NOT_SUPPORTED, tr("the CPU device does not support resource views"));
  if (made.hasFlag(CU_TRSF_SEAMLESS_CUBEMAP))
    fail(CUDA_ERROR_NOT_SUPPORTED, tr("the CPU device does not support seamless cubemaps"));
  bindResource(system_, made);
  if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
    made.sampling.filterMode = CU_TR_FILTER_MODE_POINT;
    made.sampling.flags &= ~CU_TRSF_NORMALIZED_COORDINATES;
  }
  require(texture != nullptr);
  *texture = system_.textures.add(std::move(made));
}

void Api::cuTexObjectDestroy(CUtexObject texture) { destroyTexture(texture, false); }

void Api::cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  at(resource) = textureAt(texture, false).resource;
}

void Api::cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  at(sampling) = textureAt(texture, false).sampling;
}

void Api::cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  refuseDuringCapture();
  Texture made = {&current(), true, at(resource)};
  require(surface != nullptr && resource->resType == CU_RESOURCE_TYPE_ARRAY);
  bindResource(system_, made);
  *surface = system_.textures.add(std::move(made));
}

void Api::cuSurfObjectDestroy(CUsurfObject surface) { destroyTexture(surface, true); }

void Api::cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  at(resource) = textureAt(surface, true).resource;
}

}  // namespace lockstep::device
