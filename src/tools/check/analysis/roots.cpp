#include "tools/check/analysis/roots.h"

#include "abi/checked_build.h"
#include "tools/check/analysis/register_flow.h"
#include "tools/check/analysis/sites.h"

namespace lockstep::check {
namespace {

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;

constexpr Root kUnknown = {Root::Kind::Unknown};

Root either(Root a, Root b) { return a == Root() || a == b ? b : b == Root() ? a : kUnknown; }

class RootFinder {
 public:
  explicit RootFinder(const ptx::Function& function)
      : function_(function), registers_(function.registers.size()) {}

  Root of(const Operand& operand) const {
    switch (operand.kind) {
      case Operand::Kind::Register: return registers_[operand.index];
      case Operand::Kind::Global: return {Root::Kind::Global, operand.index};
      case Operand::Kind::Shared: return {Root::Kind::Shared, operand.index};
      case Operand::Kind::Private: return kUnknown;
      default: return {};
    }
  }

  /// Returns whether it has learnt something.
  bool follow(const Instruction& instruction, uint32_t site) {
    bool hasLearnt = false;
    uint32_t element = 0;
    forEachResult(instruction, [&](uint32_t index) {
      const Root root = either(registers_[index], ofResult(instruction, site, element++));
      hasLearnt |= std::exchange(registers_[index], root) != root;
    });
    return hasLearnt;
  }

 private:
  Root ofResult(const Instruction& instruction, uint32_t site, uint32_t element) const {
    const auto source = [&](size_t index) { return of(instruction.operands[index]); };
    switch (instruction.mnemonic->opcode) {
      case Opcode::Mov: {
        const bool isLocal = Site{&function_, &instruction}.mark(abi::kLocalArrayMark) ||
                             frameOf(function_, instruction) != nullptr;
        return isLocal ? Root{Root::Kind::Local, site} : source(1);
      }
      case Opcode::Cvta:
      case Opcode::Cvt: return source(1);
      case Opcode::Selp: return either(source(1), source(2));
      case Opcode::Add: return source(1) != Root() ? source(1) : source(2);
      case Opcode::Sub: return source(2) == Root() ? source(1) : Root();
      case Opcode::Mad: return source(3);
      case Opcode::Ld: return ofLoad(instruction, element);
      default: return {};
    }
  }

  Root ofLoad(const Instruction& load, uint32_t element) const {
    if (ptx::bitsOf(load.mnemonic->types[0]) != 64) return {};
    const Operand &address = load.operands[1], &base = address.elements[0];
    if (!function_.isKernel || base.kind != Operand::Kind::Private ||
        base.index >= function_.parameterCount)
      return kUnknown;
    const int64_t offset = function_.variables[base.index].offset + base.value + address.value;
    return {Root::Kind::Argument, static_cast<uint32_t>(offset + element * sizeof(uint64_t))};
  }

  const ptx::Function& function_;
  std::vector<Root> registers_;
};

}  // namespace

const Operand* addressOf(const Instruction& instruction) {
  const auto found =
      std::ranges::find(instruction.operands, Operand::Kind::Address, &Operand::kind);
  return found != instruction.operands.end() ? &*found : nullptr;
}

const ptx::Variable* frameOf(const ptx::Function& function, const Instruction& move) {
  const Operand& source = move.operands[1];
  if (source.kind != Operand::Kind::Private || source.value != 0) return nullptr;
  const ptx::Variable& variable = function.variables[source.index];
  return variable.space == ptx::Space::Local ? &variable : nullptr;
}

std::vector<Root> findRoots(const ptx::Function& function, const ControlFlow& flow) {
  RootFinder finder(function);
  for (bool hasLearnt = true; std::exchange(hasLearnt, false);) {
    for (uint32_t site = 0; site < flow.size(); ++site)
      hasLearnt |= finder.follow(flow[site], site);
  }
  std::vector<Root> roots(flow.size());
  for (uint32_t site = 0; site < flow.size(); ++site) {
    const Operand* address = addressOf(flow[site]);
    if (address != nullptr || hasResult(flow[site]))
      roots[site] = finder.of(address != nullptr ? address->elements[0] : flow[site].operands[0]);
  }
  return roots;
}

}  // namespace lockstep::check
