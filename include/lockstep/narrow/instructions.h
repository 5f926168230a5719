// The conversions and the arithmetic of the two 16-bit formats, on their bits. Each is one PTX
// instruction where the architecture has it, and otherwise goes through float.
#pragma once

#include "lockstep/narrow/format.h"

#ifdef __CUDA_ARCH__
#define LOCKSTEP_ARCH __CUDA_ARCH__
#else
#define LOCKSTEP_ARCH 0
#endif

namespace __lockstep {

enum class Operation { add, sub, mul };

/// A GPU's maximum, which ignores a NaN and puts +0 above -0.
LOCKSTEP_HOST_DEVICE float greater(float x, float y) {
#if LOCKSTEP_ARCH
  return __builtin_fmaxf(x, y);
#else
  return x == y && __builtin_signbit(y) ? x : x > y || y != y ? x : y;
#endif
}

/// `Self` has the conversions to use. A float's result rounds correctly to either format again,
/// because it has more than twice their precision.
template <class Self, class Layout>
struct ThroughFloat : Layout {
  using Bits = unsigned short;

  static LOCKSTEP_HOST_DEVICE float widen(Bits x) { return Layout::decode(x); }
  static LOCKSTEP_HOST_DEVICE Bits narrow(float x, Rounding rounding = Rounding::rn) {
    return Bits(Layout::encode(x, rounding));
  }
  static LOCKSTEP_HOST_DEVICE unsigned narrowPair(float low, float high) {
    return Self::narrow(low) | unsigned(Self::narrow(high)) << 16;
  }

  /// A fusable operation may become part of an fma.
  static LOCKSTEP_HOST_DEVICE Bits compute(Operation operation, bool /*fusable*/, Bits a, Bits b) {
    float x = Self::widen(a), y = Self::widen(b);
    return Self::narrow(operation == Operation::add   ? x + y
                        : operation == Operation::sub ? x - y
                                                      : x * y);
  }
  static LOCKSTEP_HOST_DEVICE unsigned compute(Operation operation, bool fusable, unsigned a,
                                               unsigned b) {
    return Self::compute(operation, fusable, Bits(a), Bits(b)) |
           unsigned(Self::compute(operation, fusable, Bits(a >> 16), Bits(b >> 16))) << 16;
  }

#ifdef __CUDA__
  static LOCKSTEP_DEVICE Bits fma(Bits a, Bits b, Bits c) {
    float x = Self::widen(a), y = Self::widen(b), z = Self::widen(c);
    float up = __fmaf_ieee_ru(x, y, z), down = __fmaf_ieee_rd(x, y, z);
    return Self::narrow(__float_as_uint(down) & 1 ? down : up);  // whichever is odd, if they differ
  }
  static LOCKSTEP_DEVICE unsigned fma(unsigned a, unsigned b, unsigned c) {
    return fma(Bits(a), Bits(b), Bits(c)) |
           unsigned(fma(Bits(a >> 16), Bits(b >> 16), Bits(c >> 16))) << 16;
  }

  static LOCKSTEP_DEVICE Bits fetchAdd(Bits* address, Bits value) {
    return addByRetry(address, value);
  }
  static LOCKSTEP_DEVICE unsigned fetchAdd(unsigned* address, unsigned value) {
    return addByRetry(address, value);
  }

