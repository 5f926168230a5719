#include "compiler/frontend/ir/checked_build.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <filesystem>

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include "abi/checked_build.h"
#include "support/library_files.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAccess = 16;
constexpr uint64_t kMaxBytesInRegisters = 128;

CallInst* mark(IRBuilder<>& builder, StringRef kind, uint64_t bytes, StringRef variable,
               Value* value) {
  std::string name = (kind + Twine(bytes) + "_").str();
  for (const char c : variable) {
    if (isAlnum(c) || c == '_') name += c;
    if (!isASCII(c)) name += "$$" + toHex(StringRef(&c, 1));  // Inline assembly doubles a $.
  }
  const bool isPure = kind == StringRef(abi::kUnwrittenMark);
  CallInst* call = builder.CreateCall(
      InlineAsm::get(
          FunctionType::get(value->getType(), value->getType(), false),
          "{ .reg .b64 " + name + "; mov.b64 " + name + ", $1; mov.b64 $0, " + name + "; }", "=l,l",
          !isPure),
      value);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  if (isPure) call->setDoesNotAccessMemory();
  return call;
}

bool holdsPrintfArguments(const Type* type) {
  const auto* fields = dyn_cast<StructType>(type);
  return fields != nullptr && fields->hasName() && fields->getName().starts_with("printf_args");
}

bool holdsArray(const Type* type) {
  return type->isArrayTy() || any_of(type->subtypes(), holdsArray);
}

/// The struct may be packed.
void fillFields(IRBuilder<>& builder, Type* type, Value* address, Value* bits) {
  if (auto* fields = dyn_cast<StructType>(type)) {
    for (const auto [index, field] : enumerate(fields->elements())) {
      fillFields(builder, field, builder.CreateStructGEP(type, address, index), bits);
    }
  } else if (type->isPointerTy()) {
    builder.CreateAlignedStore(builder.CreateIntToPtr(bits, type), address, Align(1));
  } else {
    Value* sized =
        builder.CreateZExtOrTrunc(bits, builder.getIntNTy(type->getPrimitiveSizeInBits()));
    builder.CreateAlignedStore(builder.CreateBitCast(sized, type), address, Align(1));
  }
}

/// An array stays in memory, because its address passes through the mark. Other variables go to
/// registers, where the mark is their value until they are written.
void markVariable(AllocaInst& variable) {
  const StringRef name = variable.getName();
  // Parameters and temporaries have names like n.addr and ref.tmp.
  if (!variable.isStaticAlloca() || name.empty() || name.contains('.') || name == "retval" ||
      holdsPrintfArguments(variable.getAllocatedType())) {
    return;
  }
  const uint64_t bytes = variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
  IRBuilder<> builder(variable.getParent(), variable.getParent()->getFirstNonPHIOrDbgOrAlloca());
  DISubprogram* scope = variable.getFunction()->getSubprogram();
  builder.SetCurrentDebugLocation(DILocation::get(scope->getContext(), scope->getLine(), 0, scope));
  if (holdsArray(variable.getAllocatedType()) || bytes > kMaxBytesInRegisters) {
    CallInst* marked = mark(builder, abi::kLocalArrayMark, bytes, name, &variable);
    variable.replaceUsesWithIf(marked, [&](Use& use) {
      return use.getUser() != marked && !cast<Instruction>(use.getUser())->isLifetimeStartOrEnd();
    });
  } else {
    fillFields(builder, variable.getAllocatedType(), &variable,
               mark(builder, abi::kUnwrittenMark, bytes, name, builder.getInt64(0)));
  }
}

/// The array of plain numbers that `address` points into, if it names one.
Value* plainArrayOf(Value* address) {
  Value* variable = getUnderlyingObject(address);
  const auto* global = dyn_cast<GlobalVariable>(variable);
  const auto* local = dyn_cast<AllocaInst>(variable);
  Type* type = global != nullptr  ? global->getValueType()
               : local != nullptr ? local->getAllocatedType()
                                  : nullptr;
  if (type == nullptr || !type->isArrayTy()) return nullptr;
  while (type->isArrayTy()) type = type->getArrayElementType();
  return type->isStructTy() ? nullptr : variable;
}

