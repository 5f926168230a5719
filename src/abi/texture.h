// What a kernel needs to read the commonest textures by itself, with vector instructions. For any
// other texture, and at the edges, it calls the device.
#pragma once

#include <cstdint>

namespace lockstep::abi {

enum class TexelType : uint32_t {
  Word,      ///< 32 bits, as they are.
  Byte,      ///< Unsigned, as an integer.
  UnitByte,  ///< Unsigned, as a float from 0 to 1.
};

struct TextureKind {
  TexelType type;
  uint32_t channels;  ///< 1, 2 or 4.
  bool isFiltered;

  static constexpr uint32_t kCount = 18;
  /// Its bit in a set of kinds. Filtering is the lowest bit.
  constexpr uint32_t number() const {
    return (static_cast<uint32_t>(type) * 3 + channels / 2) * 2 + (isFiltered ? 1 : 0);
  }
  static constexpr TextureKind numbered(uint32_t number) {
    return {static_cast<TexelType>(number / 6), 1U << (number / 2 % 3), number % 2 != 0};
  }
};

/// BlockContext::textures has one for each handle. All zeros stand for no such kind.
struct TextureView {
  uint64_t start;  ///< A host address.
  uint32_t kind, width, height, rowBytes;
  uint32_t scale[2];  ///< From coordinates to texels.
};
constexpr uint64_t kTextureHandles = 1 << 20;

}  // namespace lockstep::abi