  template <class Word>
  static LOCKSTEP_DEVICE Word addByRetry(Word* address, Word value) {
    for (Word expected = 0;;) {
      Word found =
          atomicCAS(address, expected, Self::compute(Operation::add, false, expected, value));
      if (found == expected) return found;
      expected = found;
    }
  }
#endif
};

#define LOCKSTEP_NARROW_CASE(mode, ptx, type) \
  if (rounding == Rounding::mode) asm("cvt." ptx "." type ".f32 %0, %1;" : "=h"(bits) : "f"(x));

#define LOCKSTEP_COMPUTE_CASE(name, reg, type)                \
  if (operation == Operation::name && fusable)                \
    asm(#name "." type " %0, %0, %1;" : "+" reg(a) : reg(b)); \
  if (operation == Operation::name && !fusable)               \
    asm(#name ".rn." type " %0, %0, %1;" : "+" reg(a) : reg(b));

#define LOCKSTEP_NATIVE_FMA(Word, reg, type)                              \
  static LOCKSTEP_DEVICE Word fma(Word a, Word b, Word c) {               \
    asm("fma.rn." type " %0, %1, %2, %0;" : "+" reg(c) : reg(a), reg(b)); \
    return c;                                                             \
  }

#define LOCKSTEP_NATIVE_PAIR(type)                                               \
  static LOCKSTEP_HOST_DEVICE unsigned narrowPair(float low, float high) {       \
    unsigned bits;                                                               \
    asm("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low)); \
    return bits;                                                                 \
  }

#define LOCKSTEP_NATIVE_WORD(Word, reg, type)                                                   \
  LOCKSTEP_NATIVE_FMA(Word, reg, type)                                                          \
  static LOCKSTEP_HOST_DEVICE Word compute(Operation operation, bool fusable, Word a, Word b) { \
    LOCKSTEP_COMPUTE_CASE(add, reg, type)                                                       \
    LOCKSTEP_COMPUTE_CASE(sub, reg, type)                                                       \
    LOCKSTEP_COMPUTE_CASE(mul, reg, type)                                                       \
    return a;                                                                                   \
  }                                                                                             \
  static LOCKSTEP_DEVICE Word fetchAdd(Word* address, Word value) {                             \
    asm volatile("atom.add.noftz." type " %0, [%1], %0;"                                        \
                 : "+" reg(value)                                                               \
                 : "l"(address)                                                                 \
                 : "memory");                                                                   \
    return value;                                                                               \
  }

#define LOCKSTEP_NATIVE(type)                                                          \
  LOCKSTEP_NATIVE_WORD(Bits, "h", type)                                                \
  LOCKSTEP_NATIVE_WORD(unsigned, "r", type "x2")                                       \
  static LOCKSTEP_HOST_DEVICE Bits narrow(float x, Rounding rounding = Rounding::rn) { \
    Bits bits = 0;                                                                     \
    LOCKSTEP_NARROW_CASE(rn, "rn", type)                                               \
    LOCKSTEP_NARROW_CASE(rz, "rz", type)                                               \
    LOCKSTEP_NARROW_CASE(ru, "rp", type)                                               \
    LOCKSTEP_NARROW_CASE(rd, "rm", type)                                               \
    return bits;                                                                       \
  }

struct Half : ThroughFloat<Half, Format<5, 10>> {
#if LOCKSTEP_ARCH
  LOCKSTEP_NATIVE("f16")
  static LOCKSTEP_HOST_DEVICE float widen(Bits x) { return __builtin_bit_cast(_Float16, x); }
#endif
#if LOCKSTEP_ARCH >= 800
  LOCKSTEP_NATIVE_PAIR("f16")
#endif
};

struct Bfloat16 : ThroughFloat<Bfloat16, Format<8, 7>> {
#if LOCKSTEP_ARCH >= 900
  LOCKSTEP_NATIVE("bf16")
#elif LOCKSTEP_ARCH >= 800
  LOCKSTEP_NATIVE_FMA(Bits, "h", "bf16")
  LOCKSTEP_NATIVE_FMA(unsigned, "r", "bf16x2")
  static LOCKSTEP_HOST_DEVICE Bits narrow(float x, Rounding rounding = Rounding::rn) {
    Bits bits = ThroughFloat::narrow(x, rounding);
    LOCKSTEP_NARROW_CASE(rn, "rn", "bf16")
    return bits;
  }
#endif
#if LOCKSTEP_ARCH >= 800
  LOCKSTEP_NATIVE_PAIR("bf16")
#endif
};

#undef LOCKSTEP_NATIVE
#undef LOCKSTEP_NATIVE_WORD
#undef LOCKSTEP_NATIVE_PAIR
#undef LOCKSTEP_NATIVE_FMA
#undef LOCKSTEP_COMPUTE_CASE
#undef LOCKSTEP_NARROW_CASE
#undef LOCKSTEP_ARCH

}  // namespace __lockstep
