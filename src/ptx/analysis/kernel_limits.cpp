#include "ptx/analysis/kernel_limits.h"

#include <numeric>

#include "ptx/instructions.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

const Instruction* branchAt(const Function& function, size_t at) {
  const auto* instruction = std::get_if<Instruction>(&function.body[at]);
  return instruction && instruction->mnemonic->opcode == Opcode::Bra ? instruction : nullptr;
}

/// Each statement's place in reverse post-order. The text has rare code at the function's end, and
/// the jumps there and back would look like nesting.
std::vector<size_t> placesInFlow(const Function& function, const std::vector<size_t>& labels) {
  const size_t count = function.body.size();
  std::vector<size_t> places(count), path;
  std::vector<uint8_t> waysTaken(count);
  size_t next = count;
  const auto enter = [&](size_t at) {
    if (at < count && waysTaken[at] == 0) path.push_back(at);
  };
  for (size_t start = 0; start < count; ++start) {
    for (enter(start); !path.empty();) {
      const size_t at = path.back();
      const Instruction* branch = branchAt(function, at);
      const int way = waysTaken[at]++;
      if (way == 0 && (branch == nullptr || branch->guard)) enter(at + 1);
      if (way == 1 && branch != nullptr) enter(labels[branch->operands.back().index]);
      if (way < 2) continue;
      places[at] = --next;
      path.pop_back();
    }
  }
  return places;
}

int64_t branchDepth(const Function& function) {
  if (function.labels.size() <= kMaxBranchDepth) return 0;
  std::vector<size_t> labels(function.labels.size());
  for (size_t at = 0; at < function.body.size(); ++at) {
    if (const auto* label = std::get_if<LabelDefinition>(&function.body[at]))
      labels[label->index] = at;
  }
  const std::vector<size_t> places = placesInFlow(function, labels);
  std::vector<std::pair<size_t, size_t>> spans;
  spans.reserve(labels.size());
  for (const size_t at : labels) spans.emplace_back(places[at], places[at]);
  for (size_t at = 0; at < function.body.size(); ++at) {
    if (const Instruction* branch = branchAt(function, at)) {
      auto& [first, last] = spans[branch->operands.back().index];
      std::tie(first, last) = std::pair(std::min(first, places[at]), std::max(last, places[at]));
    }
  }
  std::vector<int64_t> changes(function.body.size() + 1);
  for (const auto& [first, last] : spans) {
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
