// Arithmetic on sizes and masks.
#pragma once

#include <bit>
#include <cstdint>

namespace lockstep {

constexpr uint64_t roundUp(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

/// The numbers of a mask's set bits, lowest first: `for (const uint32_t lane : SetBits(lanes))`.
class SetBits {
 public:
  constexpr explicit SetBits(uint32_t mask) : rest_(mask) {}

  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }

  constexpr uint32_t operator*() const { return std::countr_zero(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  uint32_t rest_;
};

}  // namespace lockstep
