// The functions that come from libclc, LLVM's OpenCL library, where it meets CUDA's error bounds.
//
// OpenCL's overloads have C++ symbols, such as _Z4acosf for acos(float). The device headers give
// those symbols to the inline functions that call this library, so this file must not see them.
#include "lockstep/keywords.h"

// `length` is that of the name, and `codes` are the parameter types as the symbol spells them.
#define LOCKSTEP_IMPORT(Result, length, name, codes, parameters, arguments)    \
  __device__ Result imported_##name parameters __asm__("_Z" #length #name codes); \
  __device__ Result name parameters { return imported_##name arguments; }

#define LOCKSTEP_UNARY(length, name, Real, code) \
  LOCKSTEP_IMPORT(Real, length, name, code, (Real x), (x))
#define LOCKSTEP_BINARY(length, name, Real, code) \
  LOCKSTEP_IMPORT(Real, length, name, code code, (Real x, Real y), (x, y))

#define LOCKSTEP_IMPORTS(Real, code)                                                      \
  LOCKSTEP_UNARY(4, acos, Real, code)                                                     \
  LOCKSTEP_UNARY(5, acosh, Real, code)                                                    \
  LOCKSTEP_UNARY(4, asin, Real, code)                                                     \
  LOCKSTEP_UNARY(5, asinh, Real, code)                                                    \
  LOCKSTEP_UNARY(4, atan, Real, code)                                                     \
  LOCKSTEP_UNARY(5, atanh, Real, code)                                                    \
  LOCKSTEP_UNARY(4, cbrt, Real, code)                                                     \
  LOCKSTEP_UNARY(4, cosh, Real, code)                                                     \
  LOCKSTEP_UNARY(5, expm1, Real, code)                                                    \
  LOCKSTEP_UNARY(6, lgamma, Real, code)                                                   \
  LOCKSTEP_UNARY(5, log1p, Real, code)                                                    \
  LOCKSTEP_UNARY(4, logb, Real, code)                                                     \
  LOCKSTEP_UNARY(4, sinh, Real, code)                                                     \
  LOCKSTEP_BINARY(5, atan2, Real, code)                                                   \
  LOCKSTEP_BINARY(4, fmod, Real, code)                                                    \
  LOCKSTEP_BINARY(9, nextafter, Real, code)                                               \
  LOCKSTEP_BINARY(9, remainder, Real, code)                                               \
  LOCKSTEP_IMPORT(int, 5, ilogb, code, (Real x), (x))                                     \
  LOCKSTEP_IMPORT(Real, 5, ldexp, code "i", (Real x, int exponent), (x, exponent))        \
  LOCKSTEP_IMPORT(Real, 5, frexp, code "Pi", (Real x, int* exponent), (x, exponent))      \
  LOCKSTEP_IMPORT(Real, 4, modf, code "P" code, (Real x, Real* whole), (x, whole))        \
  LOCKSTEP_IMPORT(Real, 6, remquo, code code "Pi", (Real x, Real y, int* bits), (x, y, bits))

namespace __lockstep::math {

LOCKSTEP_IMPORTS(float, "f")
LOCKSTEP_IMPORTS(double, "d")
LOCKSTEP_UNARY(3, erf, double, "d")
LOCKSTEP_UNARY(3, tan, double, "d")

}  // namespace __lockstep::math
