// nvcc and clang disagree about what __host__ and __device__ mean on a declaration.
//
//     struct Ball { __host__ __device__ float area(); };
//     float Ball::area() { ... }
//
// To clang these are two functions. To nvcc they are one, which runs wherever either declaration
// says. The difference must be settled before clang looks for an earlier declaration, and the only
// code of ours that runs by then is an attribute's. So every function gets a hidden attribute, by
// the means behind `#pragma clang attribute`.
#include "compiler/frontend/execution_spaces.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "compiler/frontend/debug_build.h"
#include "compiler/frontend/portability.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

constexpr const char* kAttributeName = "lockstep_execution_space";

template <class Attribute>
bool says(const FunctionDecl& function) {
  const auto* attribute = function.getAttr<Attribute>();
  return attribute != nullptr && !attribute->isImplicit();
}

bool runsOnHost(const FunctionDecl& function) {
  return says<CUDAHostAttr>(function) || !says<CUDADeviceAttr>(function);
}

template <class Attribute>
void add(FunctionDecl& function) {
  if (!says<Attribute>(function)) function.addAttr(Attribute::Create(function.getASTContext()));
}

void mergeSpaces(FunctionDecl& earlier, FunctionDecl& later) {
  if (says<CUDAGlobalAttr>(earlier) || says<CUDAGlobalAttr>(later)) {
    if (!says<CUDADeviceAttr>(later) && !says<CUDAHostAttr>(later)) add<CUDAGlobalAttr>(later);
    return;
  }
  if (!says<CUDADeviceAttr>(earlier) && !says<CUDADeviceAttr>(later)) return;
  const bool onHost = runsOnHost(earlier) || runsOnHost(later);
  for (FunctionDecl* function : {&earlier, &later}) {
    add<CUDADeviceAttr>(*function);
    if (onHost) add<CUDAHostAttr>(*function);
  }
}

void adoptEarlierSpaces(Sema& sema, FunctionDecl& function) {
  for (NamedDecl* found :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    FunctionDecl* earlier = found->getAsFunction();
    // Our headers overload on the execution space, as clang allows.
    if (earlier == nullptr || earlier == &function || earlier->isImplicit() ||
        earlier->isDefined() || sema.getSourceManager().isInSystemHeader(earlier->getLocation())) {
      continue;
    }
    if (!sema.IsOverload(&function, earlier, false, /*ConsiderCudaAttrs=*/false)) {
      return mergeSpaces(*earlier, function);
    }
  }
}

struct ExecutionSpaceAttribute : ParsedAttrInfo {
  ExecutionSpaceAttribute() {
    static constexpr Spelling kSpelling{AttributeCommonInfo::AS_GNU, kAttributeName};
    Spellings = kSpelling;
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                   const ParsedAttr&) const override {
    auto& function = *cast<FunctionDecl>(declaration);
    if (sema.getSourceManager().isInSystemHeader(function.getLocation())) return AttributeApplied;
    adoptEarlierSpaces(sema, function);
    // nvcc lets such a function call host code as long as no kernel reaches it. clang does so for
    // inline functions only.
    const LangOptions& language = sema.getLangOpts();
    if (language.CUDAIsDevice && !language.GPURelocatableDeviceCode &&
        says<CUDADeviceAttr>(function) && says<CUDAHostAttr>(function)) {
      function.setImplicitlyInline();
    }
    return AttributeApplied;
  }
};

/// clang describes only definitions to a debugger, and dynamic shared memory never has one.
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

class DialectConsumer : public SemaConsumer {
 public:
  explicit DialectConsumer(bool describesShared) : describesShared_(describesShared) {}

  void InitializeSema(Sema& sema) override {
    Preprocessor& preprocessor = sema.getPreprocessor();
    IdentifierInfo* name = preprocessor.getIdentifierInfo(kAttributeName);
    ParsedAttr* attribute = pool_.create(name, SourceRange(), AttributeScopeInfo(), nullptr, 0,
                                         ParsedAttr::Form::GNU());
    attribute->setIsPragmaClangAttribute();
    sema.PragmaAttributeStack.push_back(
        {{}, name, {{{}, attribute, {attr::SubjectMatchRule_function}, true}}});
    // clang wants the pragma popped before the end of the file.
    preprocessor.setTokenWatcher([&](const Token& token) {
      if (token.is(tok::eof) && preprocessor.getCurrentFileLexer() == nullptr) {
        erase_if(sema.PragmaAttributeStack,
                 [](const auto& group) { return group.Loc.isInvalid(); });
      }
    });
    portability_ = PortabilityCheck::create(preprocessor);
    if (describesShared_) shared_.emplace(sema.getASTConsumer());
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      portability_->check(declaration);
      if (shared_) shared_->TraverseDecl(declaration);
    }
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}

 private:
  const bool describesShared_;
  std::unique_ptr<PortabilityCheck> portability_;
  std::optional<SharedDeclarations> shared_;
  AttributeFactory factory_;
  AttributePool pool_{factory_};
};

class DialectAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    return std::make_unique<DialectConsumer>(compiler.getLangOpts().CUDAIsDevice &&
                                             isDebugBuild(compiler.getPreprocessorOpts()));
  }

  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>&) override {
    return compiler.getLangOpts().CUDA &&
           compiler.getFrontendOpts().ProgramAction != frontend::GeneratePCH;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTBEGIN(bugprone-throwing-static-initialization): clang's way to register.
const ParsedAttrInfoRegistry::Add<ExecutionSpaceAttribute> kAttribute(kAttributeName, "");
const FrontendPluginRegistry::Add<DialectAction> kAction("lockstep-dialect", "");
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace

bool isSkimmingHostCode(const CompilerInstance& compiler) {
  if (!compiler.getLangOpts().CUDAIsDevice || !compiler.hasSema()) return false;
  const FunctionDecl* function = compiler.getSema().getCurFunctionDecl(/*AllowLambda=*/false);
  return function != nullptr && !function->hasAttr<CUDADeviceAttr>() &&
         !function->hasAttr<CUDAGlobalAttr>();
}

}  // namespace lockstep::compiler
