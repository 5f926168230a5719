#pragma once

#include "jit/lower/emitter.h"

namespace lockstep::lower {

/// An .e4m3 or .e5m2 byte as a single-precision float.
Expr decodeByte(const Expr& byte, Type type);

/// Clamps a signed integer to the range of a narrower one.
Expr clampToRange(const Expr& value, unsigned bits, bool isSigned);

}  // namespace lockstep::lower
