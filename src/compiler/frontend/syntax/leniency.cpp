#include "compiler/frontend/syntax/leniency.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/syntax/ast_passes.h"
#include "compiler/frontend/syntax/execution_spaces.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

/// In device code a `case` may skip a variable's first value, as C may, unless it would then be
/// destroyed.
bool forgiveJump(Sema& sema) {
  return isInDeviceCode(sema) && llvm::none_of(sema.CurContext->decls(), [&](const Decl* local) {
           const auto* variable = dyn_cast<VarDecl>(local);
           return variable != nullptr && !isa<ParmVarDecl>(variable) &&
                  variable->needsDestruction(sema.getASTContext()) != QualType::DK_none;
         });
}

/// clang holds back the errors of a function until it knows that a kernel reaches it.
const FunctionDecl* functionWith(Sema& sema, const Diagnostic& error) {
  for (const auto& [function, held] : sema.DeviceDeferredDiags) {
    if (llvm::is_contained(llvm::make_first_range(held), error.getLocation())) return function;
  }
  return sema.getCurFunctionDecl(/*AllowLambda=*/true);
}

/// A __host__ __device__ function may call host code, in a branch that no kernel takes.
bool forgiveHostCall(Sema& sema, const Diagnostic& error) {
  const FunctionDecl* caller = functionWith(sema, error);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): how a diagnostic holds a declaration.
  auto* callee = dyn_cast<FunctionDecl>(reinterpret_cast<NamedDecl*>(error.getRawArg(2)));
  if (!sema.getLangOpts().CUDAIsDevice || caller == nullptr || callee == nullptr ||
      callee->hasAttr<CUDAGlobalAttr>() || !isWrittenWith<CUDAHostAttr>(*caller) ||
      sema.getSourceManager().isInSystemHeader(caller->getLocation())) {
    return false;
  }
  for (FunctionDecl* declaration : callee->redecls()) {
    declaration->addAttr(SectionAttr::CreateImplicit(sema.getASTContext(), kHostOnlySection));
  }
  return true;
}

}  // namespace

bool forgive(Sema& sema, const Diagnostic& error) {
  switch (error.getID()) {
    case diag::err_switch_into_protected_scope: return forgiveJump(sema);
    case diag::err_ref_bad_target: return forgiveHostCall(sema, error);
    default: return false;
  }
}

}  // namespace lockstep::compiler
