// Texture fetches as the hardware does them. A filter's weights have only eight fractional bits:
// between texels of 0 and 1, the coordinates 0.8 and 0.801 both give 77/256.
#pragma once

#include <array>

#include "device/units/texture.h"

namespace lockstep::device {

/// The bits of floats, or integers.
using Channels = std::array<uint32_t, 4>;

/// The arguments are those of the service textureFetch.
Channels sample(const Texture& texture, uint32_t mode, std::array<uint32_t, 3> coordinates,
                uint32_t layer, float level);

/// The level of detail for a pixel with these derivatives of its coordinates.
float levelOfDetail(const Texture& texture, std::array<float, 3> alongX,
                    std::array<float, 3> alongY);

}  // namespace lockstep::device
