#pragma once

#include <array>

#include "libs/common/arrays.h"

namespace lockstep::libs {

/// Up to five numbers that the pointer mode places. The host's are read at once.
class Scalar {
 public:
  static constexpr size_t kMostBytes = 5 * sizeof(double);

  Scalar(const Array& array, bool isOnDevice);

  const Array& array() const { return array_; }
  const std::byte* find(const Reach& reach) const;
  Number read(const Reach& reach) const { return load(find(reach), array_.at.type); }
  /// What a call does with an array that it multiplies by this.
  Use useOfScaled(const Reach& reach) const { return read(reach) == 0. ? Use::Write : Use::Update; }

 private:
  Array array_;
  bool isOnDevice_;
  alignas(double) std::array<std::byte, kMostBytes> value_ = {};
};

}  // namespace lockstep::libs
