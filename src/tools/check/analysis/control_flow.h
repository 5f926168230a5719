// The ways between the instructions of one function, each by its number within the function.
#pragma once

#include <functional>

#include "ptx/analysis/register_uses.h"

namespace lockstep::check {

class ControlFlow {
 public:
  using Test = std::function<bool(uint32_t)>;

  explicit ControlFlow(const ptx::Function& function);

  uint32_t size() const { return instructions_.size(); }
  const ptx::Instruction& operator[](uint32_t number) const { return *instructions_[number]; }
  const std::vector<uint32_t>& successors(uint32_t number) const { return successors_[number]; }
  bool isJoin(uint32_t number) const { return predecessors_[number].size() > 1; }

  /// The one instruction that writes the operand, if that is a register.
  std::optional<uint32_t> definitionOf(const ptx::Operand& operand) const;

  /// The `starts`, and what follows them. A way ends with an instruction at which it `stops`.
  std::vector<bool> after(std::vector<uint32_t> starts, const Test& stops) const;
  /// Those from which a way leads to an instruction that `isGoal`.
  std::vector<bool> before(const Test& isGoal) const;

 private:
  using Edges = std::vector<std::vector<uint32_t>>;

  static std::vector<bool> follow(const Edges& edges, std::vector<uint32_t> open,
                                  const Test& stops);

  std::vector<const ptx::Instruction*> instructions_;
  Edges successors_, predecessors_;
  Edges writers_;  ///< By register.
};

}  // namespace lockstep::check
