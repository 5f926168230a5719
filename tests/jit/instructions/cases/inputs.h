// The values that instructions are tried on. They are the same on every machine.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ptx/types.h"

namespace lockstep::test {

constexpr uint32_t kThreads = 1024;
/// One value for each thread: 8 bytes apart if they are that wide, else 4.
constexpr size_t kPlaneBytes = size_t{8} * kThreads;

enum class Style {
  Edges,  ///< Columns 0 and 1 pair every edge value with every other; random values follow.
  Small,  ///< Small whole numbers, packed tight, whose sums are exact in any order.
};

/// Where a column of values starts within allInputs().
size_t inputOffset(ptx::Type type, Style style, unsigned column);

const std::vector<uint8_t>& allInputs();

/// The value of `thread` in a plane.
uint64_t valueAt(const uint8_t* plane, ptx::Type type, uint32_t thread);

struct FloatFormat {
  int exponentBits, fractionBits;

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  uint64_t infinity() const { return sign() - (uint64_t{1} << fractionBits); }
  double valueOf(uint64_t bits) const;
};

/// Of the type's elements.
std::optional<FloatFormat> formatOf(ptx::Type type);

}  // namespace lockstep::test
