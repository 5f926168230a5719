// The steps of compile.cpp, in order.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

#include "jit/lower/hooks.h"
#include "jit/simd/compilation.h"
#include "jit/simd/ir.h"
#include "tools/debug/kernel_code.h"

namespace lockstep::debug {

using namespace llvm;

/// What abi/debug_build.h describes, for all units of a module. Keys are names in the PTX.
struct Outlines {
  Outlines(const ptx::Module& code, LLVMContext& context);

  struct Global {
    DIGlobalVariable* description;
    DICompileUnit* unit;
  };

  SmallVector<DICompileUnit*> units;
  std::map<std::string, const MDNode*> functions;
  std::map<std::string, Global> globals;
};

/// They give each instruction its scope, and add calls of two services that makeNative replaces.
std::unique_ptr<lower::Hooks> sourceHooks(const Outlines& outlines);
constexpr StringLiteral kLineService = "line";          ///< () before each line.
constexpr StringLiteral kVariableService = "variable";  ///< (address), with this metadata:
constexpr StringLiteral kVariableKind = "lockstep.variable";

/// A function pointer is a small number, so each call of one becomes a choice among direct calls.
void resolveIndirectCalls(Module& module);

/// Replaces the markers, the services and the address spaces of thread IR.
ThreadNeeds makeNative(Function& kernel, simd::Compilation& compilation);

/// PTX passes everything in integer words. gdb looks where C++ would put it, when `finish` shows a
/// result and when `print` calls a function.
void followCallingConvention(Module& module);

/// Tells gdb of the module's variables, of threadIdx and its kin, and of the session.
void describeGlobals(Module& module, const Outlines& outlines, const device::Function& kernel);

inline SmallVector<Function*> definitionsIn(Module& module) {
  return to_vector(make_filter_range(
      make_pointer_range(module), [](Function* function) { return !function->isDeclaration(); }));
}

}  // namespace lockstep::debug
