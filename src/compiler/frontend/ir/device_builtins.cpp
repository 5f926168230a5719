// Gives meaning to the names that device code uses and that no header can define.
#include "compiler/frontend/ir/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace lockstep::compiler {
namespace {

using namespace llvm;

Value* readAxis(IRBuilder<>& builder, StringRef special, int64_t axis) {
  const std::string name = ("llvm.nvvm.read.ptx.sreg." + special + "." + Twine("xyz"[axis])).str();
  return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name), {});
}

/// `threadIdx.x` reads its register where it stands, so that unoptimised code needs no memory.
void readAxesInPlace(Value& address, StringRef special, const DataLayout& layout) {
  for (User* user : to_vector(address.users())) {
    auto* load = dyn_cast<LoadInst>(user);
    int64_t offset = 0;
    if (isa<ConstantExpr>(user)) {
      readAxesInPlace(*user, special, layout);
    } else if (load != nullptr && load->getType()->isIntegerTy(32) &&
               isa<GlobalVariable>(GetPointerBaseWithConstantOffset(&address, offset, layout)) &&
               is_contained({0, 4, 8}, offset)) {
      IRBuilder<> builder(load);
      load->replaceAllUsesWith(readAxis(builder, special, offset / 4));
      load->eraseFromParent();
    }
  }
}

/// A function that needs the whole vector, or its address, gets a copy.
void copyIntoFunctions(Constant& address, StringRef special) {
  convertUsersOfConstantsToInstructions({&address});
  DenseMap<Function*, Value*> copies;
  for (Use& use : make_early_inc_range(address.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    Value*& copy = copies[user->getFunction()];
    if (copy == nullptr) {
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      IRBuilder<> builder(&entry, entry.begin());
      Type* word = builder.getInt32Ty();
      copy = builder.CreateAlloca(ArrayType::get(word, 3));
      for (unsigned axis = 0; axis < 3; ++axis) {
        builder.CreateStore(readAxis(builder, special, axis),
                            builder.CreateConstGEP1_32(word, copy, axis));
      }
    }
    use.set(copy);
  }
}

/// Empty unless all its operands are of its own floating type.
std::string nameInLibrary(const Function& function) {
  Type* real = function.getReturnType();
  if ((!real->isFloatTy() && !real->isDoubleTy()) ||
      !all_of(function.args(),
              [&](const Argument& operand) { return operand.getType() == real; })) {
    return {};
  }
  StringRef name = function.getName();
  if (name.consume_front("llvm.")) {
    name = name.rsplit('.').first;
  } else if (real->isFloatTy()) {
    name.consume_back("f");
  }
  if (name == "pow") name = "generalPow";
  return ("_ZN10__lockstep4math" + Twine(name.size()) + name + "E").str() +
         std::string(function.arg_size(), real->isFloatTy() ? 'f' : 'd');
}

/// The rest of LLVM's mathematics is an instruction or two of PTX.
bool needsLibrary(const Function& function) {
  return function.isDeclaration() && !function.use_empty() &&
         (!function.isIntrinsic() ||
          Regex("^llvm\\.(a?(cos|sin|tan)[h2]?|(exp|log)(2|10)?|pow)\\.f")
              .match(function.getName()));
}

}  // namespace

void readSpecialRegisters(Module& module) {
  for (const auto [name, special] : {std::pair("threadIdx", "tid"),
                                     {"blockIdx", "ctaid"},
                                     {"blockDim", "ntid"},
                                     {"gridDim", "nctaid"}}) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    if (variable == nullptr) continue;
    readAxesInPlace(*variable, special, module.getDataLayout());
    copyIntoFunctions(
        *ConstantExpr::getAddrSpaceCast(variable, PointerType::getUnqual(module.getContext())),
        special);
    variable->removeDeadConstantUsers();
    if (variable->use_empty()) variable->eraseFromParent();
  }
}

void supplyMathFunctions(Module& module, const std::string& library) {
  std::unique_ptr<Module> source;
  for (Function* wanted : to_vector(make_pointer_range(module))) {
    const std::string name = needsLibrary(*wanted) ? nameInLibrary(*wanted) : "";
    if (name.empty()) continue;
    SMDiagnostic failure;
    if (!source) source = getLazyIRFileModule(library, failure, module.getContext());
    if (!source || source->getFunction(name) == nullptr) continue;
    const FunctionCallee ours = module.getOrInsertFunction(name, wanted->getFunctionType());
    for (User* user : to_vector(wanted->users())) {
      if (auto* call = dyn_cast<CallInst>(user)) call->setCalledFunction(ours);
    }
  }
  if (!source) return;
  Linker::linkModules(module, std::move(source), Linker::LinkOnlyNeeded,
                      [](Module& linked, const StringSet<>& added) {
                        internalizeModule(linked, [&](const GlobalValue& value) {
                          return !added.contains(value.getName());
                        });
                      });
}

}  // namespace lockstep::compiler
