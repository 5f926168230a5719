// XORWOW (Marsaglia, "Xorshift RNGs", 2003): five words of xorshift, plus a counter. Subsequences
// lie 2^67 numbers apart. To skip ahead, the state is multiplied by a polynomial of the step for
// each digit of the distance (Haramoto and others, 2008).
#pragma once

#include "support.h"

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  LOCKSTEP_SPARE_NORMALS;
} curandStateXORWOW_t, curandState_t, curandState;

namespace __lockstep {

constexpr unsigned kXorwowIncrement = 362437;

LOCKSTEP_RANDOM void stepXorwow(unsigned (&_v)[5]) {
  const unsigned _mixed = _v[0] ^ _v[0] >> 2;
  for (int _i = 0; _i < 4; ++_i) _v[_i] = _v[_i + 1];
  _v[4] ^= _v[4] << 4 ^ _mixed ^ _mixed << 1;
}

/// `_jumps` has a row for each digit but zero of each place.
LOCKSTEP_RANDOM void jumpXorwow(unsigned (&_v)[5], unsigned long long _distance,
                                const unsigned (*_jumps)[5], int _digitBits) {
  const unsigned _largest = (1u << _digitBits) - 1;
  LOCKSTEP_ROLLED
  for (; _distance != 0; _distance >>= _digitBits, _jumps += _largest) {
    const unsigned _digit = _distance & _largest;
    if (_digit == 0) continue;
    unsigned _sum[5] = {};
    LOCKSTEP_ROLLED
    for (int _word = 0; _word < 5; ++_word) {
      unsigned _terms = _jumps[_digit - 1][_word];
      LOCKSTEP_ROLLED
      for (int _bit = 0; _bit < 32; ++_bit, _terms >>= 1) {
        for (int _i = 0; _i < 5; ++_i) _sum[_i] ^= _v[_i] & (0 - (_terms & 1));
        stepXorwow(_v);
      }
    }
    for (int _i = 0; _i < 5; ++_i) _v[_i] = _sum[_i];
  }
}

LOCKSTEP_RANDOM void skipXorwow(curandStateXORWOW_t* _state, unsigned long long _subsequences,
                                unsigned long long _offset) {
#include "xorwow_jumps.inc"
  // A copy stays in registers, wherever the state is.
  unsigned _v[5];
  for (int _i = 0; _i < 5; ++_i) _v[_i] = _state->v[_i];
  jumpXorwow(_v, _subsequences, kSubsequenceJumps, 4);
  jumpXorwow(_v, _offset >> 8, kOffsetJumps, 2);
  LOCKSTEP_ROLLED
  for (unsigned _left = _offset & 255; _left != 0; --_left) stepXorwow(_v);
  for (int _i = 0; _i < 5; ++_i) _state->v[_i] = _v[_i];
  _state->d += kXorwowIncrement * static_cast<unsigned>(_offset);
}

}  // namespace __lockstep

LOCKSTEP_RANDOM unsigned curand(curandStateXORWOW_t* _state) {
  __lockstep::stepXorwow(_state->v);
  return _state->v[4] + (_state->d += __lockstep::kXorwowIncrement);
}

LOCKSTEP_RANDOM void skipahead(unsigned long long _count, curandStateXORWOW_t* _state) {
  __lockstep::skipXorwow(_state, 0, _count);
}

LOCKSTEP_RANDOM void skipahead_sequence(unsigned long long _count, curandStateXORWOW_t* _state) {
  __lockstep::skipXorwow(_state, _count, 0);
}

LOCKSTEP_RANDOM void curand_init(unsigned long long _seed, unsigned long long _subsequence,
                                 unsigned long long _offset, curandStateXORWOW_t* _state) {
  // Marsaglia's starting values, stirred with the halves of the seed as cuRAND does.
  const unsigned _low = (static_cast<unsigned>(_seed) ^ 0xaad26b49) * 1099087573u;
  const unsigned _high = (static_cast<unsigned>(_seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *_state = {
      6615241 + _low + _high,
      {123456789 + _low, 362436069 ^ _low, 521288629 + _high, 88675123 ^ _high, 5783321 + _low},
      0,
      0,
      0,
      0};
  __lockstep::skipXorwow(_state, _subsequence, _offset);
}
