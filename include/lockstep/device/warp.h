// Functions of a whole warp: votes, shuffles, matches and reductions.
#pragma once

#include "lockstep/device/support.h"

LOCKSTEP_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
LOCKSTEP_DEVICE unsigned __activemask() { return __nvvm_activemask(); }

#define LOCKSTEP_VOTE(Result, name)                                      \
  LOCKSTEP_DEVICE Result __##name##_sync(unsigned mask, int predicate) { \
    return __nvvm_vote_##name##_sync(mask, predicate);                   \
  }
LOCKSTEP_VOTE(int, all)
LOCKSTEP_VOTE(int, any)
LOCKSTEP_VOTE(int, uni)
LOCKSTEP_VOTE(unsigned, ballot)
#undef LOCKSTEP_VOTE

namespace __lockstep {

enum class Shuffle { Index, Up, Down, Xor };

template <Shuffle Kind>
LOCKSTEP_DEVICE int shuffleWord(unsigned mask, int word, int operand, int width) {
  // PTX wants the lane bits that select a segment, and the segment's last (for Up, first) lane.
  int segments = (32 - width) << 8;
  switch (Kind) {
    case Shuffle::Index: return __nvvm_shfl_sync_idx_i32(mask, word, operand, segments | 31);
    case Shuffle::Up: return __nvvm_shfl_sync_up_i32(mask, word, operand, segments);
    case Shuffle::Down: return __nvvm_shfl_sync_down_i32(mask, word, operand, segments | 31);
    case Shuffle::Xor: return __nvvm_shfl_sync_bfly_i32(mask, word, operand, segments | 31);
  }
}

/// Shuffles a value of any size, a word at a time.
template <Shuffle Kind, class Value>
LOCKSTEP_DEVICE Value shuffle(unsigned mask, Value value, int operand, int width) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(Value));
  // Without a loop, even an unoptimised build keeps the word in a register.
  if (sizeof(Value) <= sizeof(int)) {
    words[0] = shuffleWord<Kind>(mask, words[0], operand, width);
  } else {
#pragma unroll
    for (int& word : words) word = shuffleWord<Kind>(mask, word, operand, width);
  }
  __builtin_memcpy(&value, words, sizeof(Value));
  return value;
}

}  // namespace __lockstep

#define LOCKSTEP_SHUFFLE(name, Kind, Operand, Value)                                               \
  LOCKSTEP_DEVICE Value name##_sync(unsigned mask, Value value, Operand operand, int width = 32) { \
    return __lockstep::shuffle<__lockstep::Shuffle::Kind>(mask, value, operand, width);            \
  }

/// Defines the four shuffles for one type.
#define LOCKSTEP_SHUFFLES(Value)                       \
  LOCKSTEP_SHUFFLE(__shfl, Index, int, Value)          \
  LOCKSTEP_SHUFFLE(__shfl_up, Up, unsigned, Value)     \
  LOCKSTEP_SHUFFLE(__shfl_down, Down, unsigned, Value) \
  LOCKSTEP_SHUFFLE(__shfl_xor, Xor, int, Value)

#define LOCKSTEP_WARP_FUNCTIONS(Value, Bits, bits)                                        \
  LOCKSTEP_SHUFFLES(Value)                                                                \
  LOCKSTEP_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {                 \
    return __nvvm_match_any_sync_i##bits(mask, __builtin_bit_cast(Bits, value));          \
  }                                                                                       \
  LOCKSTEP_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int* same) {      \
    return __nvvm_match_all_sync_i##bits##p(mask, __builtin_bit_cast(Bits, value), same); \
  }
LOCKSTEP_WARP_FUNCTIONS(int, unsigned, 32)
LOCKSTEP_WARP_FUNCTIONS(unsigned, unsigned, 32)
LOCKSTEP_WARP_FUNCTIONS(float, unsigned, 32)
LOCKSTEP_WARP_FUNCTIONS(long, long long, 64)
LOCKSTEP_WARP_FUNCTIONS(unsigned long, long long, 64)
LOCKSTEP_WARP_FUNCTIONS(long long, long long, 64)
LOCKSTEP_WARP_FUNCTIONS(unsigned long long, long long, 64)
LOCKSTEP_WARP_FUNCTIONS(double, long long, 64)
#undef LOCKSTEP_WARP_FUNCTIONS

#define LOCKSTEP_REDUCE(name, Value, type)                                               \
  LOCKSTEP_DEVICE Value __reduce_##name##_sync(unsigned mask, Value value)               \
      LOCKSTEP_NEEDS_ARCH(80) {                                                          \
    asm volatile("redux.sync." #name "." type " %0, %0, %1;" : "+r"(value) : "r"(mask)); \
    return value;                                                                        \
  }
LOCKSTEP_REDUCE(add, int, "s32")
LOCKSTEP_REDUCE(min, int, "s32")
LOCKSTEP_REDUCE(max, int, "s32")
LOCKSTEP_REDUCE(add, unsigned, "u32")
LOCKSTEP_REDUCE(min, unsigned, "u32")
LOCKSTEP_REDUCE(max, unsigned, "u32")
LOCKSTEP_REDUCE(and, unsigned, "b32")
LOCKSTEP_REDUCE(or, unsigned, "b32")
LOCKSTEP_REDUCE(xor, unsigned, "b32")
#undef LOCKSTEP_REDUCE

// The forms from before Volta act on whichever lanes are active. As templates they give way to the
// replacements that programs define for themselves.
#define LOCKSTEP_WITHOUT_MASK(name)                                                            \
  template <class... Arguments>                                                                \
  LOCKSTEP_REMOVED(#name "_sync")                                                              \
  LOCKSTEP_DEVICE auto name(Arguments... arguments)->decltype(name##_sync(0u, arguments...)) { \
    return name##_sync(__activemask(), arguments...);                                          \
  }
LOCKSTEP_WITHOUT_MASK(__shfl)
LOCKSTEP_WITHOUT_MASK(__shfl_up)
LOCKSTEP_WITHOUT_MASK(__shfl_down)
LOCKSTEP_WITHOUT_MASK(__shfl_xor)
LOCKSTEP_WITHOUT_MASK(__all)
LOCKSTEP_WITHOUT_MASK(__any)
LOCKSTEP_WITHOUT_MASK(__ballot)
#undef LOCKSTEP_WITHOUT_MASK
