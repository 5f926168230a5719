#include "libs/common/scalar.h"

#include <cstring>

namespace lockstep::libs {

Scalar::Scalar(const Array& array, bool isOnDevice) : array_(array), isOnDevice_(isOnDevice) {
  if (!isOnDevice)
    std::memcpy(value_.data(), array.at.address, array.columns * bytesOf(array.at.type));
}

const std::byte* Scalar::find(const Reach& reach) const {
  return isOnDevice_ ? reach.find(array_, Use::Read) : value_.data();
}

}  // namespace lockstep::libs
