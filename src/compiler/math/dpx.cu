// The DPX intrinsics, from their table.
#include "lanes.h"

namespace {

using __lockstep::math::Lanes;

template <class Lane>
using Operand = std::conditional_t<sizeof(Lane) == 4, Lane, Lanes<Lane>>;

template <class Number>
LOCKSTEP_DEVICE Number wrappedSum(Number a, Number b) {
  if constexpr (std::is_integral_v<Number>)
    return unsigned(a) + unsigned(b);
  else
    return a + b;
}

}  // namespace

#define LOCKSTEP_DPX_2(name, Word, Lane, result) \
  __device__ Word name(Word x, Word y) {         \
    const Operand<Lane> a = x, b = y;            \
    return Word(result);                         \
  }
#define LOCKSTEP_DPX_3(name, Word, Lane, result) \
  __device__ Word name(Word x, Word y, Word z) { \
    const Operand<Lane> a = x, b = y, c = z;     \
    return Word(result);                         \
  }
#define LOCKSTEP_DPX_CHOICE(name, Word, relation) \
  __device__ Word name(Word a, Word b, bool* holds) { return (*holds = a relation b) ? a : b; }
#define LOCKSTEP_DPX_CHOICES(name, Lane, relation)                          \
  __device__ unsigned name(unsigned x, unsigned y, bool* high, bool* low) { \
    const auto holds = Lanes<Lane>(x) relation Lanes<Lane>(y);              \
    *high = holds.ones() >> 16;                                             \
    *low = holds.ones() & 1;                                                \
    return holds.choose(x, y);                                              \
  }
#include "lockstep/device/dpx.def"
