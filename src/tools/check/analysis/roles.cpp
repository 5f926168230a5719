#include "tools/check/analysis/roles.h"

#include <span>

#include "abi/checked_build.h"
#include "tools/check/analysis/register_flow.h"

namespace lockstep::check {
namespace {

using ptx::Instruction;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Operand;

constexpr int kDeepest = 12;

/// Those on their way to a comparison of the program's own.
Registers testedRegisters(const ptx::Function& function) {
  Registers marked(function.registers.size()), compared = marked;
  const auto addSources = [](const Instruction& instruction, Registers& registers) {
    forEachSource(instruction, [&](uint32_t index) { registers[index] = true; });
  };
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (Site{&function, &instruction}.mark(abi::kOverflowMark)) addSources(instruction, marked);
  });
  const Registers ofMarks =
      reachable(function, std::move(marked), Flow::Backward, [](const Instruction& instruction) {
        return isOneOf(instruction,
                       {Opcode::Selp, Opcode::Xor, Opcode::And, Opcode::Or, Opcode::Not});
      });
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (isOneOf(instruction, {Opcode::Setp}) && !hasResultIn(instruction, ofMarks))
      addSources(instruction, compared);
  });
  return reachable(function, std::move(compared), Flow::Backward,
                   [](const Instruction& instruction) {
                     return movesBytes(instruction) || isOneOf(instruction, {Opcode::Xor});
                   });
}

Registers guessRegisters(const ptx::Function& function) {
  Registers expected(function.registers.size());
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (instruction.mnemonic->has(Modifier::Cas))
      forEachRegister(instruction.operands[2], [&](uint32_t index) { expected[index] = true; });
  });
  return reachable(
      function, std::move(expected), Flow::Backward,
      [](const Instruction& instruction) { return isOneOf(instruction, {Opcode::Mov}); });
}

Registers readRegisters(const ptx::Function& function) {
  Registers read(function.registers.size());
  forEachInstruction(function, [&](const Instruction& instruction) {
    forEachSource(instruction, [&](uint32_t index) { read[index] = true; });
  });
  return read;
}

bool isVolatile(const Instruction& instruction, Opcode opcode) {
  return instruction.mnemonic->opcode == opcode &&
         instruction.mnemonic->order == ptx::Order::Volatile;
}

bool isZero(const ControlFlow& flow, const Operand& operand) {
  if (const auto writer = flow.definitionOf(operand))
    return isOneOf(flow[*writer], {Opcode::Mov}) && isZero(flow, flow[*writer].operands[1]);
  return !isRegister(operand) && operand.value == 0;
}

/// Whether the two are computed in the same way.
bool areAlike(const ControlFlow& flow, const Operand& a, const Operand& b, int depth = 0) {
  const auto allAlike = [&](std::span<const Operand> these, std::span<const Operand> those) {
    return std::ranges::equal(these, those, [&](const Operand& x, const Operand& y) {
      return areAlike(flow, x, y, depth + 1);
    });
  };
  if (a.kind != b.kind || a.value != b.value || depth == kDeepest) return false;
  if (a.index == b.index) return allAlike(a.elements, b.elements);
  const auto first = flow.definitionOf(a), second = flow.definitionOf(b);
  if (!first || !second) return false;
  const Instruction &x = flow[*first], &y = flow[*second];
  return x.mnemonic->opcode == y.mnemonic->opcode &&
         allAlike(std::span(x.operands).subspan(1), std::span(y.operands).subspan(1));
}

/// The register or variable that an address is a constant away from, and that constant.
std::pair<const Operand*, int64_t> splitAddress(const ControlFlow& flow,
                                                const Instruction& access) {
  const Operand* base = addressOf(access)->elements.data();
  int64_t offset = addressOf(access)->value;
  for (int depth = 0; depth < kDeepest; ++depth) {
    const auto writer = flow.definitionOf(*base);
    if (!writer || !isOneOf(flow[*writer], {Opcode::Add}) || isRegister(flow[*writer].operands[2]))
      break;
    offset += flow[*writer].operands[2].value;
    base = &flow[*writer].operands[1];
  }
  return {base, offset};
}

