// The argument or variable that each address of a kernel is computed from. In
//
//     __global__ void copy(const float* in, float* out) { out[i] = in[2 * i]; }
//
// the load's root is `in`, and the store's is `out`. A pointer from memory has none.
#pragma once

#include "tools/check/analysis/control_flow.h"

namespace lockstep::check {

struct Root {
  enum class Kind : uint8_t { None, Unknown, Argument, Global, Shared, Local };

  Kind kind = Kind::None;
  uint32_t index = 0;  ///< An offset among the arguments, a variable, or the site that takes a
                       ///< local one's address.

  friend auto operator<=>(const Root&, const Root&) = default;
};

/// By instruction: the root of its address, or else of its result.
std::vector<Root> findRoots(const ptx::Function& function, const ControlFlow& flow);

/// The local memory whose address the `mov` takes, or null. It has the variables that have no mark.
const ptx::Variable* frameOf(const ptx::Function& function, const ptx::Instruction& move);

/// Null if it has none.
const ptx::Operand* addressOf(const ptx::Instruction& instruction);

}  // namespace lockstep::check
