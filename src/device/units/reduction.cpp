#include "device/units/reduction.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

namespace lockstep::device {
namespace {

using Operation = abi::CopyKind::Operation;
using Element = abi::TensorMap::Element;

template <class Bits>
void updateEach(std::byte* to, const std::byte* from, uint32_t bytes, const auto& combine) {
  for (uint32_t i = 0; i < bytes / sizeof(Bits); ++i) {
    const std::atomic_ref target(reinterpret_cast<Bits*>(to)[i]);
    const Bits value = reinterpret_cast<const Bits*>(from)[i];
    Bits old = target.load(std::memory_order_relaxed);
    while (!target.compare_exchange_weak(old, combine(old, value), std::memory_order_relaxed))
      continue;
  }
}

template <class Integer>
void reduceIntegers(Operation operation, std::byte* to, const std::byte* from, uint32_t bytes) {
  using Bits = std::make_unsigned_t<Integer>;
  updateEach<Bits>(to, from, bytes, [&](Bits a, Bits b) -> Bits {
    switch (operation) {
      case Operation::Min: return std::min<Integer>(a, b);
      case Operation::Max: return std::max<Integer>(a, b);
      case Operation::Increment: return a >= b ? 0 : a + 1;
      case Operation::Decrement: return a == 0 || a > b ? b : a - 1;
      case Operation::And: return a & b;
      case Operation::Or: return a | b;
      case Operation::Xor: return a ^ b;
      default: return a + b;
    }
  });
}

template <class Bits, class Real>
void reduceFloats(Operation operation, std::byte* to, const std::byte* from, uint32_t bytes,
                  double leastNormal = 0) {
  const auto flushed = [&](double x) {
    return std::abs(x) < leastNormal ? std::copysign(0, x) : x;
  };
  updateEach<Bits>(to, from, bytes, [&](Bits old, Bits brought) {
    const double a = flushed(std::bit_cast<Real>(old)), b = flushed(std::bit_cast<Real>(brought));
    double result = a + b;
    if (operation != Operation::Add) {
      const bool isLess = a == b ? std::signbit(a) : a < b;
      result = std::isnan(b) || (!std::isnan(a) && isLess == (operation == Operation::Min)) ? a : b;
    }
    if (sizeof(Real) < sizeof(double) && std::isnan(result))
      return static_cast<Bits>(Bits(~0ULL) >> 1);
    return std::bit_cast<Bits>(static_cast<Real>(flushed(result)));
  });
}

/// Not every CPU's library converts to __bf16.
struct BrainFloat {
  explicit BrainFloat(double value) {
    const auto wide = std::bit_cast<uint32_t>(static_cast<float>(value));
    bits = (wide + INT16_MAX + (wide >> 16 & 1)) >> 16;
  }
  operator double() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }  // NOLINT(google-explicit-constructor)

  uint16_t bits;
};

}  // namespace

bool canReduce(Operation operation, Element element) {
  using enum Element;
  const bool isWord = element >= U32 && element <= S64;
  switch (operation) {
    case Operation::Copy: return true;
    case Operation::Add: return element >= U32 && element != S64;
    case Operation::Min:
    case Operation::Max: return isWord || element == F16 || element == BF16;
    case Operation::Increment:
    case Operation::Decrement: return element == U32;
    default: return isWord;
  }
}

void reduce(Operation operation, Element element, std::byte* to, const std::byte* from,
            uint32_t bytes) {
  if (operation == Operation::Copy) return void(std::memcpy(to, from, bytes));
  switch (element) {
    case Element::U32: return reduceIntegers<uint32_t>(operation, to, from, bytes);
    case Element::S32: return reduceIntegers<int32_t>(operation, to, from, bytes);
    case Element::U64: return reduceIntegers<uint64_t>(operation, to, from, bytes);
    case Element::S64: return reduceIntegers<int64_t>(operation, to, from, bytes);
    case Element::F16: return reduceFloats<uint16_t, _Float16>(operation, to, from, bytes);
    case Element::BF16: return reduceFloats<uint16_t, BrainFloat>(operation, to, from, bytes);
    case Element::F64: return reduceFloats<uint64_t, double>(operation, to, from, bytes);
    case Element::FlushedF32:
    case Element::FlushedTF32:
      return reduceFloats<uint32_t, float>(operation, to, from, bytes, 0x1p-126);
    default: return reduceFloats<uint32_t, float>(operation, to, from, bytes);
  }
}

}  // namespace lockstep::device
