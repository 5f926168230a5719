#include "compiler/frontend/debug_build.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/debug_build.h"
#include "compiler/image.h"
#include "ptx/parser.h"

namespace lockstep::compiler {
namespace {

using namespace llvm;

/// Holds a function's variables from the first pass to the last.
constexpr StringLiteral kVariablesKind = "lockstep.variables";

bool isIn(const Folders& folders, const DIFile* file) {
  if (file == nullptr) return true;
  const auto normal = [](const std::filesystem::path& path) {
    return absolute(path).lexically_normal().string();
  };
  const std::string path =
      normal(std::filesystem::path(file->getDirectory().str()) / file->getFilename().str());
  return any_of(folders, [&](const auto& folder) { return path.starts_with(normal(folder / "")); });
}

template <class List, class Predicate>
MDTuple* without(LLVMContext& context, const List& list, Predicate isUnwanted) {
  SmallVector<Metadata*> kept;
  for (auto* element : list) {
    if (!isUnwanted(element)) kept.push_back(element);
  }
  return MDTuple::get(context, kept);
}

void callAssembly(IRBuilder<>& builder, const Twine& text, ArrayRef<Value*> address = {}) {
  auto* type = address.empty()
                   ? FunctionType::get(builder.getVoidTy(), false)
                   : FunctionType::get(builder.getVoidTy(), address[0]->getType(), false);
  builder.CreateCall(InlineAsm::get(type, text.str(), address.empty() ? "" : "l", true), address)
      ->setDoesNotThrow();
}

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

/// The standard library alone would add thousands of using-declarations.
void forgetLibraries(Module& module, const Folders& libraries) {
  LLVMContext& context = module.getContext();
  const auto isLibrary = [&](const auto* node) { return isIn(libraries, node->getFile()); };
  for (DICompileUnit* unit : module.debug_compile_units()) {
    unit->replaceImportedEntities(without(context, unit->getImportedEntities(), isLibrary));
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

/// The host's module holds the device's PTX as a constant.
std::unique_ptr<Module> outlineIn(const Module& host) {
  for (const GlobalVariable& constant : host.globals()) {
    const auto* data = dyn_cast_or_null<ConstantDataArray>(
        constant.hasInitializer() ? constant.getInitializer() : nullptr);
    if (data == nullptr || !constant.getSection().contains("fatbin")) continue;
    const std::string_view image = data->getRawDataValues();
    const std::vector<Unit> units = unitsIn(image, "");
    const ptx::Module code = ptx::parse(units.empty() ? image : units[0].code.ptx);
    const auto found = code.variableIndex.find(abi::kOutlineVariable);
    if (found == code.variableIndex.end()) continue;
    const ptx::Variable& variable = code.variables[found->second];
    std::string bytes(variable.initialBytes.begin(), variable.initialBytes.end());
    bytes.resize(variable.bytes);
    return cantFail(parseBitcodeFile(MemoryBufferRef(bytes, ""), host.getContext()));
  }
  return nullptr;
}

Function* createStandIn(Module& module, const MDNode& entry) {
  IRBuilder<> builder(module.getContext());
  auto* function = Function::Create(
      FunctionType::get(builder.getVoidTy(), false), Function::InternalLinkage,
      cast<MDString>(entry.getOperand(abi::kFunctionName))->getString() + ".stand_in", module);
  auto* description = cast<DISubprogram>(entry.getOperand(abi::kSubprogram));
  description->replaceType(
      MDNode::replaceWithUniqued(description->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
  function->setSubprogram(description);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  for (const MDOperand& place : cast<MDTuple>(entry.getOperand(abi::kPlaces))->operands()) {
    // Without its inner scopes, a line has one address.
    const auto* exact = cast<DILocation>(place);
    builder.SetCurrentDebugLocation(DILocation::get(
        module.getContext(), exact->getLine(), 0,
        DILexicalBlockFile::get(module.getContext(), description, exact->getFile(), 0)));
    callAssembly(builder, "nop");
  }
  builder.CreateRetVoid();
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
  unit->replaceGlobalVariables(MDTuple::get(module.getContext(), {}));
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
  SmallVector<GlobalValue*> standIns;
  for (const MDNode* entry : outline->getNamedMetadata(abi::kOutlineFunctions)->operands()) {
    standIns.push_back(createStandIn(module, *entry));
  }
  appendToUsed(module, standIns);
}

}  // namespace lockstep::compiler
