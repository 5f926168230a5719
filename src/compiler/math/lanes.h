// A word as two 16-bit or four 8-bit lanes. Each operation works on all of them at once.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

namespace __lockstep::math {

template <class Lane>
struct Lanes {
  static constexpr int kBits = 8 * sizeof(Lane);
  static constexpr unsigned kOnes = kBits == 8 ? 0x01010101 : 0x00010001;
  static constexpr unsigned kTops = kOnes << (kBits - 1);
  static constexpr bool kIsSigned = std::is_signed_v<Lane>;

  /// The outcome of a test, in the top bit of each lane.
  struct Flags {
    unsigned tops;

    LOCKSTEP_DEVICE Flags operator!() const { return {~tops}; }
    LOCKSTEP_DEVICE unsigned ones() const { return tops >> (kBits - 1) & kOnes; }
    LOCKSTEP_DEVICE unsigned mask() const {
      return __nvvm_prmt(tops, 0, kBits == 8 ? 0xba98 : 0xbb99);
    }
    LOCKSTEP_DEVICE unsigned choose(unsigned a, unsigned b) const {
      return (a & mask()) | (b & ~mask());
    }
  };

  /// For the few operations that a GPU has for two halves.
  using Vector = Lane __attribute__((ext_vector_type(4 / sizeof(Lane))));

  unsigned word;

  LOCKSTEP_DEVICE Lanes(unsigned bits) : word(bits) {}
  LOCKSTEP_DEVICE explicit Lanes(Vector lanes) : word(__builtin_bit_cast(unsigned, lanes)) {}
  LOCKSTEP_DEVICE explicit operator unsigned() const { return word; }
  LOCKSTEP_DEVICE Vector vector() const { return __builtin_bit_cast(Vector, word); }

  // With the top bits set aside, nothing carries into the next lane.
  friend LOCKSTEP_DEVICE Lanes operator+(Lanes a, Lanes b) {
    if constexpr (kBits == 16) {
      using Halves = Lanes<unsigned short>;
      return Halves(Halves(a.word).vector() + Halves(b.word).vector()).word;
    }
    return ((a.word & ~kTops) + (b.word & ~kTops)) ^ ((a.word ^ b.word) & kTops);
  }
  friend LOCKSTEP_DEVICE Lanes operator-(Lanes a, Lanes b) {
    return ((a.word | kTops) - (b.word & ~kTops)) ^ (~(a.word ^ b.word) & kTops);
  }

  friend LOCKSTEP_DEVICE Flags operator>=(Lanes a, Lanes b) {
    const unsigned byTops = kIsSigned ? ~a.word & b.word : a.word & ~b.word;
    return {byTops | (~(a.word ^ b.word) & ((a.word | kTops) - (b.word & ~kTops)))};
  }
  friend LOCKSTEP_DEVICE Flags operator<=(Lanes a, Lanes b) { return b >= a; }
  friend LOCKSTEP_DEVICE Flags differ(Lanes a, Lanes b) {
    const unsigned bits = a.word ^ b.word;
    return {((bits & ~kTops) + ~kTops) | bits};
  }

  friend LOCKSTEP_DEVICE Lanes max(Lanes a, Lanes b) {
    if constexpr (kBits == 16) return Lanes(__builtin_elementwise_max(a.vector(), b.vector()));
    return (a >= b).choose(a.word, b.word);
  }
  friend LOCKSTEP_DEVICE Lanes min(Lanes a, Lanes b) {
    if constexpr (kBits == 16) return Lanes(__builtin_elementwise_min(a.vector(), b.vector()));
    return (a >= b).choose(b.word, a.word);
  }

  friend LOCKSTEP_DEVICE Lanes saturatedSum(Lanes a, Lanes b) {
    const Lanes sum = a + b;
    if constexpr (!kIsSigned) return sum.word | (!(sum >= a)).mask();
    return Flags{~(a.word ^ b.word) & (a.word ^ sum.word)}.choose(a.limit(), sum.word);
  }
  friend LOCKSTEP_DEVICE Lanes saturatedDifference(Lanes a, Lanes b) {
    const Lanes difference = a - b;
    if constexpr (!kIsSigned) return difference.word & (a >= b).mask();
    return Flags{(a.word ^ b.word) & (a.word ^ difference.word)}.choose(a.limit(), difference.word);
  }

  friend LOCKSTEP_DEVICE Lanes meanRoundedDown(Lanes a, Lanes b) {
    constexpr unsigned bias = kIsSigned ? kTops : 0;
    return (((a.word ^ bias) & (b.word ^ bias)) + ((a.word ^ b.word) >> 1 & ~kTops)) ^ bias;
  }
  /// A half is rounded away from zero.
  friend LOCKSTEP_DEVICE Lanes mean(Lanes a, Lanes b) {
    const Lanes low = meanRoundedDown(a, b);
    return low.word + ((a.word ^ b.word) & (kIsSigned ? (!Flags{low.word}).ones() : kOnes));
  }

  /// Of the lanes, as unsigned numbers.
  LOCKSTEP_DEVICE unsigned total() const {
    return kBits == 8 ? __dp4a(word, kOnes, 0u) : (word & 0xffff) + (word >> 16);
  }

  /// The signed number that is furthest from zero on each lane's side.
  LOCKSTEP_DEVICE unsigned limit() const { return Flags{word}.mask() ^ ~kTops; }
};

}  // namespace __lockstep::math
