#include "compiler/frontend/ir/debug_build.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/debug_build.h"
#include "compiler/frontend/ir/debug_metadata.h"
#include "support/demangle.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// Holds a function's variables from the first pass to the last.
constexpr StringLiteral kVariablesKind = "lockstep.variables";

/// The mark also keeps the variable in memory. Those of fixed size are marked before the first
/// line.
void markVariables(Function& function) {
  LLVMContext& context = function.getContext();
  const auto start = function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  SmallVector<std::pair<DbgVariableRecord*, Instruction*>> declarations;
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare() && record.getAddress())
        declarations.push_back({&record, &instruction});
    }
  }
  SmallVector<Metadata*> variables;
  for (const auto& [record, next] : declarations) {
    Value* address = record->getAddress();
    const auto* storage = dyn_cast<AllocaInst>(address);
    const bool isFixed = isa<Argument>(address) ||
                         (storage && storage->isStaticAlloca() && storage->comesBefore(&*start));
    IRBuilder<> builder(isFixed ? &*start : next);
    if (isFixed) builder.SetCurrentDebugLocation({});
    const std::string name = std::string(abi::kVariableMark) + std::to_string(variables.size());
    callAssembly(builder, (Twine("{ .reg .b64 ") + name + "; mov.b64 " + name + ", $0; }").str(),
                 address);
    variables.push_back(MDTuple::get(context, {record->getVariable(), record->getExpression()}));
  }
  function.setMetadata(kVariablesKind, MDTuple::get(context, variables));
}

/// Leaves those of the user's files and of the command line.
DIMacroNodeArray usersMacros(LLVMContext& context, DIMacroNodeArray macros,
                             const Folders& libraries) {
  SmallVector<Metadata*> kept;
  for (DIMacroNode* node : macros) {
    const auto* file = dyn_cast<DIMacroFile>(node);
    if (file == nullptr) {
      const auto* macro = cast<DIMacro>(node);
      if (macro->getLine() != 0 || !macro->getName().starts_with("_")) kept.push_back(node);
    } else if (!isIn(libraries, file->getFile())) {
      kept.push_back(DIMacroFile::get(context, file->getMacinfoType(), file->getLine(),
                                      file->getFile(),
                                      usersMacros(context, file->getElements(), libraries)));
    }
  }
  return kept.empty() ? nullptr : MDTuple::get(context, kept);  // LLVM cannot emit an empty list.
}

/// The standard library alone would add thousands of using-declarations and macros.
void forgetLibraries(Module& module, const Folders& libraries) {
  LLVMContext& context = module.getContext();
  const auto isLibrary = [&](const auto* node) { return isIn(libraries, node->getFile()); };
  for (DICompileUnit* unit : module.debug_compile_units()) {
    unit->replaceImportedEntities(without(context, unit->getImportedEntities(), isLibrary));
    unit->replaceMacros(usersMacros(context, unit->getMacros(), libraries));
    unit->replaceRetainedTypes(MDTuple::get(context, {}));
    unit->replaceGlobalVariables(without(context, unit->getGlobalVariables(), [&](auto* entry) {
      return isLibrary(entry->getVariable());
    }));
  }
  for (GlobalVariable& variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression*> entries;
    variable.getDebugInfo(entries);
    if (!entries.empty() && isLibrary(entries[0]->getVariable())) {
      variable.eraseMetadata(LLVMContext::MD_dbg);
    }
  }
}

