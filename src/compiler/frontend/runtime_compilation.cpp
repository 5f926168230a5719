// Under NVRTC there is no host. A function or variable that is not marked for the device is an
// error, unless -default-device is given. The prelude then moves the functions, and this the rest.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "support/language.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

bool defines(const CompilerInstance& compiler, StringRef name) {
  return llvm::is_contained(compiler.getPreprocessorOpts().Macros, std::pair(name.str(), false));
}

template <class... Attributes>
bool isWrittenWith(const Decl& declaration) {
  return llvm::any_of(declaration.attrs(), [](const Attr* attribute) {
    return isa<Attributes...>(attribute) && !attribute->isImplicit();
  });
}

class HostlessConsumer : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  explicit HostlessConsumer(const CompilerInstance& compiler)
      : sources_(compiler.getSourceManager()),
        deviceIsDefault_(defines(compiler, "__LOCKSTEP_DEFAULT_DEVICE__")) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      if (!sources_.isInSystemHeader(declaration->getLocation())) TraverseDecl(declaration);
    }
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}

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
      } else {
        refuse(*variable, tr("NVRTC has no host to keep this variable on; mark it __device__, or "
                             "pass -default-device"));
      }
    }
    if (isWrittenWith<CUDADeviceAttr, CUDAConstantAttr>(*variable)) expose(*variable);
    return true;
  }

  /// The host may set any variable by its name, a static one too. clang would assume that one which
  /// no code writes keeps its first value, and would mangle the name.
  static void expose(VarDecl& variable) {
    if (variable.isExternallyVisible() || variable.getDescribedVarTemplate() != nullptr) return;
    ASTContext& context = variable.getASTContext();
    context.CUDADeviceVarODRUsedByHost.insert(&variable);
    if (variable.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
        variable.getIdentifier() != nullptr && !variable.hasAttr<AsmLabelAttr>()) {
      variable.addAttr(AsmLabelAttr::CreateImplicit(context, variable.getName()));
    }
  }

  static void refuse(const Decl& declaration, const std::string& message) {
    DiagnosticsEngine& engine = declaration.getASTContext().getDiagnostics();
    engine.Report(declaration.getLocation(), engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << message;
  }

  const SourceManager& sources_;
  bool deviceIsDefault_;
};

class HostlessAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    return std::make_unique<HostlessConsumer>(compiler);
  }

  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>&) override {
    return defines(compiler, "__LOCKSTEP_NVRTC__");
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): clang's way to register.
const FrontendPluginRegistry::Add<HostlessAction> kAction("lockstep-nvrtc", "");

}  // namespace
}  // namespace lockstep::compiler
