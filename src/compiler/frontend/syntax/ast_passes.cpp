#include "compiler/frontend/syntax/ast_passes.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "abi/debug_build.h"
#include "compiler/frontend/modes.h"
#include "compiler/frontend/syntax/execution_spaces.h"
#include "compiler/protocol.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

std::vector<AstPass> choosePasses(const CompilerInvocation& settings, Sema& sema) {
  std::vector<AstPass> passes;
  passes.push_back(promoteFloatConstants());
  passes.push_back(checkPortability(sema.getPreprocessor()));
  if (!settings.getLangOpts().CUDAIsDevice) return passes;
  passes.push_back(trustCastAlignment(sema.getASTContext()));
  if (defines(settings, abi::kDebugBuildMacro))
    passes.push_back(describeDynamicShared(sema.getASTConsumer()));
  const bool isNvrtc = defines(settings, "__LOCKSTEP_NVRTC__");
  if (isNvrtc)
    passes.push_back(requireDeviceCode(defines(settings, "__LOCKSTEP_DEFAULT_DEVICE__")));
  if (isNvrtc || defines(settings, kModuleMacro)) passes.push_back(exposeDeviceVariables());
  return passes;
}

class Consumer : public SemaConsumer {
 public:
  explicit Consumer(CompilerInstance& compiler) : compiler_(compiler) {}

  void InitializeSema(Sema& sema) override {
    mergeExecutionSpaces(sema, attributes_);
    passes_ = choosePasses(compiler_.getInvocation(), sema);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      if (compiler_.getSourceManager().isInSystemHeader(declaration->getLocation())) continue;
      for (const AstPass& pass : passes_) pass->TraverseDecl(declaration);
    }
    return true;
  }

  /// Those of a precompiled header, which holds none of the user's.
  void HandleInterestingDecl(DeclGroupRef) override {}

 private:
  CompilerInstance& compiler_;
  AttributeFactory factory_;
  AttributePool attributes_{factory_};
  std::vector<AstPass> passes_;
};

class Plugin : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    return std::make_unique<Consumer>(compiler);
  }

  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>&) override {
    return compiler.getLangOpts().CUDA &&
           compiler.getFrontendOpts().ProgramAction != frontend::GeneratePCH;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): clang's way to register.
const FrontendPluginRegistry::Add<Plugin> kPlugin("lockstep", "");

}  // namespace

VarDecl* variableUnder(Expr* place) {
  place = place->IgnoreParenImpCasts();
  if (auto* unary = dyn_cast<UnaryOperator>(place); unary && unary->getOpcode() == UO_AddrOf) {
    return variableUnder(unary->getSubExpr());
  }
  if (auto* sum = dyn_cast<BinaryOperator>(place); sum && sum->isAdditiveOp()) {
    return variableUnder(sum->getLHS());
  }
  if (place->getType()->isPointerType()) return nullptr;
  if (auto* element = dyn_cast<ArraySubscriptExpr>(place)) return variableUnder(element->getBase());
  if (auto* member = dyn_cast<MemberExpr>(place)) {
    const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
    const bool isInside = field != nullptr && !field->getType()->isReferenceType();
    return isInside ? variableUnder(member->getBase()) : nullptr;
  }
  auto* name = dyn_cast<DeclRefExpr>(place);
  auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && !variable->getType()->isReferenceType() ? variable : nullptr;
}

void diagnose(DiagnosticsEngine& engine, DiagnosticsEngine::Level level, SourceLocation place,
              const std::string& text) {
  engine.Report(place, engine.getCustomDiagID(level, "%0")) << text;
}

}  // namespace lockstep::compiler
