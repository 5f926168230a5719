#include "jit/lower/thread_ir.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

#include "abi/services.h"

namespace lockstep::lower {
namespace {

using namespace llvm;

constexpr StringLiteral kMarkerPrefix = "lockstep.";

enum class Effect { Pure, Meets, Stops };

struct MarkerInfo {
  StringLiteral name;
  Effect effect;
  StringLiteral signature;
};

constexpr MarkerInfo kMarkers[] = {
#define X(name, effect, signature) {"lockstep." #name, Effect::effect, signature},
    LOCKSTEP_MARKERS(X)
#undef X
};

llvm::Type* typeOf(IRBuilderBase& builder, char code) {
  switch (code) {
    case 'b': return builder.getInt1Ty();
    case 'i': return builder.getInt32Ty();
    case 'l': return builder.getInt64Ty();
    default: return builder.getVoidTy();
  }
}

Function* declare(IRBuilderBase& builder, StringRef name, llvm::Type* result,
                  ArrayRef<llvm::Type*> inputs) {
  Module* module = builder.GetInsertBlock()->getModule();
  auto* function = cast<Function>(
      module->getOrInsertFunction(name, FunctionType::get(result, inputs, false)).getCallee());
  function->setDoesNotThrow();
  return function;
}

StringRef calleeName(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

}  // namespace

CallInst* createMarker(IRBuilderBase& builder, Marker marker, ArrayRef<Value*> arguments) {
  const MarkerInfo& info = kMarkers[static_cast<size_t>(marker)];
  SmallVector<llvm::Type*> inputs;
  for (const char code : info.signature.drop_front()) inputs.push_back(typeOf(builder, code));
  Function* function = declare(builder, info.name, typeOf(builder, info.signature[0]), inputs);
  switch (info.effect) {
    case Effect::Pure:
      function->setDoesNotAccessMemory();
      function->setWillReturn();
      function->setSpeculatable();
      break;
    case Effect::Meets: function->setConvergent(); break;
    case Effect::Stops: function->setDoesNotReturn(); break;
  }
  return builder.CreateCall(function, arguments);
}

std::optional<Marker> markerOf(const Value* value) {
  StringRef name = calleeName(value);
  if (!name.consume_front(kMarkerPrefix)) return std::nullopt;
  return StringSwitch<std::optional<Marker>>(name)
#define X(name, effect, signature) .Case(#name, Marker::name)
      LOCKSTEP_MARKERS(X)
#undef X
          .Default(std::nullopt);
}

CallInst* createService(IRBuilderBase& builder, StringRef name, llvm::Type* result,
                        ArrayRef<Value*> arguments) {
  SmallVector<llvm::Type*> inputs;
  for (Value* argument : arguments) inputs.push_back(argument->getType());
  return builder.CreateCall(declare(builder, (abi::kServicePrefix + name).str(), result, inputs),
                            arguments);
}

bool isService(const Value* value) { return calleeName(value).starts_with(abi::kServicePrefix); }

IntegerType* addressType(LLVMContext& context, Space space) {
  const bool isOffset =
      space == Space::Shared || space == Space::Local || space == Space::Parameter;
  return IntegerType::get(context, isOffset ? 32 : 64);
}

Value* createPointer(IRBuilderBase& builder, Space space, Value* address) {
  return builder.CreateIntToPtr(
      builder.CreateZExtOrTrunc(address, addressType(builder.getContext(), space)),
      builder.getPtrTy(static_cast<unsigned>(space)));
}

}  // namespace lockstep::lower
