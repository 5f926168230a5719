#include "device/units/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "abi/services.h"

namespace lockstep::device {
namespace {

using Colour = std::array<float, 4>;
using Point = std::array<float, 3>;
using Index = std::array<int64_t, 3>;

constexpr int kWeightBits = 8;
constexpr int kWeightOne = 1 << kWeightBits;
constexpr int64_t kOutside = -1;
constexpr uint32_t kCubeFaces = 6;

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// NaN counts as 0.
int64_t floorOf(double value) {
  constexpr double kFar = 0x1p50;
  if (std::isnan(value)) return 0;
  value = std::clamp(value, -kFar, kFar);
  const auto whole = static_cast<int64_t>(value);
  return whole - (static_cast<double>(whole) > value);
}

float fromSrgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

template <class T>
void decode(const Texture& texture, const std::byte* texel, Channels& channels) {
  for (uint32_t channel = 0; channel < texture.format.channels; ++channel) {
    const T value = read<T>(texel + channel * sizeof(T));
    if constexpr (std::is_same_v<T, _Float16>) {
      channels[channel] = std::bit_cast<uint32_t>(static_cast<float>(value));
    } else if (sizeof(T) == 4 || texture.hasFlag(CU_TRSF_READ_AS_INTEGER)) {
      channels[channel] = static_cast<uint32_t>(+value);
    } else {
      const float unit = std::max(
          static_cast<float>(value) / static_cast<float>(std::numeric_limits<T>::max()), -1.0F);
      const bool srgb = std::is_same_v<T, uint8_t> && channel < 3 && texture.hasFlag(CU_TRSF_SRGB);
      channels[channel] = std::bit_cast<uint32_t>(srgb ? fromSrgb(unit) : unit);
    }
  }
}

/// By corner, with x as the lowest bit. The hardware divides the whole weight along z, then x and
/// then y, and rounds each share.
std::array<int, 8> cornerWeights(std::array<int, 3> fraction) {
  const auto share = [](int whole, int part) {
    return (whole * part + kWeightOne / 2) >> kWeightBits;
  };
  const auto [x, y, z] = fraction;
  std::array<int, 8> weights;
  for (const auto& [first, slice] : {std::pair(0, kWeightOne - z), std::pair(4, z)}) {
    const int right = share(slice, x), left = slice - right;
    weights[first] = share(left, kWeightOne - y);
    weights[first + 2] = left - weights[first];
    weights[first + 3] = share(right, y);
    weights[first + 1] = right - weights[first + 3];
  }
  return weights;
}

/// Integers are filtered as 16-bit fractions.
float roundFiltered(const Texture& texture, double value) {
  const CUarray_format type = texture.format.type;
  if (!texture.format.isInteger() || texture.hasFlag(CU_TRSF_SRGB))
    return static_cast<float>(value);
  const bool isSigned = type == CU_AD_FORMAT_SIGNED_INT8 || type == CU_AD_FORMAT_SIGNED_INT16;
  const float one = isSigned ? INT16_MAX : UINT16_MAX;
  return static_cast<float>(floorOf(value * one + 0.5)) / one;
}

/// One fetch from one image.
class Fetch {
 public:
  Fetch(const Texture& texture, const Image& image, uint32_t axes, uint32_t slice, bool isCube)
      : texture_(texture),
        image_(image),
        size_{image.width, image.height, image.depth},
        axes_(axes),
        slice_(std::min(slice, image.depth - 1)),
        isCube_(isCube) {}

  Channels at(Index index) const {
    Index inside = {0, 0, slice_};
    for (uint32_t axis = 0; axis < axes_; ++axis) inside[axis] = address(axis, index[axis]);
    return texel(inside);
  }

  Channels nearest(Point point) const {
    Index index = {};
    for (uint32_t axis = 0; axis < axes_; ++axis) index[axis] = floorOf(inTexels(axis, point));
    return at(index);
  }

