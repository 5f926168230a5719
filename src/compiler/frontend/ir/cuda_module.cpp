#include "compiler/frontend/ir/steps.h"

#include <clang/Basic/LangOptions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/frontend/syntax/leniency.h"
#include "compiler/protocol.h"
#include "compiler/toolkit.h"
#include "compiler/tune/pipeline.h"
#include "support/demangle.h"
#include "support/encodings.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// What the __managed__ of lockstep/keywords.h leaves on a variable, in both passes.
bool takeManagedMark(GlobalVariable& variable) {
  if (variable.getSection() != "__lockstep_managed") return false;
  variable.setSection("");
  return true;
}

void markManagedVariables(Module& module) {
  LLVMContext& context = module.getContext();
  Metadata* yes = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1));
  for (GlobalVariable& variable : module.globals()) {
    if (!takeManagedMark(variable)) continue;
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(MDNode::get(
            context, {ValueAsMetadata::get(&variable), MDString::get(context, "managed"), yes}));
  }
}

/// Without -rdc no other file can call a device function, so an unused one need not compile.
void hideDeviceFunctions(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.getCallingConv() == CallingConv::PTX_Kernel) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

/// What a GPU does in a call of host code is undefined, and here it is a fault. See leniency.cpp.
void trapInHostFunctions(Module& module) {
  for (Function& function : module) {
    if (function.getSection() != kHostOnlySection) continue;
    function.deleteBody();
    function.setSection("");
    function.setComdat(nullptr);
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
    function.addFnAttr(Attribute::AlwaysInline);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();
  }
}

/// Our texture reference holds a texture object, so a copy of it must read that.
void copyTextureReferences(Module& module) {
  for (Function& function : module) {
    if (function.getIntrinsicID() != Intrinsic::nvvm_texsurf_handle_internal) continue;
    for (User* user : to_vector(function.users())) {
      auto* call = cast<CallInst>(user);
      call->replaceAllUsesWith(IRBuilder<>(call).CreateLoad(call->getType(), call->getOperand(0)));
      call->eraseFromParent();
    }
  }
}

/// With -rdc, clang renames a static variable when it sees host code use it, but leaves the uses
/// in earlier kernels pointing at a declaration of the old name.
void joinRenamedStatics(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    const auto [oldName, suffix] = variable.getName().split("__static__");
    GlobalVariable* stale = suffix.empty() ? nullptr : module.getNamedGlobal(oldName);
    if (stale != nullptr && stale->isDeclaration()) stale->replaceAllUsesWith(&variable);
  }
}

/// An array that a cast reads as vectors lands where that works. See cast_alignment.cpp.
void alignToAccesses(Module& module) {
  const auto require = [](Value* address, Align alignment) {
    auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
    if (variable != nullptr && variable->getAlign() &&
        alignment > variable->getAlign().valueOrOne())
      variable->setAlignment(alignment);
  };
  for (Function& function : module) {
    for (Instruction& access : instructions(function)) {
      if (Value* address = getLoadStorePointerOperand(&access)) {
        require(address, getLoadStoreAlignment(&access));
      } else if (auto* copy = dyn_cast<MemTransferInst>(&access)) {
        require(copy->getRawSource(), copy->getSourceAlign().valueOrOne());
        require(copy->getRawDest(), copy->getDestAlign().valueOrOne());
      }
    }
  }
}

/// PTX has only ASCII names. The back end respells the others, but the host and other files would
/// then not find them.
void rejectForeignNames(Module& module) {
  for (GlobalValue& value : module.global_values()) {
    const auto* function = dyn_cast<Function>(&value);
    const bool isKernel =
        function != nullptr && function->getCallingConv() == CallingConv::PTX_Kernel;
    if (isAscii(value.getName()) || (value.hasLocalLinkage() && !isKernel)) continue;
    if (value.hasLinkOnceLinkage() && value.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED) {
      value.setLinkage(
          GlobalValue::InternalLinkage);  // Declared in a template or an inline function.
      continue;
    }
    module.getContext().emitError(tr(
        "'{0}' needs another name: those of kernels and device variables must be ASCII, as under "
        "nvcc",
        demangled(value.getName().str())));
    value.setName("rejected");
  }
}

bool initialisesProgramData(const User& constant) {
  const StringRef name = constant.getName();
  if (isa<GlobalValue>(constant)) return !name.starts_with("llvm.") && !name.starts_with("__clang");
  return any_of(constant.users(), [](const User* user) { return initialisesProgramData(*user); });
}

