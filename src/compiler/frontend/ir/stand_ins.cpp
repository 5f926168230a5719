// gdb must accept `break blur.cu:33 if i == 77` before the program runs, but it learns of a kernel
// only at its first launch. So the host's module gets a function that never runs for each one of
// the device, with the same name, lines and variables.
#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/debug_build.h"
#include "compiler/build/image.h"
#include "compiler/frontend/ir/debug_metadata.h"
#include "ptx/syntax/parser.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// The host's module holds the device's PTX as a constant.
std::unique_ptr<Module> outlineIn(const Module& host) {
  for (const GlobalVariable& constant : host.globals()) {
    const auto* data = dyn_cast_or_null<ConstantDataArray>(
        constant.hasInitializer() ? constant.getInitializer() : nullptr);
    if (data == nullptr || !constant.getSection().contains("fatbin")) continue;
    const std::string_view image = data->getRawDataValues();
    const std::vector<Unit> units = unitsIn(image, "");
    const ptx::Module code = ptx::parse(units.empty() ? image : units[0].image.front().ptx);
    const auto found = code.variableIndex.find(abi::kOutlineVariable);
    if (found == code.variableIndex.end()) continue;
    const ptx::Variable& variable = code.variables[found->second];
    std::string bytes(variable.initialBytes.begin(), variable.initialBytes.end());
    bytes.resize(variable.bytes);
    return cantFail(parseBitcodeFile(MemoryBufferRef(bytes, ""), host.getContext()));
  }
  return nullptr;
}

/// The variables that a condition in the function may name, from whichever of its scopes.
MapVector<StringRef, DIType*> variablesOf(const MDNode& entry, const Module& outline,
                                          DIBuilder& builder) {
  MapVector<StringRef, DIType*> variables;
  const auto add = [&](const Metadata* node) {
    const auto* variable = cast<DIVariable>(node);
    if (!variable->getName().empty()) variables.insert({variable->getName(), variable->getType()});
  };
  for (const MDOperand& pair : cast<MDTuple>(entry.getOperand(abi::kVariables))->operands())
    add(cast<MDNode>(pair)->getOperand(0));
  for (const MDNode* global : outline.getNamedMetadata(abi::kOutlineGlobals)->operands())
    add(global->getOperand(abi::kGlobalDescription));
  // gdb looks for members only when it evaluates, so any type will do.
  for (const char* name : {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"})
    variables.insert({name, builder.createBasicType("int", 32, dwarf::DW_ATE_signed)});
  return variables;
}

bool isInFunction(const DIScope* scope) {
  return scope != nullptr && (isa<DILocalScope>(scope) || isInFunction(scope->getScope()));
}

/// It is private to its unit and declared in no class, so that `print v.length()` finds the real
/// one.
DISubprogram* describeStandIn(Module& module, const Module& outline, const MDNode& entry) {
  const auto* real = cast<DISubprogram>(entry.getOperand(abi::kSubprogram));
  DIBuilder builder(module, /*AllowUnresolved=*/true, real->getUnit());
  DISubprogram* description = builder.createFunction(
      isInFunction(real->getScope()) ? real->getFile() : real->getScope(), real->getName(),
      real->getLinkageName(), real->getFile(), real->getLine(),
      MDNode::replaceWithUniqued(real->getType()->cloneWithCC(dwarf::DW_CC_nocall)),
      real->getScopeLine(), DINode::FlagPrototyped,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit, real->getTemplateParams());
  for (const auto& [name, type] : variablesOf(entry, outline, builder)) {
    builder.createAutoVariable(description, name, real->getFile(), real->getLine(), type,
                               /*AlwaysPreserve=*/true);
  }
  builder.finalizeSubprogram(description);
  return description;
}

Function* createStandIn(Module& module, DISubprogram& description, const MDNode& entry) {
  IRBuilder<> builder(module.getContext());
  auto* function = Function::Create(
      FunctionType::get(builder.getVoidTy(), false), Function::InternalLinkage,
      cast<MDString>(entry.getOperand(abi::kFunctionName))->getString() + ".stand_in", module);
  function->setSubprogram(&description);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  for (const MDOperand& place : cast<MDTuple>(entry.getOperand(abi::kPlaces))->operands()) {
    // Without its inner scopes, a line has one address.
    const auto* exact = cast<DILocation>(place);
    builder.SetCurrentDebugLocation(DILocation::get(
        module.getContext(), exact->getLine(), 0,
        DILexicalBlockFile::get(module.getContext(), &description, exact->getFile(), 0)));
    callAssembly(builder, "nop");
  }
  // For a method in an unnamed namespace, `print` still finds this one. It must not get a result.
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
  return function;
}

void hideHostCopies(Module& module, const Module& outline) {
  SmallPtrSet<Metadata*, 8> hidden;
  for (const MDNode* entry : outline.getNamedMetadata(abi::kOutlineGlobals)->operands()) {
    const StringRef name = cast<MDString>(entry->getOperand(abi::kGlobalName))->getString();
    if (GlobalVariable* copy = module.getNamedGlobal(name)) {
      hidden.insert(copy->getMetadata(LLVMContext::MD_dbg));
      copy->eraseMetadata(LLVMContext::MD_dbg);
    }
  }
  for (DICompileUnit* unit : module.debug_compile_units()) {
    unit->replaceGlobalVariables(without(module.getContext(), unit->getGlobalVariables(),
                                         [&](auto* entry) { return hidden.contains(entry); }));
  }
}

}  // namespace

void addStandIns(Module& module, const Folders& toolkitHeaders) {
  for (Function& function : module) {
    const DISubprogram* description = function.getSubprogram();
    if (description != nullptr && (function.getName().contains("__device_stub__") ||
                                   isIn(toolkitHeaders, description->getFile()))) {
      stripDebugInfo(function);
    }
  }
  std::unique_ptr<Module> outline;
  try {
    outline = outlineIn(module);
  } catch (const UserError&) {
    return;  // The driver has warned that the CPU device cannot load this code.
  }
  if (!outline) return;
  hideHostCopies(module, *outline);

  DICompileUnit* unit = *outline->debug_compile_units_begin();
  unit->replaceGlobalVariables(
      without(module.getContext(), unit->getGlobalVariables(),
              [](auto* entry) { return !entry->getExpression()->isConstant(); }));
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
  SmallVector<GlobalValue*> standIns;
  for (const MDNode* entry : outline->getNamedMetadata(abi::kOutlineFunctions)->operands()) {
    standIns.push_back(createStandIn(module, *describeStandIn(module, *outline, *entry), *entry));
  }
  appendToUsed(module, standIns);
}

}  // namespace lockstep::compiler
