// Arrays, and the textures and surfaces that kernels read them through.
#pragma once

#include <cuda.h>

#include <atomic>
#include <memory>
#include <vector>

#include "abi/texture.h"
#include "device/units/transfer.h"

namespace lockstep::device {

struct Context;

struct TexelFormat {
  CUarray_format type = CU_AD_FORMAT_FLOAT;
  uint32_t channels = 1;

  /// 0 for a type that does not exist.
  uint32_t channelBytes() const;
  uint32_t bytes() const { return channels * channelBytes(); }
  bool isValid() const {
    return channelBytes() != 0 && (channels == 1 || channels == 2 || channels == 4);
  }
  bool isInteger() const { return type != CU_AD_FORMAT_FLOAT && type != CU_AD_FORMAT_HALF; }
};

/// Texels in rows and slices. Layers and the faces of a cube are slices.
struct Image {
  Placement placement;
  uint32_t width = 1, height = 1, depth = 1;
};

struct Array {
  Context* context = nullptr;
  CUDA_ARRAY3D_DESCRIPTOR shape = {};
  uint64_t address = 0;
  Image image;
  bool isLevel = false;  ///< Of a mipmap, which owns it.

  TexelFormat format() const { return {shape.Format, shape.NumChannels}; }
};

struct Mipmap {
  Context* context = nullptr;
  std::vector<CUarray> levels;
};

/// Or a surface. It does not change once it is made.
struct Texture {
  Context* context = nullptr;
  bool isSurface = false;
  CUDA_RESOURCE_DESC resource = {};
  CUDA_TEXTURE_DESC sampling = {};
  TexelFormat format;
  std::vector<Image> levels;

  bool hasFlag(unsigned flag) const { return (sampling.flags & flag) != 0; }
  /// Whether a fetch gives floats.
  bool readsFloats() const {
    return !format.isInteger() || (format.channelBytes() < 4 && !hasFlag(CU_TRSF_READ_AS_INTEGER));
  }
};

/// Handles are small numbers, so that kernels can look them up without the lock.
class TextureTable {
 public:
  /// Throws std::bad_alloc.
  uint64_t add(Texture texture);
  void remove(uint64_t handle);
  void removeAllOf(const Context& context);

  const Texture* find(uint64_t handle) const {
    return handle < end_.load(std::memory_order_acquire)
               ? slots_[handle].load(std::memory_order_acquire)
               : nullptr;
  }

  const abi::TextureView* views() const { return views_; }
  /// Of all textures so far, so that kernels need not be compiled anew when one goes.
  uint32_t kinds() const { return kinds_; }

 private:
  static constexpr uint64_t kCapacity = abi::kTextureHandles;

  Reservation pages_;
  std::atomic<const Texture*>* slots_ = nullptr;  ///< Own their textures.
  abi::TextureView* views_ = nullptr;
  uint32_t kinds_ = 0;
  std::atomic<uint64_t> end_ = 0;
  std::vector<uint64_t> vacant_;
};

}  // namespace lockstep::device
