#include "tools/check/analysis/early_uses.h"

#include <llvm/ADT/DenseSet.h>

#include <span>
#include "tools/check/analysis/register_flow.h"

namespace lockstep::check {
namespace {

using ptx::Instruction;
using ptx::Modifier;
using ptx::Opcode;

/// No program lets more groups run.
constexpr uint32_t kMostGroups = 8;

/// Follows each register of one wgmma along every way, until it is waited for or overwritten.
class SumsFollower {
 public:
  SumsFollower(const ControlFlow& flow, std::span<const Role> roles) : flow_(flow), roles_(roles) {}

  std::vector<uint32_t> usesOf(uint32_t product) {
    forEachResult(flow_[product], [&](uint32_t index) { goOn({product, index, 0}); });
    while (!open_.empty()) {
      const State state = open_.back();
      open_.pop_back();
      step(state);
    }
    return std::exchange(uses_, {});
  }

 private:
  /// A site, a register, and the groups that have been committed since.
  using State = std::tuple<uint32_t, uint32_t, uint32_t>;

  void goOn(State state) {
    for (const uint32_t next : flow_.successors(std::get<0>(state))) {
      std::get<0>(state) = next;
      if (seen_.insert(state).second) open_.push_back(state);
    }
  }

  void step(State state) {
    auto& [site, sum, groups] = state;
    const Instruction& instruction = flow_[site];
    const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
    bool reads = false, overwrites = false;
    forEachSource(instruction, [&](uint32_t index) { reads |= index == sum; });
    forEachResult(instruction, [&](uint32_t index) { overwrites |= index == sum; });
    if (mnemonic.opcode == Opcode::Call) return;
    if (mnemonic.opcode == Opcode::Wgmma) {
      groups += mnemonic.has(Modifier::CommitGroup);
      if (overwrites || groups > kMostGroups ||
          (mnemonic.has(Modifier::WaitGroup) && groups > instruction.operands[0].value))
        return;
    }
    // The compiler moves sums between registers, and keeps some in local memory.
    if (reads && isOneOf(instruction, {Opcode::Mov, Opcode::Selp})) {
      forEachResult(instruction, [&](uint32_t index) { goOn({site, index, groups}); });
    } else if (reads && mnemonic.space != ptx::Space::Param &&
               roles_[site].root.kind != Root::Kind::Local) {
      return uses_.push_back(site);
    }
    if (!overwrites) goOn(state);
  }

  const ControlFlow& flow_;
  const std::span<const Role> roles_;
  llvm::DenseSet<State> seen_;
  std::vector<State> open_;
  std::vector<uint32_t> uses_;
};

}  // namespace

std::map<uint32_t, uint32_t> findEarlyUses(const Sites& sites, const std::vector<Role>& roles) {
  const auto isProduct = [](const Site& site) {
    return site.instruction->mnemonic->has(Modifier::MmaAsync);
  };
  if (std::ranges::none_of(sites.all(), isProduct)) return {};
  std::map<uint32_t, uint32_t> found;
  for (uint32_t first = 0; first < roles.size();) {
    const ControlFlow flow(*sites[first].function);
    SumsFollower follower(flow, std::span(roles).subspan(first));
    for (uint32_t product = 0; product < flow.size(); ++product) {
      if (!isProduct(sites[first + product])) continue;
      for (const uint32_t use : follower.usesOf(product))
        found.emplace(first + use, first + product);
    }
    first += flow.size();
  }
  return found;
}

}  // namespace lockstep::check
