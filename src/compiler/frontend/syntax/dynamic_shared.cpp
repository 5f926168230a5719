// clang describes only definitions to a debugger, and dynamic shared memory never has one.
#include <clang/AST/ASTConsumer.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/frontend/syntax/ast_passes.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

struct SharedDeclarations : DynamicRecursiveASTVisitor {
  explicit SharedDeclarations(ASTConsumer& generator) : generator(generator) {}

  bool VisitDeclRefExpr(DeclRefExpr* use) override {
    auto* variable = dyn_cast<VarDecl>(use->getDecl());
    if (variable != nullptr && variable->hasAttr<CUDASharedAttr>() &&
        variable->hasExternalStorage() && !variable->getType()->isDependentType() &&
        !variable->getLexicalDeclContext()->isDependentContext() &&
        described.insert(variable).second) {
      generator.CompleteExternalDeclaration(variable);
    }
    return true;
  }

  ASTConsumer& generator;
  llvm::SmallPtrSet<VarDecl*, 4> described;
};

}  // namespace

AstPass describeDynamicShared(ASTConsumer& generator) {
  return std::make_unique<SharedDeclarations>(generator);
}

}  // namespace lockstep::compiler
