#include "simd/vector/addresses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/services.h"
#include "simd/thread/passes.h"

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

/// Reports the first of the `misaligned` lanes. No value need survive that call.
void faultIfAny(Chunk& chunk, const Access& access, Mask misaligned) {
  LaneBuilder& builder = chunk.builder;
  BasicBlock *fault = builder.createBlock("fault"), *after = builder.createBlock();
  builder.CreateCondBr(builder.any(misaligned), fault, after);
  builder.SetInsertPoint(fault);

  const abi::Dim3 block = chunk.layout.block;
  const auto first = [&](unsigned axis) { return chunk.output.getArg(kFirstThread + axis); };
  Value* row = builder.CreateAdd(builder.CreateMul(first(2), builder.getInt32(block.y)), first(1));
  Value* start = builder.CreateAdd(builder.CreateMul(row, builder.getInt32(block.x)), first(0));
  Value* distances = builder.constants(start->getType(), [&](unsigned lane) {
    return chunk.layout.coordinate(lane, 0) + chunk.layout.coordinate(lane, 1) * block.x;
  });
  Value* lane =
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, builder.toBits(misaligned), builder.getTrue());
  const auto ofLane = [&](Value* vector) {
    Type* element = vector->getType()->getScalarType();
    return builder.CreateLoad(element, builder.CreateGEP(element, builder.spill(vector), lane));
  };
  callService(
      builder, (Twine(abi::kServicePrefix) + "fault").str(), builder.getVoidTy(),
      {chunk.output.getArg(kContext),
       builder.getInt32(static_cast<uint32_t>(abi::Fault::Misaligned)),
       builder.CreateAdd(start, ofLane(distances)),
       builder.CreateZExt(ofLane(chunk.values.vector(access.address)), builder.getInt64Ty())});
  builder.CreateUnreachable();
  builder.SetInsertPoint(after);
}

}  // namespace

// A leader that is on and has an unsigned index of -1 must fault, as it would on a GPU.
Value* leaderAddress(Chunk& chunk, Value* address, unsigned leader, Mask mask) {
  Value* anchored = chunk.values.lane(address, leader);
  if (!chunk.shapes.of(address).assumesNoWrap) return anchored;
  Value* exact = exactLane(chunk, address, leader, 0);
  return mask ? chunk.builder.CreateSelect(chunk.builder.any(mask, LaneSet().set(leader)), exact,
                                           anchored)
              : exact;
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
  if (!access.isPrivate() && chunk.compilation.variant.registeredMemory) {
    const auto field = [&](size_t offset) {
      Value* value = chunk.contextField(builder.getInt64Ty(), offset);
      return address->getType()->isVectorTy() ? builder.splat(value) : value;
    };
    Value* inside = builder.CreateSub(address, field(offsetof(BlockContext, registeredBegin)));
    Value* isRegistered =
        builder.CreateICmpULT(inside, field(offsetof(BlockContext, registeredBytes)));
    Value* moved = builder.CreateSub(address, field(offsetof(BlockContext, storageOffset)));
    address = builder.CreateSelect(isRegistered, moved, address);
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
  const bool isTranslated = !access.isPrivate() && chunk.compilation.variant.registeredMemory;
  if (!access.isPrivate() && !isTranslated) {
    if (const auto narrow = scatterNarrow(chunk, access)) return *narrow;
  }
  Value* addresses = chunk.values.vector(access.address);
  if (isTranslated) {
    addresses = cast<GetElementPtrInst>(hostPointer(chunk, access, addresses))->getOperand(1);
  }
  return {baseOf(chunk, access), addresses, 1};
}

void checkAlignment(Chunk& chunk, const Access& access, Mask mask) {
  if (!needsAlignmentCheck(*access.instruction)) return;
  LaneBuilder& builder = chunk.builder;
  const uint64_t lowBits = access.align.value() - 1;
  const auto misalignedLanes = [&] {
    Value* low = builder.CreateTrunc(chunk.values.vector(access.address),
                                     builder.wide(builder.getInt32Ty()));
    return builder.both(mask,
                        builder.toMask(builder.CreateIsNotNull(builder.CreateAnd(low, lowBits))));
  };

  const Shape shape = chunk.shapes.of(access.address);
  Value* isSuspect = nullptr;
  if (!shape.isVarying() && all_of(seq(builder.lanes()), [&](unsigned lane) {
        return (shape.offset(lane) & lowBits) == 0;
      })) {
    Value* bits = Constant::getNullValue(access.address->getType());
    for (const unsigned leader : shape.leaders()) {
      bits = builder.CreateOr(chunk.values.lane(access.address, leader), bits);
    }
    isSuspect = builder.CreateIsNotNull(builder.CreateAnd(bits, lowBits));
  } else {
    isSuspect = builder.any(misalignedLanes());
  }

  builder.branch(builder.CreateNot(isSuspect), nullptr, [&] {
    faultIfAny(chunk, access, misalignedLanes());
    return nullptr;
  });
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