/// Gives the function's entry in the outline, and leaves it with the lines that PTX can hold.
MDTuple* describeFunction(Function& function, DIBuilder& lines) {
  LLVMContext& context = function.getContext();
  DISubprogram* full = function.getSubprogram();
  // gdb would show the name mangled.
  if (const StringRef name = withoutUnitSuffix(full->getLinkageName());
      name != full->getLinkageName())
    full->replaceLinkageName(MDString::get(context, name));
  DISubprogram* plain =
      lines.createFunction(full->getFile(), function.getName(), "", full->getFile(),
                           full->getLine(), lines.createSubroutineType({}), full->getScopeLine(),
                           DINode::FlagZero, DISubprogram::SPFlagDefinition);
  MapVector<Metadata*, unsigned> columns;
  for (Instruction& instruction : instructions(function)) {
    instruction.dropDbgRecords();
    instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    const DILocation* exact = instruction.getDebugLoc();
    if (exact == nullptr) continue;
    while (exact->getInlinedAt() != nullptr) exact = exact->getInlinedAt();
    auto* place = DILocation::get(context, exact->getLine(), 0, exact->getScope());
    const unsigned column =
        place->getLine() == 0 ? 0 : columns.try_emplace(place, columns.size() + 1).first->second;
    instruction.setDebugLoc(DILocation::get(context, place->getLine(), column,
                                            lines.createLexicalBlockFile(plain, place->getFile())));
  }
  MDNode* variables = function.getMetadata(kVariablesKind);
  function.setMetadata(kVariablesKind, nullptr);
  function.setSubprogram(plain);
  return MDTuple::get(context, {MDString::get(context, function.getName()), full,
                                MDTuple::get(context, to_vector(columns.keys())), variables});
}

std::string bitcodeOfMetadata(const Module& module) {
  ValueToValueMapTy copies;
  const auto outline = CloneModule(module, copies, [](const GlobalValue*) { return false; });
  for (NamedMDNode& list : make_early_inc_range(outline->named_metadata())) {
    if (list.getName().starts_with("nvvm")) list.eraseFromParent();
  }
  for (GlobalValue* value : to_vector(make_pointer_range(outline->global_values()))) {
    value->removeDeadConstantUsers();
    value->eraseFromParent();
  }
  std::string bytes;
  raw_string_ostream stream(bytes);
  WriteBitcodeToFile(*outline, stream);
  return bytes;
}

}  // namespace

void markDebuggedCode(Module& module, const Folders& libraries) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const DISubprogram* description = function.getSubprogram();
    const bool isShown =
        description != nullptr && (function.getCallingConv() == CallingConv::PTX_Kernel ||
                                   !isIn(libraries, description->getFile()));
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(isShown ? Attribute::AlwaysInline : Attribute::NoInline);
    function.addFnAttr(isShown ? Attribute::NoInline : Attribute::AlwaysInline);
    if (isShown) {
      markVariables(function);
    } else {
      stripDebugInfo(function);
    }
  }
  forgetLibraries(module, libraries);
}

void packOutline(Module& module) {
  LLVMContext& context = module.getContext();
  if (module.debug_compile_units().empty()) return;
  NamedMDNode* globals = module.getOrInsertNamedMetadata(abi::kOutlineGlobals);
  for (GlobalVariable& variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression*> entries;
    variable.getDebugInfo(entries);
    if (entries.empty() || entries[0]->getVariable()->getName().empty()) continue;
    globals->addOperand(MDTuple::get(
        context, {MDString::get(context, variable.getName()), entries[0]->getVariable()}));
  }
  for (GlobalVariable& variable : module.globals()) variable.eraseMetadata(LLVMContext::MD_dbg);

  DIBuilder lines(module);
  DICompileUnit* full = *module.debug_compile_units_begin();
  DICompileUnit* plain =
      lines.createCompileUnit(dwarf::DW_LANG_C_plus_plus, full->getFile(), "Lockstep", false, "", 0,
                              "", DICompileUnit::DebugDirectivesOnly);
  NamedMDNode* functions = module.getOrInsertNamedMetadata(abi::kOutlineFunctions);
  for (Function& function : module) {
    if (function.isDeclaration()) {
      function.setSubprogram(nullptr);
    } else if (function.getSubprogram() != nullptr) {
      functions->addOperand(describeFunction(function, lines));
    } else {
      stripDebugInfo(function);
    }
  }
  lines.finalize();

  NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  units->clearOperands();
  units->addOperand(full);
  Constant* outline = ConstantDataArray::getString(context, bitcodeOfMetadata(module), false);
  units->setOperand(0, plain);
  globals->eraseFromParent();
  functions->eraseFromParent();
  constexpr unsigned kGlobalSpace = 1;
  appendToCompilerUsed(
      module, new GlobalVariable(module, outline->getType(), true, GlobalValue::InternalLinkage,
                                 outline, abi::kOutlineVariable, nullptr,
                                 GlobalValue::NotThreadLocal, kGlobalSpace));
}

}  // namespace lockstep::compiler
