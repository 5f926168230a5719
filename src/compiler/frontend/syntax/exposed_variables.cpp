// The host of a module may set any variable by its name, a static one too. clang would assume that
// one which no code writes keeps its first value, and would mangle the name.
#include <clang/AST/ASTContext.h>

#include "compiler/frontend/syntax/ast_passes.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

struct VariableExposure : DynamicRecursiveASTVisitor {
  bool TraverseStmt(Stmt*) override { return true; }

  bool VisitVarDecl(VarDecl* variable) override {
    if (!variable->isFileVarDecl() || variable->isStaticDataMember() ||
        !isWrittenWith<CUDADeviceAttr, CUDAConstantAttr>(*variable) ||
        variable->isExternallyVisible() || variable->getDescribedVarTemplate() != nullptr) {
      return true;
    }
    ASTContext& context = variable->getASTContext();
    context.CUDADeviceVarODRUsedByHost.insert(variable);
    if (variable->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
        variable->getIdentifier() != nullptr && !variable->hasAttr<AsmLabelAttr>()) {
      variable->addAttr(AsmLabelAttr::CreateImplicit(context, variable->getName()));
    }
    return true;
  }
};

}  // namespace

AstPass exposeDeviceVariables() { return std::make_unique<VariableExposure>(); }

}  // namespace lockstep::compiler
