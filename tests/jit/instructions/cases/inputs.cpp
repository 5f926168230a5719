#include "inputs.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace lockstep::test {
namespace {

using ptx::Type;
/// The standard fixes this engine's output, but not that of its distributions.
using Random = std::mt19937_64;

constexpr unsigned kColumns = 8;
constexpr uint32_t kEdgeCount = 24;

uint64_t lowBits(uint64_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

uint64_t powerOfTwo(FloatFormat format, int exponent) {
  const int biased = std::clamp(exponent + format.bias(), 0, 2 * format.bias());
  return static_cast<uint64_t>(biased) << format.fractionBits;
}

uint64_t floatEdge(FloatFormat format, uint32_t index) {
  const uint64_t one = powerOfTwo(format, 0), unit = uint64_t{1} << format.fractionBits;
  const uint64_t edges[kEdgeCount / 2] = {0,
                                          1,
                                          unit - 1,
                                          unit,
                                          powerOfTwo(format, -1),
                                          one - 1,
                                          one,
                                          one + 1,
                                          one + unit / 2,
                                          format.infinity() - 1,
                                          format.infinity(),
                                          format.infinity() + (index % 2 == 0 ? unit / 2 : 1)};
  return edges[index / 2] | index % 2 * format.sign();
}

uint64_t integerEdge(unsigned bits, uint32_t index) {
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t edges[kEdgeCount] = {
      0,   1,   2,   7,     15,      16,  31,      32,     33,     63,       64,    127,
      128, 255, 256, ~0ULL, top - 1, top, top + 1, 0x8000, 0xFFFF, 0x800000, ~1ULL, ~128ULL};
  return edges[index];
}

/// Runs of zeros or ones at the end make ties and near ties.
uint64_t patternedBits(Random& random, unsigned bits) {
  const uint64_t value = random(), tail = lowBits(random() % bits);
  const uint64_t choices[] = {value, value & ~tail, value | tail, (value & ~tail) + 1};
  return choices[random() % 4] & lowBits(bits);
}

/// Most exponents lie near 1 or near the limits of some format.
uint64_t randomFloat(Random& random, FloatFormat format) {
  constexpr int kCentres[] = {0, 0, 0, 3, 7, 15, 23, 31, 63, -8, -15, -24, 127, -63, -126, -149};
  const int near = kCentres[random() % std::size(kCentres)], nudge = random() % 5;
  const int anywhere = static_cast<int>(random() % (2 * format.bias() + 1)) - format.bias();
  const bool isNear = random() % 4 != 0 && (std::abs(near) < 2 * format.bias());
  const uint64_t magnitude = powerOfTwo(format, isNear ? near + nudge - 2 : anywhere) |
                             patternedBits(random, format.fractionBits);
  return magnitude | random() % 2 * format.sign();
}

uint64_t randomInteger(Random& random, unsigned bits) {
  const uint64_t value = patternedBits(random, bits), shortened = value >> random() % bits;
  const uint64_t choices[] = {value, value, shortened, -shortened, random() % 36, random() % 70};
  return choices[random() % std::size(choices)];
}

uint64_t edgeElement(Random& random, Type type, unsigned column, uint32_t thread) {
  const std::optional<FloatFormat> format = formatOf(type);
  const unsigned bits = std::min(ptx::bitsOf(type), 64U);
  if (bits == 1 || (format && bits == 8)) return random();
  if (thread >= kEdgeCount * kEdgeCount) {
    return format ? randomFloat(random, *format) : randomInteger(random, bits);
  }
  const uint32_t index = (column == 0   ? thread
                          : column == 1 ? thread / kEdgeCount
                                        : random()) %
                         kEdgeCount;
  return format ? floatEdge(*format, index) : integerEdge(bits, index);
}

uint64_t smallElement(Random& random, Type type) {
  const std::optional<FloatFormat> format = formatOf(type);
  if (!format) return random();
  const uint64_t two = powerOfTwo(*format, 1);
  const uint64_t choices[] = {powerOfTwo(*format, 0), two,
                              two | 1ULL << (format->fractionBits - 1)};
  const uint64_t magnitude = choices[random() % 3];
  return magnitude | random() % 2 * format->sign();
}

void fillPlane(uint8_t* plane, Type type, Style style, unsigned column) {
  const Type element = ptx::elementOf(type);
  const unsigned bits = std::min(ptx::bitsOf(element), 64U), stride = bits == 64 ? 8 : 4;
  Random random(1000 * ptx::bitsOf(type) + column);
  const unsigned elements = style == Style::Small ? 8 * stride / bits : ptx::isPacked(type) ? 2 : 1;
  for (uint32_t thread = 0; thread < kPlaneBytes / stride; ++thread) {
    uint64_t value = 0;
    for (unsigned i = 0; i < elements; ++i) {
      const uint64_t part = style == Style::Small ? smallElement(random, element)
                                                  : edgeElement(random, element, column,
                                                                (thread + i * 500) % kThreads);
      value |= (part & lowBits(bits)) << (i * bits);
    }
    std::memcpy(plane + thread * stride, &value, stride);
  }
}

}  // namespace

double FloatFormat::valueOf(uint64_t bits) const {
  const uint64_t size = bits & (sign() - 1), unit = uint64_t{1} << fractionBits;
  const int exponent = std::max<int>(size >> fractionBits, 1) - bias() - fractionBits;
  const double finite = std::ldexp(size < unit ? size : size % unit + unit, exponent);
  const double value = size < infinity() ? finite : size == infinity() ? INFINITY : NAN;
  return (bits & sign()) != 0 ? -value : value;
}

std::optional<FloatFormat> formatOf(Type type) {
  switch (ptx::elementOf(type)) {
    case Type::E4M3: return FloatFormat{4, 3};
    case Type::E5M2: return FloatFormat{5, 2};
    case Type::F16: return FloatFormat{5, 10};
    case Type::BF16: return FloatFormat{8, 7};
    case Type::TF32:
    case Type::F32: return FloatFormat{8, 23};
    case Type::F64: return FloatFormat{11, 52};
    default: return std::nullopt;
  }
}

size_t inputOffset(Type type, Style style, unsigned column) {
  const size_t table = 2 * static_cast<size_t>(type) + static_cast<size_t>(style);
  return (table * kColumns + column % kColumns) * kPlaneBytes;
}

const std::vector<uint8_t>& allInputs() {
  static const std::vector<uint8_t> inputs = [] {
    std::vector<uint8_t> bytes(std::size(ptx::kTypes) * 2 * kColumns * kPlaneBytes);
    for (size_t index = 0; index < std::size(ptx::kTypes); ++index) {
      const auto type = static_cast<Type>(index);
      for (const Style style : {Style::Edges, Style::Small}) {
        for (unsigned column = 0; column < kColumns; ++column) {
          fillPlane(&bytes[inputOffset(type, style, column)], type, style, column);
        }
      }
    }
    return bytes;
  }();
  return inputs;
}

uint64_t valueAt(const uint8_t* plane, Type type, uint32_t thread) {
  const size_t stride = ptx::bitsOf(type) == 64 ? 8 : 4;
  uint64_t value = 0;
  std::memcpy(&value, plane + thread * stride, stride);
  return value;
}

}  // namespace lockstep::test
