#include "jit/simd/vector/addresses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/services.h"
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

using namespace PatternMatch;
using abi::BlockContext;

constexpr unsigned kMostDepth = 8;

Value* baseOf(Chunk& chunk, const Access& access) {
  const auto field = [&](size_t offset) {
    return chunk.contextField(chunk.builder.getPtrTy(), offset);
  };
  if (access.space == kScalars) {
    return chunk.output.getArg(isa<LoadInst>(access.instruction) ? kScalarsIn : kScalarsOut);
  }
  if (access.space == kFrame) return field(offsetof(BlockContext, frame));
  if (access.space == Space::Shared) return field(offsetof(BlockContext, shared));
  if (access.space == Space::Parameter) return field(offsetof(BlockContext, parameters));
  return field(offsetof(BlockContext, storageOffset));
}

/// The leader's own value, as far as that can be had without looking through a phi.
Value* exactLane(Chunk& chunk, Value* value, unsigned lane, unsigned depth) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!chunk.shapes.of(value).assumesNoWrap || isa<PHINode>(value) || depth == kMostDepth) {
    return chunk.values.lane(value, lane);
  }
  SmallVector<Value*> operands;
  for (Value* operand : instruction->operand_values()) {
    operands.push_back(exactLane(chunk, operand, lane, depth + 1));
  }
  if (isAddition(value)) return chunk.builder.CreateAdd(operands[0], operands[1]);
  Instruction* copy = instruction->clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  copy->dropPoisonGeneratingFlags();
  return chunk.builder.Insert(copy);
}

/// An address as a sum of uniform terms and of one term that is not.
class Terms {
 public:
  Terms(const ShapeAnalysis& shapes, Value* address) : shapes_(shapes) { add(address, 1, 0); }

  SmallVector<std::pair<Value*, uint64_t>> uniform, varying;

 private:
  void add(Value* value, uint64_t factor, unsigned depth) {
    const Shape shape = shapes_.of(value);
    if (shape.isUniform() && !shape.assumesNoWrap) return uniform.push_back({value, factor});
    Value* a = nullptr;
    uint64_t constant = 0;
    if (depth < kMostDepth && isAddition(value)) {
      for (Value* operand : cast<User>(value)->operand_values()) add(operand, factor, depth + 1);
    } else if (match(value, m_Shl(m_Value(a), m_ConstantInt(constant))) && constant < 32) {
      add(a, factor << constant, depth + 1);
    } else if (match(value, m_Mul(m_Value(a), m_ConstantInt(constant)))) {
      add(a, factor * constant, depth + 1);
    } else {
      varying.push_back({value, factor});
    }
  }

  const ShapeAnalysis& shapes_;
};

std::optional<Scattered> scatterNarrow(Chunk& chunk, const Access& access) {
  const Terms terms(chunk.shapes, access.address);
  if (terms.varying.size() != 1) return std::nullopt;
  const auto [term, factor] = terms.varying[0];
  Value* index = nullptr;
  if (!match(term, m_ZExtOrSExt(m_Value(index))) || index->getType()->isIntegerTy(1) ||
      index->getType()->getIntegerBitWidth() > 32 || factor == 0 || factor > UINT16_MAX) {
    return std::nullopt;
  }
  const unsigned scale = std::min<uint64_t>(factor & -factor, 8);
  if (scale != factor && chunk.compilation.variant.hugeAllocations) return std::nullopt;

  LaneBuilder& builder = chunk.builder;
  Type* words = builder.wide(builder.getInt32Ty());
  Value* indices = builder.CreateIntCast(chunk.values.vector(index), words, isa<SExtInst>(term));
  indices = builder.CreateMul(indices, ConstantInt::get(words, factor / scale));
  Value* base = builder.getInt64(0);
  if (isa<ZExtInst>(term) && !isKnownNonNegative(index, chunk.output.getDataLayout())) {
    // Gathers take signed indices.
    indices = builder.CreateXor(indices, uint64_t{1} << 31);
    base = builder.getInt64(uint64_t{scale} << 31);
  }
  for (const auto& [value, times] : terms.uniform) {
    base = builder.CreateAdd(
        builder.CreateMul(chunk.values.lane(value, 0), builder.getInt64(times)), base);
  }
  return Scattered{hostPointer(chunk, access, base), indices, scale};
}

/// The first term of the address that is an unsigned index, and so wraps to 4 billion below 0.
ZExtInst* unsignedIndexOf(Chunk& chunk, Value* address) {
  for (const auto& [term, factor] : Terms(chunk.shapes, address).varying) {
    auto* index = dyn_cast<ZExtInst>(term);
    if (index && index->getSrcTy()->isIntegerTy(32) && chunk.shapes.of(index).assumesNoWrap &&
        !chunk.shapes.of(index->getOperand(0)).isVarying()) {
      return index;
    }
  }
  return nullptr;
}

}  // namespace

