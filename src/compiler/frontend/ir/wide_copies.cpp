// A float4 should move in one 128-bit access. LLVM moves it in two halves, or in four words if one
// field was changed on the way, and a warp then touches each of its sectors two or four times.
#include "compiler/frontend/ir/steps.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>

namespace lockstep::compiler {
namespace {

using namespace llvm;

constexpr Align kWidth = Align::Constant<16>();
constexpr uint64_t kMostBytes = 128;

/// The size of a short copy or fill of whole, aligned 128-bit pieces. Else 0.
uint64_t wideBytes(const MemIntrinsic& call) {
  const auto* length = dyn_cast<ConstantInt>(call.getLength());
  const auto* copy = dyn_cast<MemCpyInst>(&call);
  const auto* fill = dyn_cast<MemSetInst>(&call);
  const bool hasSource = copy != nullptr ? copy->getSourceAlign().valueOrOne() >= kWidth
                                         : fill != nullptr && isa<ConstantInt>(fill->getValue());
  if (length == nullptr || !hasSource || call.isVolatile()) return 0;
  const uint64_t bytes = length->getZExtValue();
  const bool fits = bytes <= kMostBytes && isAligned(kWidth, bytes);
  return fits && call.getDestAlign().valueOrOne() >= kWidth ? bytes : 0;
}

/// Before optimisation. A variable that is copied field by field leaves accesses of one size, which
/// the back end joins again.
Type* fieldOfVariable(const MemIntrinsic& call) {
  const auto* copy = dyn_cast<MemCpyInst>(&call);
  if (copy == nullptr) return nullptr;
  for (const Value* end : {copy->getRawDest(), copy->getRawSource()}) {
    const auto* variable = dyn_cast<AllocaInst>(end);
    auto* type = variable != nullptr ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
    if (type == nullptr || !type->containsHomogeneousTypes()) continue;
    Type* field = type->getElementType(0);
    const uint64_t bits = field->getPrimitiveSizeInBits();
    if (bits == 32 || bits == 64) return field;
  }
  return nullptr;
}

/// After optimisation, for what goes straight from memory to memory.
Type* fourWords(const MemIntrinsic& call) {
  return FixedVectorType::get(Type::getInt32Ty(call.getContext()), 4);
}

void expand(MemIntrinsic& call, uint64_t bytes, Type* piece) {
  IRBuilder<> builder(&call);
  const uint64_t step = piece->getPrimitiveSizeInBits() / 8;
  const auto at = [&](Value* base, uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
  };
  SmallVector<Value*> values;
  for (uint64_t offset = 0; offset < bytes; offset += step) {
    if (const auto* copy = dyn_cast<MemCpyInst>(&call)) {
      values.push_back(builder.CreateAlignedLoad(piece, at(copy->getRawSource(), offset),
                                                 commonAlignment(kWidth, offset)));
    } else {
      const APInt& byte = cast<ConstantInt>(cast<MemSetInst>(call).getValue())->getValue();
      values.push_back(ConstantInt::get(piece, APInt::getSplat(32, byte)));
    }
  }
  for (uint64_t offset = 0; offset < bytes; offset += step) {
    builder.CreateAlignedStore(values[offset / step], at(call.getRawDest(), offset),
                               commonAlignment(kWidth, offset));
  }
  call.eraseFromParent();
}

struct ExpandCopies : PassInfoMixin<ExpandCopies> {
  Type* (*pieceFor)(const MemIntrinsic&);

  PreservedAnalyses run(Function& function, FunctionAnalysisManager&) const {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<MemIntrinsic>(&instruction);
      const uint64_t bytes = call != nullptr ? wideBytes(*call) : 0;
      if (Type* piece = bytes != 0 ? pieceFor(*call) : nullptr) expand(*call, bytes, piece);
    }
    return PreservedAnalyses::none();
  }
};

}  // namespace

void keepCopiesWide(PassBuilder& builder) {
  const auto adding = [](Type* (*pieceFor)(const MemIntrinsic&)) {
    return [=](ModulePassManager& passes, OptimizationLevel level, auto...) {
      if (level == OptimizationLevel::O0) return;
      passes.addPass(createModuleToFunctionPassAdaptor(ExpandCopies{{}, pieceFor}));
    };
  };
  builder.registerPipelineStartEPCallback(adding(fieldOfVariable));
  builder.registerOptimizerLastEPCallback(adding(fourWords));
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel level, auto...) {
        if (level == OptimizationLevel::O0) return;
        passes.addPass(createModuleToFunctionPassAdaptor(RestoreLastOffsets()));
        passes.addPass(createModuleToFunctionPassAdaptor(SeparateAlignedFields()));
      });
}

}  // namespace lockstep::compiler
