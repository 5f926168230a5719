// Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011). The seed
// is the key, the subsequence is the counter's upper half, and each count gives four numbers.
#pragma once

#include "support.h"

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  ///< How many of `output` are used.
  LOCKSTEP_SPARE_NORMALS;
} curandStatePhilox4_32_10_t;

LOCKSTEP_RANDOM uint4 curand_Philox4x32_10(uint4 _words, uint2 _key) {
  for (int _round = 0; _round < 10; ++_round) {
    const unsigned long long _first = 0xd2511f53ull * _words.x, _second = 0xcd9e8d57ull * _words.z;
    _words = make_uint4(
        static_cast<unsigned>(_second >> 32) ^ _words.y ^ _key.x, static_cast<unsigned>(_second),
        static_cast<unsigned>(_first >> 32) ^ _words.w ^ _key.y, static_cast<unsigned>(_first));
    _key = make_uint2(_key.x + 0x9e3779b9, _key.y + 0xbb67ae85);
  }
  return _words;
}

namespace __lockstep {

LOCKSTEP_RANDOM void advancePhilox(curandStatePhilox4_32_10_t* _state, unsigned long long _high,
                                   unsigned long long _low) {
  const uint4 _old = _state->ctr;
  const unsigned long long _lower = (static_cast<unsigned long long>(_old.y) << 32 | _old.x) + _low;
  const unsigned long long _upper =
      (static_cast<unsigned long long>(_old.w) << 32 | _old.z) + _high + (_lower < _low);
  _state->ctr = make_uint4(static_cast<unsigned>(_lower), static_cast<unsigned>(_lower >> 32),
                           static_cast<unsigned>(_upper), static_cast<unsigned>(_upper >> 32));
  _state->output = curand_Philox4x32_10(_state->ctr, _state->key);
}

}  // namespace __lockstep

LOCKSTEP_RANDOM unsigned curand(curandStatePhilox4_32_10_t* _state) {
  const uint4 _four = _state->output;
  const unsigned _used = _state->STATE;
  _state->STATE = (_used + 1) % 4;
  if (_used == 3) __lockstep::advancePhilox(_state, 0, 1);
  return _used == 0 ? _four.x : _used == 1 ? _four.y : _used == 2 ? _four.z : _four.w;
}

LOCKSTEP_RANDOM uint4 curand4(curandStatePhilox4_32_10_t* _state) {
  const uint4 _old = _state->output;
  __lockstep::advancePhilox(_state, 0, 1);
  const uint4 _new = _state->output;
  switch (_state->STATE) {
    case 0: return _old;
    case 1: return make_uint4(_old.y, _old.z, _old.w, _new.x);
    case 2: return make_uint4(_old.z, _old.w, _new.x, _new.y);
    default: return make_uint4(_old.w, _new.x, _new.y, _new.z);
  }
}

LOCKSTEP_RANDOM void skipahead(unsigned long long _count, curandStatePhilox4_32_10_t* _state) {
  const unsigned _used = _state->STATE + _count % 4;
  _state->STATE = _used % 4;
  __lockstep::advancePhilox(_state, 0, _count / 4 + _used / 4);
}

LOCKSTEP_RANDOM void skipahead_sequence(unsigned long long _count,
                                        curandStatePhilox4_32_10_t* _state) {
  __lockstep::advancePhilox(_state, _count, 0);
}

LOCKSTEP_RANDOM void curand_init(unsigned long long _seed, unsigned long long _subsequence,
                                 unsigned long long _offset, curandStatePhilox4_32_10_t* _state) {
  *_state = {{},
             {},
             make_uint2(static_cast<unsigned>(_seed), static_cast<unsigned>(_seed >> 32)),
             static_cast<unsigned>(_offset % 4),
             0,
             0,
             0,
             0};
  __lockstep::advancePhilox(_state, _subsequence, _offset / 4);
}
