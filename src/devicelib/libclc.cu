// The functions that come from libclc, LLVM's OpenCL library, where it meets CUDA's error bounds.
//
// OpenCL's overloads have C++ symbols, such as _Z4acosf for acos(float). The device headers give
// those symbols to the inline functions that call this library, so this file must not see them.
#include "lockstep/keywords.h"

// `length` is that of the name, and `codes` are the parameter types as the symbol spells them.
#define LOCKSTEP_IMPORT(Real, length, name, codes, parameters, result)            \
  __device__ Real imported_##name parameters __asm__("_Z" #length #name codes); \
  __device__ Real name parameters { return result; }

#define LOCKSTEP_PLAIN(length, name, Real, code) \
  LOCKSTEP_IMPORT(Real, length, name, code, (Real x), imported_##name(x))

// libclc loses the sign of a zero argument in these.
#define LOCKSTEP_SIGNED(length, name, Real, code) \
  LOCKSTEP_IMPORT(Real, length, name, code, (Real x), __builtin_elementwise_copysign(imported_##name(x), x))

#define LOCKSTEP_IMPORTS(Real, code)   \
  LOCKSTEP_PLAIN(4, acos, Real, code)  \
  LOCKSTEP_PLAIN(5, acosh, Real, code) \
  LOCKSTEP_SIGNED(4, asin, Real, code) \
  LOCKSTEP_PLAIN(5, asinh, Real, code) \
  LOCKSTEP_SIGNED(4, atan, Real, code) \
  LOCKSTEP_PLAIN(5, atanh, Real, code) \
  LOCKSTEP_PLAIN(4, cbrt, Real, code)  \
  LOCKSTEP_PLAIN(4, cosh, Real, code)  \
  LOCKSTEP_SIGNED(5, expm1, Real, code) \
  LOCKSTEP_PLAIN(5, log1p, Real, code) \
  LOCKSTEP_PLAIN(4, sinh, Real, code)  \
  LOCKSTEP_IMPORT(Real, 5, atan2, code code, (Real y, Real x), imported_atan2(y, x))

namespace __lockstep::math {

LOCKSTEP_IMPORTS(float, "f")
LOCKSTEP_IMPORTS(double, "d")
LOCKSTEP_SIGNED(3, erf, double, "d")
LOCKSTEP_PLAIN(6, lgamma, double, "d")
LOCKSTEP_IMPORT(double, 3, tan, "d", (double x), x == 0 ? x : imported_tan(x))

}  // namespace __lockstep::math