// A lane that is on and has an unsigned index of -1 must fault, as it would on a GPU. If any has,
// so has the lane with the lowest index, and its true address takes the whole group far away.
Value* leaderAddress(Chunk& chunk, Value* address, unsigned leader, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Value* anchored = chunk.values.lane(address, leader);
  const Shape shape = chunk.shapes.of(address);
  if (!shape.assumesNoWrap) return anchored;
  ZExtInst* index = unsignedIndexOf(chunk, address);
  const LaneSet group = shape.members(shape.group(leader), builder.lanes());
  unsigned lowest = leader;
  if (index != nullptr) {
    const Shape steps = chunk.shapes.of(index);
    for (const unsigned lane : seq(builder.lanes())) {
      if (group[lane] && steps.offset(lane) < steps.offset(lowest)) lowest = lane;
    }
  }
  Value* exact = builder.CreateSub(
      exactLane(chunk, address, lowest, 0),
      ConstantInt::getSigned(address->getType(), shape.offset(lowest) - shape.offset(leader)));
  if (mask == nullptr) return exact;
  if (index == nullptr)
    return builder.CreateSelect(builder.any(mask, LaneSet().set(leader)), exact, anchored);
  Mask wrapped = builder.toMask(builder.CreateIsNeg(chunk.values.vector(index->getOperand(0))));
  return builder.CreateSelect(builder.any(builder.both(mask, wrapped), group), exact, anchored);
}

Value* hostPointer(Chunk& chunk, const Access& access, Value* address) {
  LaneBuilder& builder = chunk.builder;
  Value* base = baseOf(chunk, access);
  // Added after the extension to 64 bits, a constant becomes part of the machine instruction.
  Value* variable = nullptr;
  const APInt* constant = nullptr;
  if (access.isPrivate() && match(address, m_Add(m_Value(variable), m_APInt(constant)))) {
    return builder.CreatePtrAdd(hostPointer(chunk, access, variable),
                                builder.getInt64(constant->getSExtValue()));
  }
  if (!access.isPrivate() && chunk.compilation.variant.hasPageTable) {
    const bool isVector = address->getType()->isVectorTy();
    address = builder.CreateFreeze(address);
    Value* entry = builder.CreatePtrAdd(
        chunk.contextField(builder.getPtrTy(), offsetof(BlockContext, pageTable)),
        builder.CreateAnd(builder.CreateLShr(address, abi::kPageShift), abi::kPageCount - 1));
    Type* flags = address->getType()->getWithNewBitWidth(8);
    Value* stands = isVector
                        ? static_cast<Value*>(builder.CreateMaskedGather(flags, entry, Align(1)))
                        : builder.CreateLoad(flags, entry);
    Value* offset = chunk.contextField(builder.getInt64Ty(), offsetof(BlockContext, storageOffset));
    Value* moved = builder.CreateSub(address, isVector ? builder.splat(offset) : offset);
    address = builder.CreateSelect(builder.CreateIsNotNull(stands), moved, address);
  }
  return builder.CreatePtrAdd(base, address);
}

Value* harmlessPointer(Chunk& chunk) {
  // The padding in front of shared memory is such a place.
  Value* shared = chunk.contextField(chunk.builder.getPtrTy(), offsetof(BlockContext, shared));
  return chunk.builder.CreatePtrAdd(shared, chunk.builder.getInt64(-kHarmlessReach));
}

Value* Scattered::pointer(IRBuilderBase& builder, Value* index) const {
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, index);
}

Scattered scatter(Chunk& chunk, const Access& access) {
  const bool isTranslated = !access.isPrivate() && chunk.compilation.variant.hasPageTable;
  if (!access.isPrivate() && !isTranslated) {
    if (const auto narrow = scatterNarrow(chunk, access)) return *narrow;
  }
  Value* addresses = chunk.values.vector(access.address);
  if (isTranslated) {
    addresses = cast<GetElementPtrInst>(hostPointer(chunk, access, addresses))->getOperand(1);
  }
  return {baseOf(chunk, access), addresses, 1};
}

Instruction* describeAccess(Instruction* emitted, const Access& access) {
  if (access.space == kScalars) return emitted;
  if (isa<LoadInst>(emitted) &&
      (access.space == Space::Parameter || access.space == Space::Constant)) {
    emitted->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(emitted->getContext(), {}));
  }
  // Type-based alias analysis serves for address spaces: a generic pointer may lead to any.
  MDBuilder metadata(emitted->getContext());
  MDNode* kind = metadata.createTBAAScalarTypeNode("generic", metadata.createTBAARoot("spaces"));
  if (access.space != Space::Generic) {
    kind = metadata.createTBAAScalarTypeNode(std::to_string(static_cast<unsigned>(access.space)),
                                             kind);
  }
  emitted->setMetadata(LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(kind, kind, 0));
  return emitted;
}

}  // namespace lockstep::simd
