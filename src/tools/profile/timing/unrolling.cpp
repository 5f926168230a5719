#include "tools/profile/timing/unrolling.h"

#include <set>

#include "tools/profile/model/operands.h"

namespace lockstep::profile {
namespace {

using ptx::Instruction;
using ptx::Opcode;

constexpr size_t kMostTurns = 16, kMostInstructions = 128;

bool leadsTo(const Instruction& instruction, std::optional<uint32_t> label) {
  return instruction.mnemonic->opcode == Opcode::Bra && instruction.operands[0].index == label;
}

/// Whether its condition follows from a counter with a constant step.
bool isCounted(const Plan::Run& loop) {
  std::set<uint32_t> unforeseen;
  // A value may come from the turn before.
  for (int turn = 0; turn < 2; ++turn) {
    for (const Instruction* instruction : loop.instructions) {
      const ptx::Mnemonic& mnemonic = *instruction->mnemonic;
      const Opcode opcode = mnemonic.opcode;
      const bool steps =
          opcode == Opcode::Add && instruction->operands.back().kind == ptx::Operand::Kind::Integer;
      bool counts =
          (steps || opcode == Opcode::Cvt || opcode == Opcode::Mov || opcode == Opcode::Setp) &&
          !ptx::isFloat(mnemonic.types.back());
      forEachSource(*instruction, [&](uint32_t index) { counts &= !unforeseen.contains(index); });
      if (!counts) forEachResult(*instruction, [&](uint32_t index) { unforeseen.insert(index); });
    }
  }
  const auto& guard = loop.instructions.back()->guard;
  return guard && !unforeseen.contains(guard->index);
}

/// The copies of one turn come from the same places in the source.
size_t turnsAlready(const Plan::Run& loop) {
  std::map<std::tuple<uint32_t, uint32_t, Opcode>, size_t> copies;
  size_t fewest = SIZE_MAX;
  for (const Instruction* instruction : loop.instructions) {
    const ptx::Kind kind = instruction->mnemonic->form->kind;
    if (instruction->sourceLine < 0 || (kind != ptx::Kind::Memory && kind != ptx::Kind::Float))
      continue;
    const ptx::SourceLine& place = loop.function->sourceLines[instruction->sourceLine];
    ++copies[{place.line, place.column, instruction->mnemonic->opcode}];
  }
  for (const auto& [place, count] : copies) fewest = std::min(fewest, count);
  return fewest;
}

}  // namespace

uint32_t turnsAtOnce(std::span<const Plan::Run> runs) {
  const Plan::Run& loop = runs[0];
  const bool repeats = leadsTo(*loop.instructions.back(), loop.label) ||
                       (runs.size() > 1 && leadsTo(*runs[1].instructions[0], loop.label));
  const bool hasAtomic = std::ranges::any_of(loop.instructions, [](const Instruction* each) {
    return each->mnemonic->form->kind == ptx::Kind::Atomic;
  });
  if (!repeats || hasAtomic || !isCounted(loop)) return 1;
  const size_t room =
      std::min(kMostTurns / turnsAlready(loop), kMostInstructions / loop.instructions.size());
  return std::max<size_t>(std::bit_floor(room), 1);
}

}  // namespace lockstep::profile