/// An optimised build copies a float4 with one instruction, and this build with four.
void markAlignment(MemTransferInst& copy) {
  IRBuilder<> builder(&copy);
  for (const auto& [address, alignment] : {std::pair(copy.getRawSource(), copy.getSourceAlign()),
                                           std::pair(copy.getRawDest(), copy.getDestAlign())}) {
    const uint64_t bytes = std::min(alignment.valueOrOne().value(), kWidestAccess);
    const bool mayBeCast =
        isa<LoadInst, CallInst>(getUnderlyingObject(address)) || plainArrayOf(address) != nullptr;
    if (bytes >= 4 && mayBeCast && address->getType() == builder.getPtrTy()) {
      mark(builder, abi::kAlignedMark, bytes, "", address);
    }
  }
}

/// Whether the element's address is used for nothing but an access to it, or to a part of it.
bool isAccessed(const Value& element) {
  return !element.use_empty() && all_of(element.users(), [&](const User* user) {
    if (const auto* part = dyn_cast<GetElementPtrInst>(user)) return isAccessed(*part);
    return getLoadStorePointerOperand(user) == &element || isa<MemTransferInst>(user);
  });
}

/// Nothing for a whole variable, which has checks of its own, and for `a[0][i]`, with which
/// programs walk through all rows. Else the member's name, or no name for a row.
std::optional<StringRef> nameOfPart(const Value& array, const Type* type) {
  if (const auto* part = dyn_cast<GetElementPtrInst>(&array)) {
    if (part->getSourceElementType()->isStructTy()) return part->getName().rtrim("0123456789");
    return part->hasAllZeroIndices() ? std::nullopt : std::optional<StringRef>("");
  }
  // clang folds constant steps into a shared or global variable.
  const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(&array));
  const auto* fields =
      variable != nullptr ? dyn_cast<StructType>(variable->getValueType()) : nullptr;
  return fields != nullptr && is_contained(fields->elements(), type) ? std::optional<StringRef>("")
                                                                     : std::nullopt;
}

/// An index that leaves a row or a member stays within the variable, so only the type shows it.
void markIndex(GetElementPtrInst& element) {
  const auto* array = dyn_cast<ArrayType>(element.getSourceElementType());
  // A last member with one element stands for more.
  if (array == nullptr || array->getNumElements() <= 1 || array->getNumElements() > INT32_MAX ||
      element.getNumIndices() != 2 || isa<Constant>(element.getOperand(2)) || !isAccessed(element))
    return;
  IRBuilder<> builder(&element);
  if (const auto name = nameOfPart(*element.getPointerOperand(), array)) {
    mark(builder, abi::kIndexMark, array->getNumElements(), *name,
         builder.CreateSExt(element.getOperand(2), builder.getInt64Ty()));
  }
}

void markPrinted(StoreInst& store) {
  const auto* field = dyn_cast<GetElementPtrInst>(store.getPointerOperand());
  Value* value = store.getValueOperand();
  Type* type = value->getType();
  if (field == nullptr || !holdsPrintfArguments(field->getSourceElementType()) ||
      isa<Constant>(value) ||
      !(type->isIntegerTy(32) || type->isIntegerTy(64) || type->isDoubleTy()))
    return;
  IRBuilder<> builder(&store);
  mark(builder, abi::kUsedMark, type->getPrimitiveSizeInBits() / 8, "",
       builder.CreateZExtOrBitCast(value, builder.getInt64Ty()));
}

/// An index that overflows is found as out of bounds.
bool isOnlyIndex(const Value& value) {
  return all_of(value.users(), [](const User* user) {
    return isa<GetElementPtrInst>(user) ||
           (isa<SExtInst, ZExtInst, OverflowingBinaryOperator>(user) && isOnlyIndex(*user));
  });
}

