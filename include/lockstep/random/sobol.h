// Sobol's quasi-random sequence for one dimension, in the Gray-code order of Antonov and Saleev.
#pragma once

#include "support.h"

namespace __lockstep {

template <class Word>
struct Sobol {
  typedef Word Bits;

  Word i, x, c;  ///< The index, its number, and what scrambles that.
  Word direction_vectors[8 * sizeof(Word)];
};

template <class Word>
LOCKSTEP_RANDOM void seekSobol(Sobol<Word>* _state, Word _index) {
  _state->i = _index;
  _state->x = _state->c;
  for (Word _gray = _index ^ _index >> 1; _gray != 0; _gray &= _gray - 1)
    _state->x ^= _state->direction_vectors[__builtin_ctzll(_gray)];
}

template <class Word>
LOCKSTEP_RANDOM void startSobol(Sobol<Word>* _state, const Word* _directions, Word _scramble,
                                Word _offset) {
  LOCKSTEP_ROLLED
  for (unsigned _bit = 0; _bit < 8 * sizeof(Word); ++_bit)
    _state->direction_vectors[_bit] = _directions[_bit];
  _state->c = _scramble;
  seekSobol(_state, _offset);
}

}  // namespace __lockstep

typedef struct curandStateSobol32 : __lockstep::Sobol<unsigned> {
} curandStateSobol32_t;
typedef struct curandStateScrambledSobol32 : __lockstep::Sobol<unsigned> {
} curandStateScrambledSobol32_t;
typedef struct curandStateSobol64 : __lockstep::Sobol<unsigned long long> {
} curandStateSobol64_t;
typedef struct curandStateScrambledSobol64 : __lockstep::Sobol<unsigned long long> {
} curandStateScrambledSobol64_t;

template <class Word>
LOCKSTEP_RANDOM Word curand(__lockstep::Sobol<Word>* _state) {
  const Word _result = _state->x, _next = ++_state->i;
  _state->x ^=
      _state->direction_vectors[_next != 0 ? __builtin_ctzll(_next) : 8 * sizeof(Word) - 1];
  return _result;
}

template <class State>
LOCKSTEP_RANDOM void skipahead(typename State::Bits _count, State* _state) {
  __lockstep::seekSobol(_state, _state->i + _count);
}

template <class State>
LOCKSTEP_RANDOM void curand_init(const typename State::Bits* _directions,
                                 typename State::Bits _offset, State* _state) {
  __lockstep::startSobol(_state, _directions, typename State::Bits(), _offset);
}

template <class State>
LOCKSTEP_RANDOM void curand_init(const typename State::Bits* _directions,
                                 typename State::Bits _scramble, typename State::Bits _offset,
                                 State* _state) {
  __lockstep::startSobol(_state, _directions, _scramble, _offset);
}