bool haveOneAddress(const ControlFlow& flow, const Instruction& a, const Instruction& b) {
  const auto first = splitAddress(flow, a), second = splitAddress(flow, b);
  return first.second == second.second && areAlike(flow, *first.first, *second.first);
}

void collectVolatileLoads(const ControlFlow& flow, const Operand& value,
                          std::vector<uint32_t>& loads, int depth = 0) {
  const auto writer = flow.definitionOf(value);
  if (!writer || depth == kDeepest / 2) return;
  if (isVolatile(flow[*writer], Opcode::Ld)) loads.push_back(*writer);
  for (const Operand& source : std::span(flow[*writer].operands).subspan(1))
    collectVolatileLoads(flow, source, loads, depth + 1);
}

bool spinsOn(const ControlFlow& flow, uint32_t branch, uint32_t load) {
  return flow.after(flow.successors(branch), [&](uint32_t site) {
    return addressOf(flow[site]) != nullptr && flow[site].mnemonic->space != ptx::Space::Param;
  })[load];
}

void findSetsAfterTest(const ControlFlow& flow, uint32_t branch, std::span<Role> roles) {
  std::vector<uint32_t> loads;
  if (const auto& guard = flow[branch].guard) collectVolatileLoads(flow, *guard, loads);
  std::erase_if(loads, [&](uint32_t load) { return spinsOn(flow, branch, load); });
  if (loads.empty()) return;
  for (uint32_t site : flow.successors(branch)) {
    for (; !flow.isJoin(site) && flow.successors(site).size() == 1;
         site = flow.successors(site)[0]) {
      roles[site].setsAfterTest |=
          isVolatile(flow[site], Opcode::St) && std::ranges::any_of(loads, [&](uint32_t load) {
            return haveOneAddress(flow, flow[load], flow[site]);
          });
    }
  }
}

void describeAtomic(const ControlFlow& flow, const Instruction& atomic, Role& role) {
  const ptx::Mnemonic& mnemonic = *atomic.mnemonic;
  role.changesNothing =
      mnemonic.has(Modifier::Add, Modifier::Or, Modifier::Xor) && isZero(flow, atomic.operands[2]);
  role.isPoll = role.isRead && (role.changesNothing || mnemonic.has(Modifier::Cas, Modifier::Exch));
  role.isTicket =
      role.isRead && !role.isPoll && mnemonic.has(Modifier::Add, Modifier::Inc, Modifier::Dec);
}

void addRoles(const ptx::Function& function, std::vector<Role>& all) {
  const ControlFlow flow(function);
  const std::vector<Root> roots = findRoots(function, flow);
  const Registers tested = testedRegisters(function), guesses = guessRegisters(function),
                  read = readRegisters(function);
  const std::vector<bool> beforeBarrier =
      flow.before([&](uint32_t site) { return isBarrier(flow[site]); });
  all.resize(all.size() + flow.size());
  const std::span roles = std::span(all).last(flow.size());
  for (uint32_t site = 0; site < flow.size(); ++site) {
    const Instruction& instruction = flow[site];
    Role& role = roles[site];
    role.root = roots[site];
    role.isTested = hasResultIn(instruction, tested);
    role.isGuess = hasResultIn(instruction, guesses);
    role.isRead = hasResultIn(instruction, read);
    if (isOneOf(instruction, {Opcode::Atom})) describeAtomic(flow, instruction, role);
    if (!isOneOf(instruction, {Opcode::Bra}) || !instruction.guard) continue;
    findSetsAfterTest(flow, site, roles);
    // The compiler's own branches, to the destructors of a thread that returns, have no line.
    const bool hasLine =
        instruction.sourceLine >= 0 && function.sourceLines[instruction.sourceLine].line != 0;
    role.isInTail = beforeBarrier[0] && !beforeBarrier[site] && hasLine;
  }
}

}  // namespace

bool isBarrier(const Instruction& instruction) {
  const ptx::Form* form = instruction.mnemonic->form;
  return form != nullptr && form->kind == ptx::Kind::Barrier;
}

std::vector<Role> findRoles(const Sites& sites) {
  std::vector<Role> roles;
  while (roles.size() < sites.all().size()) addRoles(*sites[roles.size()].function, roles);
  return roles;
}

}  // namespace lockstep::check