  Channels linear(Point point) const {
    const Footprint footprint = footprintOf(point);
    const std::array<int, 8> weights = cornerWeights(footprint.fraction);
    std::array<double, 4> sum = {};
    for (uint32_t corner = 0; corner < 1U << axes_; ++corner) {
      if (weights[corner] == 0) continue;
      Index index = {0, 0, slice_};
      for (uint32_t axis = 0; axis < axes_; ++axis)
        index[axis] = footprint.sides[axis][corner >> axis & 1];
      const auto colour = std::bit_cast<Colour>(texel(index));
      for (size_t channel = 0; channel < sum.size(); ++channel)
        sum[channel] += weights[corner] * double{colour[channel]};
    }
    Colour colour = {};
    for (size_t channel = 0; channel < texture_.format.channels; ++channel) {
      colour[channel] = roundFiltered(texture_, sum[channel] / kWeightOne);
    }
    return std::bit_cast<Channels>(colour);
  }

  Channels gather(Point point, uint32_t channel) const {
    const auto sides = footprintOf(point).sides;
    const auto corner = [&](int x, int y) {
      return texel({sides[0][x], sides[1][y], slice_})[channel];
    };
    return {corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)};
  }

 private:
  struct Footprint {
    std::array<std::array<int64_t, 2>, 3> sides = {};
    std::array<int, 3> fraction = {};
  };

  bool isNormalised() const { return isCube_ || texture_.hasFlag(CU_TRSF_NORMALIZED_COORDINATES); }

  double inTexels(uint32_t axis, Point point) const {
    return isNormalised() ? double{point[axis]} * static_cast<double>(size_[axis]) : point[axis];
  }

  Footprint footprintOf(Point point) const {
    Footprint footprint;
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const int64_t fixed = floorOf((inTexels(axis, point) - 0.5) * kWeightOne + 0.5);
      const int64_t lower = fixed >> kWeightBits;
      footprint.sides[axis] = {address(axis, lower), address(axis, lower + 1)};
      const bool isClamped = footprint.sides[axis][0] == footprint.sides[axis][1];
      footprint.fraction[axis] = isClamped ? 0 : static_cast<int>(fixed & (kWeightOne - 1));
    }
    return footprint;
  }

  int64_t address(uint32_t axis, int64_t index) const {
    const int64_t size = size_[axis];
    if (index >= 0 && index < size) return index;
    const CUaddress_mode mode = texture_.sampling.addressMode[axis];
    if (mode == CU_TR_ADDRESS_MODE_BORDER || texture_.resource.resType == CU_RESOURCE_TYPE_LINEAR)
      return kOutside;
    if (mode == CU_TR_ADDRESS_MODE_CLAMP || !isNormalised())
      return std::clamp<int64_t>(index, 0, size - 1);
    const int64_t period = mode == CU_TR_ADDRESS_MODE_WRAP ? size : 2 * size;
    const int64_t phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
  }

  Channels texel(Index index) const {
    Channels channels = {};
    if ((index[0] | index[1] | index[2]) < 0) {
      if (texture_.resource.resType == CU_RESOURCE_TYPE_LINEAR) return channels;
      std::memcpy(channels.data(), texture_.sampling.borderColor,
                  texture_.format.channels * sizeof(float));
      return channels;
    }
    const std::byte* row = image_.placement.start + index[2] * image_.placement.slicePitch +
                           index[1] * image_.placement.rowPitch;
    const auto as = [&]<class T>(T) {
      decode<T>(texture_, row + index[0] * texture_.format.channels * sizeof(T), channels);
    };
    switch (texture_.format.type) {
      case CU_AD_FORMAT_UNSIGNED_INT8: as(uint8_t{}); break;
      case CU_AD_FORMAT_SIGNED_INT8: as(int8_t{}); break;
      case CU_AD_FORMAT_UNSIGNED_INT16: as(uint16_t{}); break;
      case CU_AD_FORMAT_SIGNED_INT16: as(int16_t{}); break;
      case CU_AD_FORMAT_HALF: as(_Float16{}); break;
      default: as(uint32_t{});
    }
    return channels;
  }

