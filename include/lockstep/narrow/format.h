// Floating-point formats narrower than float, in plain integer arithmetic. The host uses this, and
// so does device code where its architecture has no instruction.
#pragma once

#include "lockstep/device/support.h"

namespace __lockstep {

enum class Rounding { rn, rz, ru, rd };

template <int ExponentBits, int FractionBits>
struct Format {
  static constexpr unsigned kSign = 1u << (ExponentBits + FractionBits);
  static constexpr unsigned kInfinity = kSign - (1u << FractionBits);
  static constexpr unsigned kNan = kSign - 1;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;

  /// The bits of |x|, as if the exponent had no upper limit.
  static LOCKSTEP_HOST_DEVICE unsigned roundMagnitude(float x, bool nearest, bool away) {
    unsigned bits = reinterpret<unsigned>(x) & 0x7fffffff;
    int dropped = 23 - FractionBits;
    if (ExponentBits < 8) {
      int exponent = int(bits >> 23) - 127 + kBias;
      if (exponent > 0) {
        bits -= (127 - kBias) << 23;
      } else {
        bits = (bits & 0x7fffff) | (bits != 0) << 23;
        dropped = dropped + 1 - exponent < 26 ? dropped + 1 - exponent : 26;
      }
    }
    unsigned below = (1u << dropped) - 1;
    return (bits + (nearest ? below / 2 + (bits >> dropped & 1) : away ? below : 0)) >> dropped;
  }

  static LOCKSTEP_HOST_DEVICE unsigned encode(float x, Rounding rounding) {
    bool negative = reinterpret<int>(x) < 0;
    bool nearest = rounding == Rounding::rn;
    bool away = rounding == (negative ? Rounding::rd : Rounding::ru);
    unsigned magnitude = roundMagnitude(x, nearest, away);
    unsigned largest = nearest || away || __builtin_isinf(x) ? kInfinity : kInfinity - 1;
    return x != x ? kNan : (magnitude < largest ? magnitude : largest) | (negative ? kSign : 0);
  }

  /// The value of bits that stand for a number.
  static LOCKSTEP_HOST_DEVICE float decodeFinite(unsigned bits) {
    constexpr unsigned leastNormal = 1u << FractionBits;
    unsigned magnitude = bits & (kSign - 1);
    float value =
        magnitude < leastNormal
            ? magnitude * reinterpret<float>((128 - kBias - FractionBits) << 23)
            : reinterpret<float>((magnitude << (23 - FractionBits)) + ((127 - kBias) << 23));
    return bits & kSign ? -value : value;
  }

  static LOCKSTEP_HOST_DEVICE float decode(unsigned bits) {
    if (ExponentBits == 8) return reinterpret<float>(bits << (23 - FractionBits));
    if ((bits & kNan) > kInfinity) return reinterpret<float>(0x7fffffff);
    if ((bits & kNan) == kInfinity) return bits & kSign ? -__builtin_inff() : __builtin_inff();
    return decodeFinite(bits);
  }
};

// Rounding to float and then to a narrower format would round twice. It gives the right result if
// the first step only ever rounds to an odd number, which is neither a tie nor representable.

LOCKSTEP_HOST_DEVICE float roundToOdd(float x) { return x; }

LOCKSTEP_HOST_DEVICE float roundToOdd(double x) {
  float nearest = float(x);
  unsigned bits = reinterpret<unsigned>(nearest);
  if (nearest == x || x != x) return nearest;
  return reinterpret<float>((bits - (__builtin_fabs(nearest) > __builtin_fabs(x))) | 1);
}

template <class Integer>
LOCKSTEP_HOST_DEVICE float roundToOdd(Integer x) {
  unsigned long long magnitude = x < 0 ? 0ull - x : x;
  if (magnitude >> 24 == 0) return float(x);
  unsigned long long below = (1ull << (40 - __builtin_clzll(magnitude))) - 1;
  float odd = float((magnitude | ((magnitude & below) + below)) & ~below);
  return x < 0 ? -odd : odd;
}

/// Saturates, and treats a NaN, as a GPU does.
template <class Integer>
LOCKSTEP_HOST_DEVICE Integer toInteger(float x, Rounding rounding) {
  constexpr bool isSigned = Integer(-1) < 0;
  constexpr unsigned long long largest = ~0ull >> (64 - 8 * sizeof(Integer) + isSigned);
  constexpr Integer least = Integer(~largest);
  if (x != x) return Integer(1ull << 63);
  x = rounding == Rounding::rn   ? __builtin_rintf(x)
      : rounding == Rounding::ru ? __builtin_ceilf(x)
      : rounding == Rounding::rd ? __builtin_floorf(x)
                                 : x;
  return x >= float(largest) ? Integer(largest) : x <= float(least) ? least : Integer(x);
}

}  // namespace __lockstep

/// Calls X for each type that the narrow types convert from, and each integer they convert to.
#define LOCKSTEP_NARROW_SOURCES(X) X(float) X(double) LOCKSTEP_WIDE_INTEGERS(X)
#define LOCKSTEP_NARROW_TARGETS(X) X(char) X(signed char) X(unsigned char) LOCKSTEP_WIDE_INTEGERS(X)
#define LOCKSTEP_WIDE_INTEGERS(X) \
  X(short)                        \
  X(unsigned short) X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)
