// Literals and constant expressions.
#pragma once

#include <cstdint>

#include "ptx/module.h"
#include "ptx/syntax/lexer.h"

namespace lockstep::ptx {

/// An operand of kind Integer, Float32 or Float64.
Operand parseConstant(Lexer& lexer);

/// A constant expression that must be whole.
int64_t parseInteger(Lexer& lexer);

/// One whole literal, at most `limit`.
uint64_t parseCount(Lexer& lexer, uint64_t limit = UINT32_MAX);

/// The bits that a constant operand has as a value of `type`.
uint64_t constantBits(const Operand& constant, Type type);

}  // namespace lockstep::ptx
