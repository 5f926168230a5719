// MRG32k3a (L'Ecuyer, "Good parameters and implementations for combined multiple recursive random
// number generators", 1999): the difference of two recurrences of order three. Subsequences lie
// 2^76 numbers apart, and sequences 2^127.
#pragma once

#include "support.h"

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  LOCKSTEP_SPARE_NORMALS;
} curandStateMRG32k3a_t;

namespace __lockstep {

/// next = (kOldest s[0] + kMiddle s[1] + kNewest s[2]) modulo kModulus
template <unsigned long long kModulus, unsigned kOldest, unsigned kMiddle, unsigned kNewest>
struct Recurrence {
  /// A polynomial in the step, reduced by the recurrence itself.
  struct Jump {
    unsigned terms[3];
  };

  static LOCKSTEP_RANDOM unsigned times(unsigned long long _a, unsigned _b, unsigned _plus = 0) {
    return (_a * _b + _plus) % kModulus;
  }

  static LOCKSTEP_RANDOM unsigned step(unsigned (&_s)[3]) {
    const unsigned _next = times(kOldest, _s[0], times(kMiddle, _s[1], times(kNewest, _s[2])));
    _s[0] = _s[1];
    _s[1] = _s[2];
    return _s[2] = _next;
  }

  static LOCKSTEP_RANDOM Jump squared(Jump _jump) {
    unsigned _terms[5] = {};
    for (int _i = 0; _i < 3; ++_i) {
      for (int _j = 0; _j < 3; ++_j)
        _terms[_i + _j] = times(_jump.terms[_i], _jump.terms[_j], _terms[_i + _j]);
    }
    for (int _i = 4; _i >= 3; --_i) {
      _terms[_i - 1] = times(_terms[_i], kNewest, _terms[_i - 1]);
      _terms[_i - 2] = times(_terms[_i], kMiddle, _terms[_i - 2]);
      _terms[_i - 3] = times(_terms[_i], kOldest, _terms[_i - 3]);
    }
    return {{_terms[0], _terms[1], _terms[2]}};
  }

  /// Of 2^`_shift` steps.
  static LOCKSTEP_RANDOM Jump jumpOf(int _shift) {
    Jump _jump = {{0, 1, 0}};
    for (; _shift > 0; --_shift) _jump = squared(_jump);
    return _jump;
  }

  static LOCKSTEP_RANDOM void skip(unsigned (&_s)[3], unsigned long long _count, Jump _jump) {
    LOCKSTEP_ROLLED
    for (; _count != 0; _count >>= 1) {
      unsigned _sum[3] = {};
      LOCKSTEP_ROLLED
      for (int _power = 0; _power < 3 && _count % 2 != 0; ++_power, step(_s)) {
        for (int _i = 0; _i < 3; ++_i) _sum[_i] = times(_jump.terms[_power], _s[_i], _sum[_i]);
      }
      for (int _i = 0; _i < 3 && _count % 2 != 0; ++_i) _s[_i] = _sum[_i];
      if (_count > 1) _jump = squared(_jump);
    }
  }
};

constexpr int kMrgSubsequenceShift = 76;
constexpr unsigned kFirstModulus = 4294967087, kSecondModulus = 4294944443;
using FirstRecurrence = Recurrence<kFirstModulus, kFirstModulus - 810728, 1403580, 0>;
using SecondRecurrence = Recurrence<kSecondModulus, kSecondModulus - 1370589, 0, 527612>;

LOCKSTEP_RANDOM void skipMrg(curandStateMRG32k3a_t* _state, unsigned long long _count, int _shift) {
  if (_count == 0) return;
  FirstRecurrence::skip(_state->s1, _count, FirstRecurrence::jumpOf(_shift));
  SecondRecurrence::skip(_state->s2, _count, SecondRecurrence::jumpOf(_shift));
}

}  // namespace __lockstep

/// From 1 to the first modulus.
LOCKSTEP_RANDOM double curand_MRG32k3a(curandStateMRG32k3a_t* _state) {
  const unsigned _first = __lockstep::FirstRecurrence::step(_state->s1),
                 _second = __lockstep::SecondRecurrence::step(_state->s2);
  return _first - _second + (_first <= _second ? 0 + __lockstep::kFirstModulus : 0);
}

LOCKSTEP_RANDOM unsigned curand(curandStateMRG32k3a_t* _state) {
  return static_cast<unsigned>(curand_MRG32k3a(_state) * 1.000000048662);
}

LOCKSTEP_RANDOM void skipahead(unsigned long long _count, curandStateMRG32k3a_t* _state) {
  __lockstep::skipMrg(_state, _count, 0);
}

LOCKSTEP_RANDOM void skipahead_subsequence(unsigned long long _count,
                                           curandStateMRG32k3a_t* _state) {
  __lockstep::skipMrg(_state, _count, __lockstep::kMrgSubsequenceShift);
}

LOCKSTEP_RANDOM void skipahead_sequence(unsigned long long _count, curandStateMRG32k3a_t* _state) {
  __lockstep::skipMrg(_state, _count, 127);
}

LOCKSTEP_RANDOM void curand_init(unsigned long long _seed, unsigned long long _subsequence,
                                 unsigned long long _offset, curandStateMRG32k3a_t* _state) {
  const unsigned _low = _seed != 0 ? static_cast<unsigned>(_seed) ^ 0x55555555 : 1;
  const unsigned _high = _seed != 0 ? static_cast<unsigned>(_seed >> 32) ^ 0xaaaaaaaa : 1;
  *_state = {};
  for (int _i = 0; _i < 3; ++_i) {
    _state->s1[_i] = __lockstep::FirstRecurrence::times(12345, _i == 1 ? _high : _low);
    _state->s2[_i] = __lockstep::SecondRecurrence::times(12345, _i == 1 ? _low : _high);
  }
  skipahead_subsequence(_subsequence, _state);
  skipahead(_offset, _state);
}
