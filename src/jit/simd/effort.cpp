#include "jit/simd/effort.h"

#include <llvm/ADT/PostOrderIterator.h>

#include <numeric>

#include "jit/lower/warp_service.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

/// An observer's calls multiply the code, and then take most of its time however good it is.
constexpr int kCallsForShortCode = 100;
constexpr int kCallsForPlainCode = 300;

/// Each level keeps a mask alive through all the deeper ones, which costs LLVM quadratic time.
constexpr int kDeepNesting = 300;

/// Good code for this many instructions of thread IR takes some seconds.
constexpr size_t kLongKernel = 30'000;

/// The most blocks whose incoming edges pass over one place.
int nestingOf(Function& region) {
  const auto order = to_vector(ReversePostOrderTraversal<Function*>(&region));
  DenseMap<const BasicBlock*, size_t> positions;
  for (const auto [position, block] : enumerate(order)) positions[block] = position;
  SmallVector<int> changes(order.size());
  for (const auto [position, block] : enumerate(order)) {
    size_t first = position, last = position;
    for (const BasicBlock* from : predecessors(block)) {
      first = std::min(first, positions.lookup(from));
      last = std::max(last, positions.lookup(from));
    }
    ++changes[first];
    --changes[last];
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return *max_element(changes);
}

}  // namespace

Effort chooseEffort(const Regions& regions, Compilation& compilation) {
  int observerCalls = 0, nesting = 0;
  size_t size = 0;
  for (const Region& region : regions.list) {
    size += region.function->getInstructionCount();
    observerCalls +=
        count_if(make_pointer_range(instructions(*region.function)), lower::isWarpService);
    nesting = std::max(nesting, nestingOf(*region.function));
  }
  const bool isDeep = nesting > kDeepNesting;
  if (isDeep)
    compilation.explain(tr("not optimised: branches are nested more than {0} deep", kDeepNesting));
  const bool isQuick = compilation.isQuick =
      !isDeep && size > kLongKernel && !compilation.variant.isHot;
  if (isQuick)
    compilation.explain(
        tr("not optimised until it has run for a while: it has {0} instructions", size));
  for (const Region& region : regions.list) {
    if (isDeep || isQuick || observerCalls > kCallsForShortCode)
      region.function->addFnAttr(Attribute::MinSize);
    if (isDeep) region.function->addFnAttr(Attribute::OptimizeNone);
  }
  return {.optimisesIr = !isDeep && !isQuick,
          .optimisesMachineCode = !isDeep && !isQuick && observerCalls <= kCallsForPlainCode};
}

}  // namespace lockstep::simd
