// Uniform, normal, log-normal and Poisson numbers. Each takes as many of a generator's integers as
// cuRAND's does, and uses them alike, so that a program sees the same values.
#pragma once

#include "mrg32k3a.h"
#include "philox.h"
#include "sobol.h"
#include "xorwow.h"

namespace __lockstep {

// The steps between fractions of 32 and of 53 bits. Hexadecimal floats would need C++17.
constexpr double kStep32 = 1.0 / (1ull << 32), kStep53 = 1.0 / (1ull << 53);

// Each gives a number in (0, 1].
LOCKSTEP_RANDOM float unitFloat(unsigned _bits) {
  return _bits * float(kStep32) + float(kStep32 / 2);
}
LOCKSTEP_RANDOM float unitFloat(unsigned long long _bits) {
  return unitFloat(static_cast<unsigned>(_bits >> 32));
}
LOCKSTEP_RANDOM double unitDouble(unsigned _bits) { return _bits * kStep32 + kStep32; }
LOCKSTEP_RANDOM double unitDouble(unsigned long long _bits) {
  return (_bits >> 11) * kStep53 + kStep53 / 2;
}

/// With all 53 bits, from two integers.
template <class State>
LOCKSTEP_RANDOM double fineDouble(State* _state) {
  const unsigned long long _low = curand(_state), _high = curand(_state);
  return unitDouble((_low ^ _high << 21) << 11);
}
LOCKSTEP_RANDOM double fineDouble(curandStateMRG32k3a_t* _state) {
  return curand_MRG32k3a(_state) * 2.3283065498378288e-10;
}

}  // namespace __lockstep

template <class State>
LOCKSTEP_RANDOM float curand_uniform(State* _state) {
  return __lockstep::unitFloat(curand(_state));
}
LOCKSTEP_RANDOM float curand_uniform(curandStateMRG32k3a_t* _state) {
  return static_cast<float>(__lockstep::fineDouble(_state));
}

template <class State>
LOCKSTEP_RANDOM double curand_uniform_double(State* _state) {
  return __lockstep::unitDouble(curand(_state));
}
LOCKSTEP_RANDOM double curand_uniform_double(curandStateXORWOW_t* _state) {
  return __lockstep::fineDouble(_state);
}
LOCKSTEP_RANDOM double curand_uniform_double(curandStateMRG32k3a_t* _state) {
  return __lockstep::fineDouble(_state);
}

// Pairs of normal numbers, by the method of Box and Muller.

template <class State>
LOCKSTEP_RANDOM float2 curand_normal2(State* _state) {
  const float _radius = sqrtf(-2 * logf(curand_uniform(_state)));
  const float _angle = curand_uniform(_state) * 6.2831855f;
#ifdef __CUDA_ARCH__
  return make_float2(_radius * __sinf(_angle), _radius * __cosf(_angle));
#else
  return make_float2(_radius * sinf(_angle), _radius * cosf(_angle));
#endif
}

template <class State>
LOCKSTEP_RANDOM double2 curand_normal2_double(State* _state) {
  const double _radius = sqrt(-2 * log(__lockstep::fineDouble(_state)));
  const double _halfTurns = 2 * __lockstep::fineDouble(_state);
#ifdef __CUDA_ARCH__
  return make_double2(_radius * sinpi(_halfTurns), _radius * cospi(_halfTurns));
#else
  const double _angle = _halfTurns * 3.141592653589793;
  return make_double2(_radius * sin(_angle), _radius * cos(_angle));
#endif
}

template <class State>
LOCKSTEP_RANDOM float2 curand_log_normal2(State* _state, float _mean, float _deviation) {
  const float2 _pair = curand_normal2(_state);
  return make_float2(expf(_mean + _deviation * _pair.x), expf(_mean + _deviation * _pair.y));
}

template <class State>
LOCKSTEP_RANDOM double2 curand_log_normal2_double(State* _state, double _mean, double _deviation) {
  const double2 _pair = curand_normal2_double(_state);
  return make_double2(exp(_mean + _deviation * _pair.x), exp(_mean + _deviation * _pair.y));
}

namespace __lockstep {

enum Spare { kNoSpare, kSpareNormal, kSpareLogNormal };

/// Gives the spare number if it is of this kind. Else it draws a pair, and keeps the second.
template <class Normal, class Draw>
LOCKSTEP_RANDOM Normal oneOfPair(int& _held, Normal& _spare, Spare _kind, Draw _draw) {
  if (_held == _kind) return _held = kNoSpare, _spare;
  const auto _pair = _draw();
  _held = _kind;
  _spare = _pair.y;
  return _pair.x;
}

/// A pair would spoil a quasi-random sequence, so this inverts the distribution function. The upper
/// half mirrors the lower, where floating point is finer.
template <class Word>
LOCKSTEP_RANDOM double invertNormal(Word _bits) {
  const bool _isUpper = _bits > Word(1) << (8 * sizeof(Word) - 1);
  const Word _tail = _isUpper ? ~_bits : _bits;
  const double _lower = normcdfinv(sizeof(Word) == 4 ? (_tail + 0.5) * kStep32 : unitDouble(_tail));
  return _isUpper ? -_lower : _lower;
}

}  // namespace __lockstep

