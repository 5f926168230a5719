// With float4 arrays that may overlap,
//
//   c[i].x = a[i].x + b[i].x;  c[i].y = a[i].y + b[i].y;  ...
//
// LLVM fears that c[i].x is a[i].y, and so keeps twelve accesses where nvcc makes three. But an x
// and a y lie at different offsets from a multiple of 16. This pass says so with alias scopes, one
// for each of the four words, and the back end then joins the accesses.
#include "compiler/frontend/ir/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>

namespace lockstep::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kWords = 4, kWordBytes = 4;
constexpr Align kWidest = Align::Constant<kWords * kWordBytes>();

using Scopes = std::array<Metadata*, kWords>;

Scopes createScopes(LLVMContext& context) {
  MDBuilder builder(context);
  MDNode* domain = builder.createAnonymousAliasScopeDomain("words");
  Scopes scopes;
  for (Metadata*& scope : scopes) scope = builder.createAnonymousAliasScope(domain);
  return scopes;
}

/// The access lies at `offset` from some multiple of `alignment`.
void mark(Instruction& access, uint64_t offset, Align alignment, const Scopes& scopes) {
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const uint64_t first = offset % alignment.value(), end = first + bytes;
  if (alignment <= kWordBytes || bytes == alignment.value() || end > alignment.value()) return;
  SmallVector<Metadata*> touched, untouched;
  for (uint64_t word = 0; word < kWords; ++word) {
    const uint64_t at = word * kWordBytes % alignment.value();
    (at < end && at + kWordBytes > first ? touched : untouched).push_back(scopes[word]);
  }
  const auto add = [&](unsigned kind, ArrayRef<Metadata*> list) {
    access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind),
                                                 MDNode::get(access.getContext(), list)));
  };
  add(LLVMContext::MD_alias_scope, touched);
  add(LLVMContext::MD_noalias, untouched);
}

}  // namespace

PreservedAnalyses SeparateAlignedFields::run(Function& function, FunctionAnalysisManager&) const {
  const Scopes scopes = createScopes(function.getContext());
  for (BasicBlock& block : function) {
    // What the accesses so far have proved.
    DenseMap<const Value*, Align> alignments;
    for (Instruction& access : block) {
      const Value* pointer = getLoadStorePointerOperand(&access);
      if (pointer == nullptr) continue;
      int64_t offset = 0;
      Align& alignment =
          alignments[GetPointerBaseWithConstantOffset(pointer, offset, function.getDataLayout())];
      const Align proved = commonAlignment(getLoadStoreAlignment(&access), offset);
      alignment = std::clamp(proved, alignment, kWidest);
      mark(access, offset, alignment, scopes);
    }
  }
  return PreservedAnalyses::none();
}

}  // namespace lockstep::compiler
