#include "ptx/analysis/kernel_limits.h"

#include <numeric>

#include "ptx/instructions.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

int64_t branchDepth(const Function& function) {
  struct Span {
    size_t first = SIZE_MAX, last = 0;
  };
  std::vector<Span> spans(function.labels.size());
  for (size_t at = 0; at < function.body.size(); ++at) {
    const auto extend = [&](uint32_t label) {
      spans[label] = {std::min(spans[label].first, at), at};
    };
    const Statement& statement = function.body[at];
    if (const auto* label = std::get_if<LabelDefinition>(&statement)) extend(label->index);
    const auto* branch = std::get_if<Instruction>(&statement);
    if (branch == nullptr || branch->mnemonic->opcode != Opcode::Bra) continue;
    for (const Operand& target : branch->operands) extend(target.index);
  }
  std::vector<int64_t> changes(function.body.size() + 1);
  for (const auto [first, last] : spans) {
    if (first >= last) continue;
    ++changes[first];
    --changes[last];
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

class CallChains {
 public:
  explicit CallChains(const Module& module) : module_(module) {}

  /// The calls on the longest chain from a function that is `depth` calls from the kernel.
  uint32_t heightOf(uint32_t index, uint32_t depth) {
    const Function& function = module_.functions[index];
    const auto [height, isNew] = heights_.try_emplace(index, 0);
    if (depth + height->second > kMaxCallDepth) {
      throw Error(function.position, tr("calls are nested more than {0} deep", kMaxCallDepth));
    }
    if (!isNew) return height->second;
    uint32_t longest = 0;
    const auto follow = [&](uint32_t callee) {
      longest = std::max(longest, 1 + heightOf(callee, depth + 1));
    };
    if (function.aliasOf) follow(*function.aliasOf);
    forEachInstruction(function, [&](const Instruction& call) {
      if (call.mnemonic->opcode != Opcode::Call) return;
      for (const Operand& operand : call.operands) {
        if (operand.kind == Operand::Kind::Function) follow(operand.index);
      }
    });
    return height->second = longest;
  }

 private:
  const Module& module_;
  std::map<uint32_t, uint32_t> heights_;  ///< 0 while it is being found, which cuts recursion.
};

}  // namespace

void requireWithinLimits(const Module& module, const KernelLayout& layout) {
  uint64_t instructions = 0;
  CallChains chains(module);
  for (const uint32_t index : layout.functions) {
    const Function& function = module.functions[index];
    forEachInstruction(function, [&](const Instruction& instruction) {
      if (++instructions <= kMaxInstructions) return;
      throw Error(
          instruction.position,
          tr("the CPU device compiles at most {0} instructions for a kernel", kMaxInstructions));
    });
    if (branchDepth(function) > kMaxBranchDepth) {
      throw Error(function.position,
                  tr("branches and loops are nested more than {0} deep", kMaxBranchDepth));
    }
    chains.heightOf(index, 0);
  }
}

}  // namespace lockstep::ptx
