#include "jit/simd/ir.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

#include "support/language.h"

namespace lockstep::simd {
namespace {

unsigned pointerIndex(const Instruction& access) { return isa<StoreInst>(access) ? 1 : 0; }

}  // namespace

std::optional<Access> Access::of(Instruction& instruction) {
  const auto describe = [&](Type* type, Align align) {
    auto* pointer = cast<IntToPtrInst>(instruction.getOperand(pointerIndex(instruction)));
    return Access{&instruction, Space{pointer->getAddressSpace()}, pointer->getOperand(0), type,
                  align};
  };
  if (isa<LoadInst, StoreInst>(instruction)) {
    return describe(getLoadStoreType(&instruction), getLoadStoreAlignment(&instruction));
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return describe(update->getType(), update->getAlign());
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return describe(swap->getNewValOperand()->getType(), swap->getAlign());
  }
  return std::nullopt;
}

void Access::moveTo(Space newSpace, Value* newAddress) const {
  IRBuilder<> builder(instruction);
  replace(cast<Instruction>(instruction->getOperand(pointerIndex(*instruction))), nullptr);
  instruction->setOperand(pointerIndex(*instruction), castAddress(builder, newSpace, newAddress));
}

Value* castAddress(IRBuilderBase& builder, Space space, Value* address) {
  return builder.Insert(new IntToPtrInst(address, builder.getPtrTy(static_cast<unsigned>(space))));
}

Value* threadElement(IRBuilderBase& builder, uint32_t start, unsigned bytes) {
  Value* offset =
      builder.CreateMul(createMarker(builder, Marker::LinearThread), builder.getInt32(bytes));
  return castAddress(builder, kFrame, builder.CreateAdd(offset, builder.getInt32(start)));
}

Type* storedType(Type* type) {
  if (!type->isIntegerTy()) return type;
  const unsigned bits = type->getIntegerBitWidth();
  return IntegerType::get(type->getContext(), bits == 1 ? 32 : std::max(8U, bit_ceil(bits)));
}

bool isArithmetic(const Instruction& instruction) {
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(
             instruction) ||
         (isa<IntrinsicInst>(instruction) && !instruction.mayReadOrWriteMemory());
}

bool isAddition(const Value* value) {
  if (const auto* bitwise = dyn_cast<PossiblyDisjointInst>(value)) return bitwise->isDisjoint();
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && instruction->getOpcode() == Instruction::Add;
}

bool meetsWarp(const Instruction& instruction) {
  const auto marker = markerOf(&instruction);
  return marker && lower::hasMembers(*marker);
}

SmallVector<CallInst*> callsOf(Function& function, Marker marker) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (markerOf(&instruction) == marker) calls.push_back(cast<CallInst>(&instruction));
  }
  return calls;
}

uint64_t constantOperand(const Instruction& instruction, unsigned index) {
  return cast<ConstantInt>(instruction.getOperand(index))->getZExtValue();
}

void replace(Instruction* instruction, Value* replacement) {
  if (!instruction->use_empty()) {
    instruction->replaceAllUsesWith(replacement ? replacement
                                                : PoisonValue::get(instruction->getType()));
  }
  instruction->eraseFromParent();
}

std::string placeOf(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  if (location == nullptr || location->getLine() == 0) return tr("an unknown line");
  return (sys::path::filename(location->getFilename()) + ":" + Twine(location->getLine())).str();
}

}  // namespace lockstep::simd
