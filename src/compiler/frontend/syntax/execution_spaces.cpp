// nvcc and clang disagree about what __host__ and __device__ mean on a declaration.
//
//     struct Ball { __host__ __device__ float area(); };
//     float Ball::area() { ... }
//
// To clang these are two functions. To nvcc they are one, which runs wherever either declaration
// says. The difference must be settled before clang looks for an earlier declaration, and the only
// code of ours that runs by then is an attribute's. So every function gets a hidden attribute, by
// the means behind `#pragma clang attribute`.
#include "compiler/frontend/syntax/execution_spaces.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/syntax/ast_passes.h"
#include "compiler/frontend/syntax/undecoded_literals.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

constexpr const char* kAttributeName = "lockstep_execution_space";

bool runsOnHost(const FunctionDecl& function) {
  return isWrittenWith<CUDAHostAttr>(function) || !isWrittenWith<CUDADeviceAttr>(function);
}

template <class Attribute>
void add(FunctionDecl& function) {
  if (!isWrittenWith<Attribute>(function))
    function.addAttr(Attribute::Create(function.getASTContext()));
}

void mergeSpaces(FunctionDecl& earlier, FunctionDecl& later) {
  if (isWrittenWith<CUDAGlobalAttr>(earlier) || isWrittenWith<CUDAGlobalAttr>(later)) {
    if (!isWrittenWith<CUDADeviceAttr>(later) && !isWrittenWith<CUDAHostAttr>(later))
      add<CUDAGlobalAttr>(later);
    return;
  }
  if (!isWrittenWith<CUDADeviceAttr>(earlier) && !isWrittenWith<CUDADeviceAttr>(later)) return;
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

/// clang matches a specialisation only with a template that was written for the same side. To nvcc,
/// one that names no side has its template's.
void matchTemplateSpaces(FunctionDecl& function) {
  const unsigned lists = function.getNumTemplateParameterLists();
  if (lists == 0 || function.getTemplateParameterList(lists - 1)->size() != 0) return;
  const auto sidesOf = [](const FunctionDecl& other) {
    return std::pair(runsOnHost(other), isWrittenWith<CUDADeviceAttr>(other));
  };
  FunctionDecl* pattern = nullptr;
  for (NamedDecl* found :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    if (!isa<FunctionTemplateDecl>(found)) continue;
    pattern = found->getAsFunction();
    if (sidesOf(*pattern) == sidesOf(function)) break;
  }
  if (pattern == nullptr) return;
  if (isWrittenWith<CUDAGlobalAttr>(*pattern)) return add<CUDAGlobalAttr>(function);
  if (sidesOf(*pattern) == sidesOf(function)) return;
  if (!isWrittenWith<CUDAHostAttr, CUDADeviceAttr>(function)) {
    if (isWrittenWith<CUDAHostAttr>(*pattern)) add<CUDAHostAttr>(function);
    return add<CUDADeviceAttr>(function);
  }
  // Its body may be fit for the device alone, so the host must not compile it unasked.
  if (!runsOnHost(function)) function.setImplicitlyInline();
  mergeSpaces(*pattern, function);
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
    if (function.isDefaulted() && function.getLexicalDeclContext()->isRecord()) {
      // nvcc ignores what is written here, and both compilers then infer it.
      function.dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
      return AttributeApplied;
    }
    adoptEarlierSpaces(sema, function);
    matchTemplateSpaces(function);
    // nvcc lets such a function call host code as long as no kernel reaches it. clang does so for
    // inline functions only.
    const LangOptions& language = sema.getLangOpts();
    if (language.CUDAIsDevice && !language.GPURelocatableDeviceCode &&
        isWrittenWith<CUDADeviceAttr>(function) && isWrittenWith<CUDAHostAttr>(function)) {
      function.setImplicitlyInline();
    }
    return AttributeApplied;
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): clang's way to register.
const ParsedAttrInfoRegistry::Add<ExecutionSpaceAttribute> kAttribute(kAttributeName, "");

}  // namespace

void mergeExecutionSpaces(Sema& sema, AttributePool& pool) {
  Preprocessor& preprocessor = sema.getPreprocessor();
  IdentifierInfo* name = preprocessor.getIdentifierInfo(kAttributeName);
  ParsedAttr* attribute =
      pool.create(name, SourceRange(), AttributeScopeInfo(), nullptr, 0, ParsedAttr::Form::GNU());
  attribute->setIsPragmaClangAttribute();
  sema.PragmaAttributeStack.push_back(
      {{}, name, {{{}, attribute, {attr::SubjectMatchRule_function}, true}}});
  // clang wants the pragma popped before the end of the file.
  preprocessor.setTokenWatcher([&](const Token& token) {
    refuseUndecodedLiteral(preprocessor, token);  // clang has room for only one watcher.
    if (token.is(tok::eof) && preprocessor.getCurrentFileLexer() == nullptr) {
      erase_if(sema.PragmaAttributeStack, [](const auto& group) { return group.Loc.isInvalid(); });
    }
  });
}

bool isInDeviceCode(const Sema& sema) {
  const DeclContext* scope = sema.CurContext;
  for (; scope != nullptr; scope = scope->getLexicalParent()) {
    const auto* function = dyn_cast<FunctionDecl>(scope);
    if (function != nullptr && (function->hasAttr<CUDAGlobalAttr>() || !runsOnHost(*function))) {
      return true;
    }
  }
  return false;
}

bool isSkimmingHostCode(const CompilerInstance& compiler) {
  if (!compiler.getLangOpts().CUDAIsDevice || !compiler.hasSema()) return false;
  const FunctionDecl* function = compiler.getSema().getCurFunctionDecl(/*AllowLambda=*/false);
  return function != nullptr && !function->hasAttr<CUDADeviceAttr>() &&
         !function->hasAttr<CUDAGlobalAttr>();
}

}  // namespace lockstep::compiler