/// The host's copy of a managed variable only names it. The runtime knows where it really is.
void redirectManagedVariables(Module& module) {
  PointerType* pointer = PointerType::getUnqual(module.getContext());
  for (GlobalVariable& variable : module.globals()) {
    if (!takeManagedMark(variable)) continue;
    convertUsersOfConstantsToInstructions({&variable});
    const FunctionCallee addressOf =
        module.getOrInsertFunction("__lockstepManagedAddress", pointer, pointer);
    // One call for each block, since a phi must get the same value along every edge from one.
    DenseMap<BasicBlock*, Value*> addresses;
    for (Use* use : to_vector(make_pointer_range(variable.uses()))) {
      auto* user = dyn_cast<Instruction>(use->getUser());
      if (user == nullptr && initialisesProgramData(*use->getUser())) {
        module.getContext().emitError(
            tr("the address of the __managed__ variable '{0}' is not a constant; take it inside a "
               "function",
               variable.getName()));
        break;
      }
      if (user == nullptr || user->getFunction()->getName() == "__cuda_register_globals") continue;
      const auto* phi = dyn_cast<PHINode>(user);
      BasicBlock* block = phi != nullptr ? phi->getIncomingBlock(*use) : user->getParent();
      Value*& address = addresses[block];
      if (address == nullptr) {
        address = IRBuilder<>(block, block->getFirstNonPHIOrDbgOrAlloca())
                      .CreateCall(addressOf, &variable);
      }
      use->set(address);
    }
  }
}

/// Without -rdc each file has its own copy of a template kernel, which sees that file's static
/// variables. The linker would merge their stubs, and so launch one copy for all. The stub's name
/// stays, for files that only declare the kernel.
void keepKernelStubsApart(Module& module) {
  for (Function& stub : module) {
    if (stub.isDeclaration() || !stub.isWeakForLinker() ||
        !stub.getName().contains("__device_stub__")) {
      continue;
    }
    const std::string name = stub.getName().str();
    stub.setName(name + ".own");
    GlobalAlias::create(GlobalValue::WeakODRLinkage, name, &stub)
        ->setVisibility(stub.getVisibility());
    stub.setLinkage(GlobalValue::InternalLinkage);
    stub.setComdat(nullptr);
  }
}

/// The constructor of a global object may launch a kernel.
void registerBeforeOtherConstructors(Module& module) {
  constexpr int kFirstPriority = 101;
  transformGlobalCtors(module, [](Constant* entry) {
    Constant* function = entry->getAggregateElement(1);
    if (function->getName() != "__cuda_module_ctor") return entry;
    auto* type = cast<StructType>(entry->getType());
    return ConstantStruct::get(type, ConstantInt::get(type->getElementType(0), kFirstPriority),
                               function, entry->getAggregateElement(2));
  });
}

/// clang names a relocatable unit after its source's relative path, which two folders may share.
void nameUnit(Module& module, const std::string& id) {
  for (GlobalValue& value : module.global_values()) {
    if (value.getName().starts_with("__fatbinwrap")) value.setLinkage(GlobalValue::PrivateLinkage);
    if (value.getName().starts_with("__cudaRegisterLinkedBinary")) {
      value.setName(StringRef(kRegisterUnitPrefix) + id);
    }
  }
}

void choosePortableMath(Module& module) {
  Function* answer = module.getFunction(tune::kIsForGpu);
  if (answer == nullptr) return;
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", answer));
  builder.CreateRet(builder.getFalse());
  answer->setLinkage(GlobalValue::InternalLinkage);
  answer->addFnAttr(Attribute::AlwaysInline);
}

}  // namespace

void adaptCudaModule(Module& module, const clang::LangOptions& language) {
  if (language.CUDAIsDevice) {
    trapInHostFunctions(module);
    readSpecialRegisters(module);
    supplyMathFunctions(module, Toolkit::ours().deviceLibrary());
    choosePortableMath(module);
    copyTextureReferences(module);
    joinRenamedStatics(module);
    markManagedVariables(module);
    alignToAccesses(module);
    if (!language.GPURelocatableDeviceCode) hideDeviceFunctions(module);
    rejectForeignNames(module);
  } else {
    redirectManagedVariables(module);
    if (!language.GPURelocatableDeviceCode) keepKernelStubsApart(module);
    registerBeforeOtherConstructors(module);
    nameUnit(module, language.CUID);
  }
}

}  // namespace lockstep::compiler