void markArithmetic(BinaryOperator& operation) {
  Type* type = operation.getType();
  if (!type->isIntegerTy(32) && !type->isIntegerTy(64)) return;
  IRBuilder<> builder(&operation);
  Value *left = operation.getOperand(0), *right = operation.getOperand(1);
  if (operation.isIntDivRem()) {
    if (!isa<Constant>(right))
      mark(builder, abi::kDivisorMark, 1, "", builder.CreateZExt(right, builder.getInt64Ty()));
    return;
  }
  const Intrinsic::ID checked =
      operation.getOpcode() == Instruction::Add   ? Intrinsic::sadd_with_overflow
      : operation.getOpcode() == Instruction::Sub ? Intrinsic::ssub_with_overflow
      : operation.getOpcode() == Instruction::Mul ? Intrinsic::smul_with_overflow
                                                  : Intrinsic::not_intrinsic;
  // ++ and -- are many, and take two billion steps to overflow.
  const bool counts =
      operation.getName().starts_with("inc") || operation.getName().starts_with("dec");
  // `(1 << lane) - 1` is the usual mask of the lower lanes, for lane 31 too.
  const bool masks =
      operation.getOpcode() == Instruction::Sub && isa<ShlOperator>(left) && isa<Constant>(right);
  if (masks || checked == Intrinsic::not_intrinsic || !operation.hasNoSignedWrap() || counts ||
      isOnlyIndex(operation))
    return;
  Value* overflows =
      builder.CreateExtractValue(builder.CreateBinaryIntrinsic(checked, left, right), 1);
  mark(builder, abi::kOverflowMark, 1, "", builder.CreateZExt(overflows, builder.getInt64Ty()));
}

/// LLVM would clear a large array a byte at a time, and each store is checked.
void clearByWords(MemSetInst& fill) {
  const auto* bytes = dyn_cast<ConstantInt>(fill.getLength());
  if (bytes == nullptr || bytes->getZExtValue() < kMaxBytesInRegisters ||
      bytes->getZExtValue() % 4 != 0 || fill.getDestAlign().valueOrOne() < 4 ||
      !PatternMatch::match(fill.getValue(), PatternMatch::m_Zero()))
    return;
  IRBuilder<> builder(&fill);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(
      builder.getInt64(bytes->getZExtValue() / 4), fill.getIterator());
  builder.SetInsertPoint(body->getParent(), body->getIterator());
  builder.CreateStore(builder.getInt32(0),
                      builder.CreateGEP(builder.getInt32Ty(), fill.getRawDest(), index));
  fill.eraseFromParent();
}

void markRestricted(Function& kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument& argument : kernel.args()) {
    if (argument.hasNoAliasAttr() && !argument.hasByValAttr())
      mark(builder, abi::kRestrictMark, 1, argument.getName(), &argument);
  }
}

}  // namespace

bool isLibraryCode(const DIScope* scope) {
  if (scope == nullptr) return true;
  return isLibraryFile(
      (std::filesystem::path(scope->getDirectory().str()) / scope->getFilename().str()).string());
}

void markDeviceCode(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.getCallingConv() != CallingConv::PTX_Kernel) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
    if (isLibraryCode(function.getSubprogram())) continue;
    const auto all = to_vector(make_pointer_range(instructions(function)));
    for (Instruction* instruction : all) {
      if (auto* copy = dyn_cast<MemTransferInst>(instruction)) markAlignment(*copy);
      if (auto* element = dyn_cast<GetElementPtrInst>(instruction)) markIndex(*element);
      if (auto* store = dyn_cast<StoreInst>(instruction)) markPrinted(*store);
      if (auto* operation = dyn_cast<BinaryOperator>(instruction)) markArithmetic(*operation);
    }
    if (function.getCallingConv() == CallingConv::PTX_Kernel) markRestricted(function);
    for (Instruction* instruction : all) {
      if (auto* variable = dyn_cast<AllocaInst>(instruction)) markVariable(*variable);
    }
    for (Instruction* instruction : all) {
      if (auto* fill = dyn_cast<MemSetInst>(instruction)) clearByWords(*fill);
    }
  }
}

void blameCallers(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      DILocation* place = instruction.getDebugLoc();
      // CUB computes with unwritten data on purpose, so the checker must know its lines.
      while (place != nullptr && isLibraryCode(place->getScope()) &&
             !place->getFilename().contains("/cub/")) {
        place = place->getInlinedAt();
      }
      if (place != nullptr) instruction.setDebugLoc(place);
    }
  }
}

}  // namespace lockstep::compiler
