// A batch of transforms of up to three dimensions, as passes along one axis at a time.
#pragma once

#include <array>
#include <optional>

#include "libs/common/arrays.h"
#include "libs/cufft/line.h"

namespace lockstep::libs::fft {

/// The batch, and then three dimensions, of which the last is the closest in memory. A transform of
/// lower rank has ones at the front.
using Extents = std::array<int64_t, 4>;
constexpr size_t kLastAxis = 3;

struct Side {
  cudaDataType type;
  std::optional<Extents> strides;  ///< In elements. None for the basic layout.
};

struct Shape {
  Extents lengths;
  Side in, out;
};

class Transform {
 public:
  explicit Transform(const Shape& shape);

  const Shape& shape() const { return shape_; }
  Stages plan(const Reach& reach, const void* in, const void* out, bool isInverse) const;

 private:
  Shape shape_;
  std::array<std::shared_ptr<const LineTransform>, 4> lines_;
};

}  // namespace lockstep::libs::fft
