// Under NVRTC there is no host. A function or variable that is not marked for the device is an
// error, unless -default-device is given. The prelude then moves the functions, and this the rest.
#include <clang/AST/ASTContext.h>

#include "compiler/frontend/syntax/ast_passes.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

class RuntimeRules : public DynamicRecursiveASTVisitor {
 public:
  explicit RuntimeRules(bool deviceIsDefault) : deviceIsDefault_(deviceIsDefault) {}

 private:
  /// What is declared within a function runs where that does.
  bool TraverseStmt(Stmt*) override { return true; }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (!deviceIsDefault_ && function->isUserProvided() && !function->isDefaulted() &&
        function->isFirstDecl() && !function->isFunctionTemplateSpecialization() &&
        function->getFriendObjectKind() == Decl::FOK_None &&
        !isa<CXXDeductionGuideDecl>(function) &&
        !isWrittenWith<CUDADeviceAttr, CUDAGlobalAttr>(*function)) {
      refuse(*function, tr("NVRTC has no host to run this function on; mark it __device__, or "
                           "pass -default-device"));
    }
    return true;
  }

  bool VisitVarDecl(VarDecl* variable) override {
    if (!variable->isFileVarDecl() || variable->isStaticDataMember()) return true;
    ASTContext& context = variable->getASTContext();
    if (!isWrittenWith<CUDADeviceAttr, CUDAConstantAttr, CUDASharedAttr>(*variable) &&
        !variable->getType().isConstant(context) && !variable->isConstexpr()) {
      if (deviceIsDefault_) {
        variable->addAttr(CUDADeviceAttr::Create(context));
      } else if (!variable->isTemplated()) {  // clang refuses a kernel's use of those
        refuse(*variable, tr("NVRTC has no host to keep this variable on; mark it __device__, or "
                             "pass -default-device"));
      }
    }
    return true;
  }

  static void refuse(const Decl& declaration, const std::string& message) {
    diagnose(declaration.getASTContext().getDiagnostics(), DiagnosticsEngine::Error,
             declaration.getLocation(), message);
  }

  bool deviceIsDefault_;
};

}  // namespace

AstPass requireDeviceCode(bool deviceIsDefault) {
  return std::make_unique<RuntimeRules>(deviceIsDefault);
}

}  // namespace lockstep::compiler
