// Floating-point formats and rounding modes, built from a CPU's round-to-nearest operations.
//
// To round in another direction, compute the nearest result and the sign of what it lacks, and
// then step to the neighbouring number if the nearest lies on the wrong side. 1 + 2^-30 in single
// precision is 1 and lacks a positive amount, so rounding up adds one to its bits.
#pragma once

#include <limits>

#include "jit/lower/emitter.h"

namespace lockstep::lower {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

using ptx::Rounding;

struct Inexact {
  Expr nearest;
  Expr lack;  ///< Has the sign of exact - nearest. Zero or NaN if there is no difference.
};

Expr round(const Inexact& value, Rounding rounding);

/// The sum of two floats, and exactly what it lacks unless it overflows.
Inexact exactSum(const Expr& a, const Expr& b);

/// The value of `type`, which is not packed, as a float: of 64 bits for .f64, else of 32.
Expr decode(const Expr& value, Type type);

/// Rounds a float once, to .f64, .f32, .f16 or .bf16.
Expr encode(const Expr& real, Type type, Rounding rounding = Rounding::Nearest);

/// Replaces a subnormal value of `type` by a zero of its sign.
Expr flushSubnormal(const Expr& value, Type type);

/// The same if the instruction has .ftz, for a value that goes into or comes out of arithmetic.
/// That costs nothing in a kernel for which the processor flushes by itself.
Expr applyFtz(const Emitter& e, const Expr& value, Type type);

/// Whether applyFtz has any work to do.
bool mustFlush(const Emitter& e, Type type);

/// Clamps a float to [0, 1]. A NaN gives 0.
Expr saturate(const Expr& real);

/// Negative numbers give 0.
Expr rectify(const Expr& real);

/// The NaN that a GPU makes, as a float as wide as `model`. It prints as "nan", an x86's as "-nan".
Expr gpuNan(const Expr& model);

}  // namespace lockstep::lower
