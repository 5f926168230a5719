// C++ lets only integers be constants by being const. nvcc folds `const float` too:
//
//     const float sigma = 1.5f;
//     const int radius = 2 * sigma;
//     __shared__ int taps[2 * radius + 1];
#include <clang/AST/ASTContext.h>

#include "compiler/frontend/syntax/ast_passes.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

struct FloatConstants : DynamicRecursiveASTVisitor {
  bool TraverseStmt(Stmt*) override { return true; }

  bool VisitVarDecl(VarDecl* variable) override {
    const QualType type = variable->getType();
    // The host may overwrite a variable that is on the device.
    if (variable->isFileVarDecl() && !variable->isTemplated() && type->isRealFloatingType() &&
        type.isConstQualified() && !type.isVolatileQualified() && variable->hasInit() &&
        variable->hasConstantInitialization() &&
        !isWrittenWith<CUDADeviceAttr, CUDAConstantAttr>(*variable)) {
      variable->setConstexpr(true);
    }
    return true;
  }
};

}  // namespace

AstPass promoteFloatConstants() { return std::make_unique<FloatConstants>(); }

}  // namespace lockstep::compiler
