// The shape of an instruction's result, from the shapes of its operands.
#pragma once

#include "jit/simd/analysis/shape.h"
#include "jit/simd/ir.h"

namespace lockstep::simd {

/// For an instruction that isArithmetic().
Shape arithmeticShape(Instruction& instruction, ArrayRef<Shape> operands, const LaneLayout& layout);

/// For any function of the operands: lanes agree on the result if they agree on the operands.
Shape opaqueShape(ArrayRef<Shape> operands, const LaneLayout& layout);

/// For a value of `type` that is `a` in all lanes or `b` in all lanes.
Shape eitherShape(const Shape& a, const Shape& b, Type* type, const LaneLayout& layout);

Shape threadIndexShape(unsigned axis, const LaneLayout& layout);

}  // namespace lockstep::simd