  const Texture& texture_;
  const Image& image_;
  const Index size_;
  const uint32_t axes_;
  const int64_t slice_;
  const bool isCube_;
};

/// Replaces a direction by normalised coordinates on the face that it points at.
uint32_t projectOntoCube(Point& point) {
  const auto [x, y, z] = point;
  const float major = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const auto place = [&](float s, float t) {
    point = {(s / major + 1) / 2, (t / major + 1) / 2, 0};
  };
  if (major == std::abs(z)) {
    place(z < 0 ? -x : x, -y);
    return 4 + (z < 0);
  }
  if (major == std::abs(y)) {
    place(x, y < 0 ? -z : z);
    return 2 + (y < 0);
  }
  place(x < 0 ? z : -z, -y);
  return x < 0;
}

Channels blend(Channels first, Channels second, float weight) {
  auto colour = std::bit_cast<Colour>(first);
  for (size_t channel = 0; channel < colour.size(); ++channel) {
    colour[channel] = std::lerp(colour[channel], std::bit_cast<float>(second[channel]), weight);
  }
  return std::bit_cast<Channels>(colour);
}

}  // namespace

Channels sample(const Texture& texture, uint32_t mode, std::array<uint32_t, 3> coordinates,
                uint32_t layer, float level) {
  const auto geometry = static_cast<abi::Geometry>(mode & abi::kGeometryMask);
  const bool isCube = geometry == abi::Geometry::Cube;
  // A line is a plane of one row, sampled at y = 0. So a border in y gets half of a filter's
  // weight.
  const uint32_t axes = geometry == abi::Geometry::Volume ? 3 : 2;
  auto point = std::bit_cast<Point>(coordinates);
  if (isCube)
    layer = std::min(layer, texture.levels[0].depth / kCubeFaces - 1) * kCubeFaces +
            projectOntoCube(point);

  const CUDA_TEXTURE_DESC& sampling = texture.sampling;
  const auto fromLevel = [&](size_t index) {
    const Fetch fetch(texture, texture.levels[index], axes, layer, isCube);
    if ((mode & abi::kGather) != 0)
      return fetch.gather(point, mode >> abi::kGatherChannelShift & 3);
    if ((mode & abi::kIntegerCoordinates) != 0) {
      const auto [x, y, z] = std::bit_cast<std::array<int32_t, 3>>(coordinates);
      return fetch.at({x, y, z});
    }
    return sampling.filterMode == CU_TR_FILTER_MODE_LINEAR && texture.readsFloats()
               ? fetch.linear(point)
               : fetch.nearest(point);
  };
  if (texture.levels.size() == 1) return fromLevel(0);

  level = std::max(std::min(level + sampling.mipmapLevelBias, sampling.maxMipmapLevelClamp),
                   sampling.minMipmapLevelClamp);
  const auto fixed =
      std::clamp<int64_t>(floorOf(level * kWeightOne), 0, (texture.levels.size() - 1) * kWeightOne);
  const int64_t fraction = fixed % kWeightOne;
  if (fraction == 0 || sampling.mipmapFilterMode == CU_TR_FILTER_MODE_POINT ||
      !texture.readsFloats()) {
    return fromLevel((fixed + kWeightOne / 2) / kWeightOne);
  }
  return blend(fromLevel(fixed / kWeightOne), fromLevel(fixed / kWeightOne + 1),
               static_cast<float>(fraction) / kWeightOne);
}

float levelOfDetail(const Texture& texture, Point alongX, Point alongY) {
  const Image& image = texture.levels[0];
  const auto texels = [&](Point step) {
    return std::hypot(step[0] * static_cast<float>(image.width),
                      step[1] * static_cast<float>(image.height),
                      step[2] * static_cast<float>(image.depth));
  };
  return std::log2(std::max(texels(alongX), texels(alongY)));
}

}  // namespace lockstep::device