// Single normal numbers, in each precision.
#define LOCKSTEP_NORMALS(Real, suffix, exponential)                                               \
  template <class State, class = decltype(State::boxmuller_flag)>                                 \
  LOCKSTEP_RANDOM Real curand_normal##suffix(State* _state) {                                     \
    return __lockstep::oneOfPair(_state->boxmuller_flag##suffix, _state->boxmuller_extra##suffix, \
                                 __lockstep::kSpareNormal,                                        \
                                 [=] { return curand_normal2##suffix(_state); });                 \
  }                                                                                               \
  template <class State, class = decltype(State::boxmuller_flag)>                                 \
  LOCKSTEP_RANDOM Real curand_log_normal##suffix(State* _state, Real _mean, Real _deviation) {    \
    return __lockstep::oneOfPair(_state->boxmuller_flag##suffix, _state->boxmuller_extra##suffix, \
                                 __lockstep::kSpareLogNormal, [=] {                               \
                                   return curand_log_normal2##suffix(_state, _mean, _deviation);  \
                                 });                                                              \
  }                                                                                               \
  template <class Word>                                                                           \
  LOCKSTEP_RANDOM Real curand_normal##suffix(__lockstep::Sobol<Word>* _state) {                   \
    const Word _bits = curand(_state);                                                            \
    return static_cast<Real>(                                                                     \
        sizeof(Real) < sizeof(Word)                                                               \
            ? __lockstep::invertNormal(static_cast<unsigned>(_bits >> (8 * sizeof(Word) - 32)))   \
            : __lockstep::invertNormal(_bits));                                                   \
  }                                                                                               \
  template <class Word>                                                                           \
  LOCKSTEP_RANDOM Real curand_log_normal##suffix(__lockstep::Sobol<Word>* _state, Real _mean,     \
                                                 Real _deviation) {                               \
    return exponential(_mean + _deviation * curand_normal##suffix(_state));                       \
  }
LOCKSTEP_NORMALS(float, , expf)
LOCKSTEP_NORMALS(double, _double, exp)
#undef LOCKSTEP_NORMALS

namespace __lockstep {

/// Hoermann, "The transformed rejection method for generating Poisson random variables", 1993.
template <class State>
LOCKSTEP_RANDOM unsigned poissonByRejection(State* _state, double _mean) {
  const double _b = 0.931 + 2.53 * sqrt(_mean), _a = -0.059 + 0.02483 * _b;
  for (;;) {
    const double _u = curand_uniform(_state) - 0.5, _v = curand_uniform(_state),
                 _edge = 0.5 - fabs(_u);
    if (_edge < 0.013 && _v > _edge) continue;
    const double _count = floor((2 * _a / _edge + _b) * _u + _mean + 0.43);
    if (_edge >= 0.07 && _v <= 0.9277 - 3.6224 / (_b - 2)) return static_cast<unsigned>(_count);
    const double _height = _v * (1.1239 + 1.1328 / (_b - 3.4)) / (_a / (_edge * _edge) + _b);
    if (_count >= 0 && log(_height) <= _count * log(_mean) - _mean - lgamma(_count + 1))
      return static_cast<unsigned>(_count);
  }
}

}  // namespace __lockstep

template <class State, class = decltype(State::boxmuller_flag)>
LOCKSTEP_RANDOM unsigned curand_poisson(State* _state, double _mean) {
  if (_mean > 4000)
    return static_cast<unsigned>(sqrt(_mean) * curand_normal_double(_state) + _mean + 0.5);
  if (_mean >= 64) return __lockstep::poissonByRejection(_state, _mean);
  unsigned _count = 0;
  for (float _left = expf(static_cast<float>(_mean)); (_left *= curand_uniform(_state)) > 1;)
    ++_count;
  return _count;
}

// Philox also gives four numbers at a time.
#define LOCKSTEP_FOUR(Four, name, parameters, drawPair) \
  LOCKSTEP_RANDOM Four name parameters {                \
    const auto _first = drawPair;                       \
    const auto _second = drawPair;                      \
    return {_first.x, _first.y, _second.x, _second.y};  \
  }

LOCKSTEP_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t* _state) {
  using __lockstep::unitFloat;
  const uint4 _bits = curand4(_state);
  return make_float4(unitFloat(_bits.x), unitFloat(_bits.y), unitFloat(_bits.z),
                     unitFloat(_bits.w));
}

LOCKSTEP_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t* _state) {
  const double _first = __lockstep::fineDouble(_state);
  return make_double2(_first, __lockstep::fineDouble(_state));
}

// Templates, so that a program that does not use these does not compile their mathematics.
LOCKSTEP_FOUR(double4, curand_uniform4_double, (curandStatePhilox4_32_10_t * _state),
              curand_uniform2_double(_state))
template <class State>
LOCKSTEP_FOUR(float4, curand_normal4, (State * _state), curand_normal2(_state))
template <class State>
LOCKSTEP_FOUR(double4, curand_normal4_double, (State * _state), curand_normal2_double(_state))
template <class State>
LOCKSTEP_FOUR(float4, curand_log_normal4, (State * _state, float _mean, float _deviation),
              curand_log_normal2(_state, _mean, _deviation))
template <class State>
LOCKSTEP_FOUR(double4, curand_log_normal4_double, (State * _state, double _mean, double _deviation),
              curand_log_normal2_double(_state, _mean, _deviation))
#undef LOCKSTEP_FOUR

template <class State>
LOCKSTEP_RANDOM uint4 curand_poisson4(State* _state, double _mean) {
  return {curand_poisson(_state, _mean), curand_poisson(_state, _mean),
          curand_poisson(_state, _mean), curand_poisson(_state, _mean)};
}
