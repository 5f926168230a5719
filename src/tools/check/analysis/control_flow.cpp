#include "tools/check/analysis/control_flow.h"

#include "tools/check/analysis/register_flow.h"

namespace lockstep::check {

ControlFlow::ControlFlow(const ptx::Function& function) : writers_(function.registers.size()) {
  using ptx::Opcode;
  std::vector<uint32_t> places(function.labels.size());
  for (const ptx::Statement& statement : function.body) {
    if (const auto* label = std::get_if<ptx::LabelDefinition>(&statement))
      places[label->index] = size();
    if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
      forEachResult(*instruction, [&](uint32_t index) { writers_[index].push_back(size()); });
      instructions_.push_back(instruction);
    }
  }
  successors_.resize(size());
  predecessors_.resize(size());
  for (uint32_t from = 0; from < size(); ++from) {
    const auto link = [&](uint32_t to) {
      if (to == size()) return;
      successors_[from].push_back(to);
      predecessors_[to].push_back(from);
    };
    const ptx::Instruction& instruction = (*this)[from];
    if (isOneOf(instruction, {Opcode::Bra})) link(places[instruction.operands[0].index]);
    if (isOneOf(instruction, {Opcode::Brx})) {
      for (const ptx::Operand& target : function.labels[instruction.operands[1].index].targets)
        link(places[target.index]);
    }
    if (instruction.guard ||
        !isOneOf(instruction, {Opcode::Bra, Opcode::Brx, Opcode::Ret, Opcode::Exit, Opcode::Trap}))
      link(from + 1);
  }
}

std::optional<uint32_t> ControlFlow::definitionOf(const ptx::Operand& operand) const {
  if (!isRegister(operand) || writers_[operand.index].size() != 1) return std::nullopt;
  return writers_[operand.index][0];
}

std::vector<bool> ControlFlow::follow(const Edges& edges, std::vector<uint32_t> open,
                                      const Test& stops) {
  std::vector<bool> reached(edges.size());
  while (!open.empty()) {
    const uint32_t number = open.back();
    open.pop_back();
    if (reached[number]) continue;
    reached[number] = true;
    if (!stops(number)) open.insert(open.end(), edges[number].begin(), edges[number].end());
  }
  return reached;
}

std::vector<bool> ControlFlow::after(std::vector<uint32_t> starts, const Test& stops) const {
  return follow(successors_, std::move(starts), stops);
}

std::vector<bool> ControlFlow::before(const Test& isGoal) const {
  std::vector<uint32_t> goals;
  for (uint32_t number = 0; number < size(); ++number) {
    if (isGoal(number)) goals.push_back(number);
  }
  return follow(predecessors_, goals, [](uint32_t) { return false; });
}

}  // namespace lockstep::check
