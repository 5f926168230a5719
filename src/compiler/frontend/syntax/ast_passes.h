// Our passes over clang's syntax tree. Each visits a declaration of the user's after clang has
// read it, and before code is made for it. ast_passes.cpp says which run when.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include <memory>

namespace clang {
class ASTConsumer;
class Preprocessor;
}  // namespace clang

namespace lockstep::compiler {

using AstPass = std::unique_ptr<clang::DynamicRecursiveASTVisitor>;

/// cast_alignment.cpp: a cast to float4 gives one wide access, as with nvcc.
AstPass trustCastAlignment(clang::ASTContext& context);

/// portability.cpp: warns of, or rejects, what clang accepts and nvcc 13 does not.
AstPass checkPortability(clang::Preprocessor& preprocessor);

/// dynamic_shared.cpp: lets a debugger see `extern __shared__` arrays.
AstPass describeDynamicShared(clang::ASTConsumer& generator);

/// runtime_compilation.cpp: NVRTC's rules for what is not marked for the device.
AstPass requireDeviceCode(bool deviceIsDefault);

/// exposed_variables.cpp: keeps static device variables for cuModuleGetGlobal.
AstPass exposeDeviceVariables();

/// float_constants.cpp: `const float` counts as constexpr where it can, as with nvcc.
AstPass promoteFloatConstants();

/// What a repair calls a program's own definition of warpSize.
constexpr std::string_view kOwnWarpSize = "__ownWarp";

/// clang adds attributes of its own, for example to make a constexpr function a device function.
template <class... Attributes>
bool isWrittenWith(const clang::Decl& declaration) {
  return llvm::any_of(declaration.attrs(), [](const clang::Attr* attribute) {
    return llvm::isa<Attributes...>(attribute) && !attribute->isImplicit();
  });
}

/// The variable that holds what `place` names or points into. Null if a pointer leads there.
clang::VarDecl* variableUnder(clang::Expr* place);

/// Our own error or warning, shown like clang's.
void diagnose(clang::DiagnosticsEngine& engine, clang::DiagnosticsEngine::Level level,
              clang::SourceLocation place, const std::string& text);

}  // namespace lockstep::compiler
