#include <algorithm>
#include <bit>
#include <cstring>

#include "device/execution/grid.h"
#include "device/execution/services.h"
#include "device/units/sampler.h"
#include "support/catalogue.h"

namespace lockstep::device {
namespace {

const Texture& lookUp(const abi::BlockContext* block, uint64_t handle, uint64_t pc) {
  const Texture* texture = gridOf(*block).hardware().textures.find(handle);
  if (texture != nullptr) return *texture;
  raiseTrap(
      {.what = N_("used a texture or surface that was never created or has been destroyed: {0}"),
       .pc = pc,
       .address = handle});
}

struct SurfaceAccess {
  abi::Boundary boundary;
  int64_t bytes, x, y, z;
  uint64_t pc;
};

/// Null if the access is to be ignored.
std::byte* locate(const Texture& surface, SurfaceAccess access) {
  const Image& image = surface.levels[0];
  if (access.x % access.bytes != 0) {
    raiseTrap({CUDA_ERROR_MISALIGNED_ADDRESS,
               N_("accessed a surface at a misaligned x: it counts bytes, not elements"),
               access.pc});
  }
  const int64_t lastX =
      (int64_t{image.width} * surface.format.bytes() / access.bytes - 1) * access.bytes;
  const int64_t x = std::min(std::max<int64_t>(access.x, 0), lastX);
  const int64_t y = std::clamp<int64_t>(access.y, 0, image.height - 1);
  const int64_t z = std::clamp<int64_t>(access.z, 0, image.depth - 1);
  if (x < 0 || x != access.x || y != access.y || z != access.z) {
    if (access.boundary == abi::Boundary::Trap)
      raiseTrap({CUDA_ERROR_ILLEGAL_ADDRESS, N_("accessed a surface out of range"), access.pc});
    if (access.boundary == abi::Boundary::Zero || x < 0) return nullptr;
  }
  return image.placement.start + z * image.placement.slicePitch + y * image.placement.rowPitch + x;
}

}  // namespace

abi::Texel service::textureFetch(const abi::BlockContext* block, uint64_t texture, uint32_t mode,
                                 uint32_t x, uint32_t y, uint32_t z, uint32_t layer, float level) {
  return std::bit_cast<abi::Texel>(
      sample(lookUp(block, texture, LOCKSTEP_CALLER), mode, {x, y, z}, layer, level));
}

uint32_t service::textureChannel(const abi::BlockContext* block, uint64_t texture, uint32_t mode,
                                 uint32_t x, uint32_t y, uint32_t channel) {
  return sample(lookUp(block, texture, LOCKSTEP_CALLER), mode, {x, y, 0}, 0, 0)[channel];
}

float service::textureLevel(const abi::BlockContext* block, uint64_t texture, float xx, float xy,
                            float xz, float yx, float yy, float yz) {
  const Texture& sampled = lookUp(block, texture, LOCKSTEP_CALLER);
  if (sampled.sampling.maxAnisotropy > 1) {
    raiseTrap({CUDA_ERROR_NOT_SUPPORTED,
               N_("asked for anisotropic filtering, which the CPU device does not support"),
               LOCKSTEP_CALLER});
  }
  return levelOfDetail(sampled, {xx, xy, xz}, {yx, yy, yz});
}

uint32_t service::textureQuery(const abi::BlockContext* block, uint64_t handle, uint32_t query) {
  const std::vector<Image>& levels = lookUp(block, handle, LOCKSTEP_CALLER).levels;
  switch (static_cast<abi::TextureQuery>(query)) {
    case abi::TextureQuery::Width: return levels[0].width;
    case abi::TextureQuery::Height: return levels[0].height;
    case abi::TextureQuery::Depth:
    case abi::TextureQuery::Layers: return levels[0].depth;
    case abi::TextureQuery::Levels: break;
  }
  return levels.size();
}

abi::Texel service::surfaceLoad(const abi::BlockContext* block, uint64_t surface, uint32_t boundary,
                                uint32_t bytes, int32_t x, int32_t y, int32_t z) {
  const SurfaceAccess access = {
      static_cast<abi::Boundary>(boundary), bytes, x, y, z, LOCKSTEP_CALLER};
  abi::Texel value = 0;
  if (const std::byte* from = locate(lookUp(block, surface, access.pc), access))
    std::memcpy(&value, from, bytes);
  return value;
}

void service::surfaceStore(const abi::BlockContext* block, uint64_t surface, uint32_t boundary,
                           uint32_t bytes, int32_t x, int32_t y, int32_t z, uint64_t low,
                           uint64_t high) {
  const SurfaceAccess access = {
      static_cast<abi::Boundary>(boundary), bytes, x, y, z, LOCKSTEP_CALLER};
  const std::array<uint64_t, 2> value = {low, high};
  if (std::byte* to = locate(lookUp(block, surface, access.pc), access))
    std::memcpy(to, value.data(), bytes);
}

}  // namespace lockstep::device
