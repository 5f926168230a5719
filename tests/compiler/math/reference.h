// True values of the math functions, from MPFR.
#pragma once

#include <mpfr.h>

#include <type_traits>

class Exact {
 public:
  Exact(long double value = 0) {
    mpfr_init2(number_, 128);
    mpfr_set_ld(number_, value, MPFR_RNDN);
  }
  Exact(const Exact& other) : Exact() { *this = other; }
  ~Exact() { mpfr_clear(number_); }
  Exact& operator=(const Exact& other) {
    mpfr_set(number_, other.number_, MPFR_RNDN);
    return *this;
  }

  template <class Real>
  Real rounded() const {
    return std::is_same_v<Real, float> ? mpfr_get_flt(number_, MPFR_RNDN)
                                       : mpfr_get_d(number_, MPFR_RNDN);
  }

  /// The result of an MPFR function.
  template <class Function, class... Arguments>
  static Exact of(Function function, const Arguments&... arguments) {
    Exact result;
    function(result.number_, unwrap(arguments)..., MPFR_RNDN);
    return result;
  }

 private:
  static mpfr_srcptr unwrap(const Exact& x) { return x.number_; }
  template <class Other>
  static Other unwrap(Other x) {
    return x;
  }

  mpfr_t number_;
};

#define MPFR(name, ...) Exact::of(mpfr_##name, __VA_ARGS__)

inline Exact operator+(const Exact& x, const Exact& y) { return MPFR(add, x, y); }
inline Exact operator-(const Exact& x, const Exact& y) { return MPFR(sub, x, y); }
inline Exact operator*(const Exact& x, const Exact& y) { return MPFR(mul, x, y); }
inline Exact operator/(const Exact& x, const Exact& y) { return MPFR(div, x, y); }

namespace exact {

inline Exact rootPi() { return MPFR(sqrt, Exact::of(mpfr_const_pi)); }
inline Exact rootTwo() { return MPFR(sqrt, Exact(2)); }

inline Exact erfcx(const Exact& x) {
  double near = x.rounded<double>();
  if (near > 1e4) return (1 - (1 - 1.5 / (x * x)) / (2 * x * x)) / (x * rootPi());
  return MPFR(exp, x * x) * MPFR(erfc, x);
}

/// Solves erf x = target, or erfc x = target, from a start that is already close.
inline Exact inverse(bool complement, const Exact& target, double start) {
  Exact x = start;
  for (int step = 0; step < 3 && std::isfinite(start) && start != 0; ++step) {
    Exact excess = complement ? target - MPFR(erfc, x) : MPFR(erf, x) - target;
    x = x - excess * MPFR(exp, x * x) * rootPi() / 2;
  }
  return x;
}
inline Exact erfinv(const Exact& y) { return inverse(false, y, ::erfinv(y.rounded<double>())); }
inline Exact erfcinv(const Exact& y) { return inverse(true, y, ::erfcinv(y.rounded<double>())); }

inline Exact besselI(int order, const Exact& x) {
  double near = x.rounded<double>();
  if (!(std::fabs(near) < 1000)) return (order ? near : std::fabs(near)) * INFINITY;
  Exact term = order ? x / 2 : 1;
  Exact sum = term;
  for (int k = 1; k < 40 + std::fabs(near); ++k) {
    term = term * x * x / (4.0 * k * (k + order));
    sum = sum + term;
  }
  return sum;
}

inline Exact lgamma(const Exact& x) {
  int sign = 0;
  return Exact::of(
      [&](mpfr_ptr to, mpfr_srcptr from, mpfr_rnd_t mode) { mpfr_lgamma(to, &sign, from, mode); },
      x);
}

inline Exact length(const Exact& x, const Exact& y, const Exact& z, const Exact& w = 0) {
  return MPFR(hypot, MPFR(hypot, x, y), MPFR(hypot, z, w));
}

}  // namespace exact
