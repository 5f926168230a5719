#pragma once

#include "jit/lower/emitter.h"

namespace lockstep::lower {

/// Compares two integers or floats in the way that the instruction names, such as .lt or .geu.
Expr compare(const Emitter& e, const Expr& a, const Expr& b);

}  // namespace lockstep::lower
