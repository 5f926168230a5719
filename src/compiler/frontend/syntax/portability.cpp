// Code that clang accepts and nvcc 13 would reject. Where we can run it, on a GPU too, it gets a
// warning, once for each cause. Where it could not work, it gets an error.
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <set>

#include "compiler/frontend/syntax/ast_passes.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

/// Notes whether the program includes anything that might declare printf or assert.
struct Inclusions : PPCallbacks {
  explicit Inclusions(const SourceManager& sources) : sources(sources) {}

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    if (kind == SrcMgr::C_User || sources.isInSystemHeader(hash) || name.starts_with("lockstep/") ||
        isOneOf(name, {"cuda.h", "cuda_runtime.h", "device_launch_parameters.h", "stdlib.h",
                       "cstdlib", "math.h", "cmath", "string.h", "cstring", "time.h", "ctime",
                       "stdint.h", "cstdint", "sys/time.h", "unistd.h"})) {
      return;
    }
    mayDeclarePrintf |= !isOneOf(name, {"assert.h", "cassert"});
    mayDefineAssert |= !isOneOf(name, {"stdio.h", "cstdio", "iostream", "vector", "string"});
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const MacroArgs*) override {
    if (!mayDefineAssert && firstBareAssert.isInvalid() &&
        name.getIdentifierInfo()->isStr("assert") &&
        !sources.isInSystemHeader(name.getLocation()) &&
        sources.isInSystemHeader(macro.getMacroInfo()->getDefinitionLoc())) {
      firstBareAssert = name.getLocation();
    }
  }

  const SourceManager& sources;
  bool mayDeclarePrintf = false;
  bool mayDefineAssert = false;
  SourceLocation firstBareAssert;
};

bool isWrittenForDevice(const FunctionDecl& function) {
  return function.hasAttr<CUDAGlobalAttr>() || isWrittenWith<CUDADeviceAttr>(function);
}

class PortabilityWarnings : public DynamicRecursiveASTVisitor {
 public:
  explicit PortabilityWarnings(Preprocessor& preprocessor)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        inclusions_(new Inclusions(sources_)) {
    preprocessor.addPPCallbacks(std::unique_ptr<PPCallbacks>(inclusions_));
  }

 private:
  bool TraverseDecl(Decl* declaration) override {
    if (inclusions_->firstBareAssert.isValid()) {
      warnOnce(inclusions_->firstBareAssert,
               N_("nvcc 13 would reject assert without #include <assert.h>"));
    }
    const auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
    const llvm::SaveAndRestore scope(function_, function != nullptr ? function : function_);
    const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
    const bool isConstant = (variable != nullptr && (variable->getType().isConstQualified() ||
                                                     variable->isStaticLocal())) ||
                            isa_and_nonnull<StaticAssertDecl>(declaration);
    const llvm::SaveAndRestore unsure(mayBeFolded_, mayBeFolded_ || isConstant);
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) override {
    const llvm::SaveAndRestore unsure(mayBeFolded_, mayBeFolded_ || lambda->isGenericLambda());
    const llvm::SaveAndRestore inside(isInLambda_, true);
    return DynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  // These hold no code that runs.
  bool TraverseConstantExpr(ConstantExpr* constant) override { return checkConstant(constant); }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc& argument) override {
    return argument.getArgument().getKind() != TemplateArgument::Expression ||
           checkConstant(argument.getSourceExpression());
  }
  bool TraverseTypeLoc(TypeLoc type, bool) override {
    for (; !type.isNull(); type = type.getNextTypeLoc()) {
      if (const auto array = type.getAs<ArrayTypeLoc>()) checkConstant(array.getSizeExpr());
      const auto instance = type.getAs<TemplateSpecializationTypeLoc>();
      for (unsigned i = 0; instance && i < instance.getNumArgs(); ++i) {
        TraverseTemplateArgumentLoc(instance.getArgLoc(i));
      }
    }
    return true;
  }

  bool checkConstant(const Stmt* constant) {
    if (constant == nullptr || ownsWarpSize_) return true;
    if (const auto* use = dyn_cast<DeclRefExpr>(constant); use && isOurs(*use, {"warpSize"})) {
      warnOnce(use->getLocation(),
               N_("nvcc 13 would reject warpSize where a constant is needed; write 32"));
    }
    for (const Stmt* part : constant->children()) checkConstant(part);
    return true;
  }

  bool VisitVarDecl(VarDecl* variable) override {
    if (variable->isConstexpr()) checkConstant(variable->getInit());
    if (variable->getDeclName().getAsString() != kOwnWarpSize) return true;
    ownsWarpSize_ = true;
    const APValue* value = variable->hasInit() ? variable->evaluateValue() : nullptr;
    if (value == nullptr || !value->isInt() || value->getInt() != 32) {
      reject(variable->getLocation(),
             tr("warpSize is built in, and is 32; give this variable another name"));
    }
    if (variable->getStorageClass() != SC_None || variable->isConstexpr() ||
        variable->getType() != variable->getASTContext().IntTy.withConst()) {
      warnOnce(variable->getLocation(),
               N_("nvcc 13 would reject this warpSize, which it has built in; remove it"));
    }
    return true;
  }

  /// nvcc expands no macro in `#pragma unroll`.
  bool VisitAttributedStmt(AttributedStmt* loop) override {
    for (const Attr* attribute : loop->getAttrs()) {
      const auto* hint = dyn_cast<LoopHintAttr>(attribute);
      if (hint != nullptr && hint->getValue() != nullptr && hint->getLocation().isFileID() &&
          hint->getValue()->getBeginLoc().isMacroID() && runsOnlyOnDevice()) {
        warnOnce(sources_.getFileLoc(hint->getValue()->getBeginLoc()),
                 N_("nvcc 13 would reject a macro in #pragma unroll; use a constexpr or a number"));
      }
    }
    return true;
  }

  /// clang copies a host's constant to the device, where nvcc only takes the value of a number.
  bool VisitDeclRefExpr(DeclRefExpr* use) override {
    if (isOurs(*use, {"threadIdx", "blockIdx", "blockDim", "gridDim"})) checkIndex(*use);
    const auto* variable = dyn_cast<VarDecl>(use->getDecl());
    if (variable == nullptr || !runsOnlyOnDevice() || function_->isTemplated() || mayBeFolded_ ||
        !isHostConstant(*variable)) {
      return true;
    }
    const bool readsElement =
        use->isNonOdrUse() == NOUR_Constant && variable->getType()->isArrayType();
    if (use->isNonOdrUse() != NOUR_None && !readsElement) return true;
    warnOnce(use->getLocation(),
             N_("nvcc 13 would reject an element of, or a reference to, a host's constant in "
                "device code; declare it __constant__"));
    return true;
  }

  void checkIndex(const DeclRefExpr& use) {
    if (function_ == nullptr || use.isNonOdrUse() != NOUR_None || isWrittenForDevice(*function_) ||
        function_->isConstexpr() || isInLambda_ || preprocessor_.getLangOpts().CUDAIsDevice) {
      return;
    }
    // clang lets host code name a device variable. This is its error for the reverse.
    constexpr int kVariable = 1;
    preprocessor_.getDiagnostics().Report(use.getLocation(), diag::err_ref_bad_target)
        << llvm::to_underlying(CUDAFunctionTarget::Device) << kVariable << use.getDecl()
        << llvm::to_underlying(CUDAFunctionTarget::Host);
  }

  bool VisitBinaryOperator(BinaryOperator* operation) override {
    if (operation->isAssignmentOp()) checkWritable(operation->getLHS());
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator* operation) override {
    if (operation->isIncrementDecrementOp()) checkWritable(operation->getSubExpr());
    return true;
  }

  void checkWritable(Expr* place) {
    const VarDecl* variable =
        runsOnlyOnDevice() && !place->isTypeDependent() ? variableUnder(place) : nullptr;
    if (variable == nullptr || !isWrittenWith<CUDAConstantAttr>(*variable)) return;
    reject(place->getExprLoc(),
           tr("device code cannot write the __constant__ variable '{0}'; set it from the host with "
              "cudaMemcpyToSymbol, or declare it __device__",
              variable->getNameAsString()));
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (!function->hasAttr<CUDAGlobalAttr>()) return true;
    if (function->isVariadic()) {
      reject(function->getLocation(),
             tr("the kernel '{0}' cannot take '...'; name each parameter, or make it a variadic "
                "template",
                function->getNameAsString()));
    }
    if (isa<CXXMethodDecl>(function)) {
      warnOnce(function->getLocation(),
               N_("nvcc 13 would reject a kernel that is a member "
                  "function, even a static one; move it out of the class"));
    }
    return true;
  }

  /// clang only warns, and casts the value away.
  bool VisitReturnStmt(ReturnStmt* statement) override {
    const auto* value = dyn_cast_or_null<ImplicitCastExpr>(statement->getRetValue());
    if (value != nullptr && value->getCastKind() == CK_ToVoid && function_ != nullptr &&
        function_->hasAttr<CUDAGlobalAttr>()) {
      reject(statement->getReturnLoc(),
             tr("the kernel '{0}' cannot return a value; pass it a pointer to device memory, and "
                "store its result there",
                function_->getNameAsString()));
    }
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr* lambda) override {
    if (function_ != nullptr && !isWrittenForDevice(*function_) &&
        isWrittenForDevice(*lambda->getCallOperator()) &&
        !preprocessor_.isMacroDefined("__CUDACC_EXTENDED_LAMBDA__")) {
      warnOnce(
          lambda->getBeginLoc(),
          N_("nvcc 13 would reject a __device__ lambda in host code without --extended-lambda"));
    }
    return true;
  }

  bool VisitCallExpr(CallExpr* call) override {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr || sources_.isInSystemMacro(call->getExprLoc())) return true;
    if (callee->getIdentifier() != nullptr && callee->getName() == "printf" &&
        !inclusions_->mayDeclarePrintf) {
      warnOnce(call->getExprLoc(), N_("nvcc 13 would reject printf without #include <stdio.h>"));
    }
    if (isCompiledForHostToo() && isPlainlyForDevice(*callee)) {
      warnOnce(call->getExprLoc(),
               N_("nvcc 13 would reject this call of a __device__ function in a __host__ "
                  "__device__ one; put it under #ifdef __CUDA_ARCH__"));
    }
    if (runsOnlyOnDevice() && isHostConstexpr(*callee) &&
        !preprocessor_.isMacroDefined("__CUDACC_RELAXED_CONSTEXPR__") &&
        !call->isValueDependent() &&
        !(callee->isConstexpr() && call->isEvaluatable(callee->getASTContext()))) {
      warnOnce(
          call->getExprLoc(),
          N_("nvcc 13 would reject this call of a constexpr host function in device code without "
             "--expt-relaxed-constexpr"));
    }
    return true;
  }

  /// In a __host__ __device__ function nvcc only warns.
  bool runsOnlyOnDevice() const {
    return function_ != nullptr && isWrittenForDevice(*function_) &&
           !function_->hasAttr<CUDAHostAttr>();
  }

  /// nvcc checks such a function even if the host never calls it.
  bool isCompiledForHostToo() const {
    return !preprocessor_.getLangOpts().CUDAIsDevice && function_ != nullptr && !isInLambda_ &&
           !function_->isTemplated() && !function_->isTemplateInstantiation() &&
           isWrittenWith<CUDAHostAttr>(*function_) && isWrittenWith<CUDADeviceAttr>(*function_);
  }

  /// Of our other functions, nvcc may have a form for the host.
  bool isPlainlyForDevice(const FunctionDecl& callee) const {
    const std::string name = callee.getNameAsString();
    return callee.hasAttr<CUDADeviceAttr>() && !callee.hasAttr<CUDAHostAttr>() &&
           (!sources_.isInSystemHeader(callee.getLocation()) || name.starts_with("atomic") ||
            name.starts_with("__sync") || name.ends_with("_sync"));
  }

  bool isOurs(const DeclRefExpr& use, std::initializer_list<std::string_view> names) const {
    const ValueDecl& named = *use.getDecl();
    return named.getIdentifier() != nullptr && isOneOf(named.getName(), names) &&
           sources_.isInSystemHeader(named.getLocation()) && isa<VarDecl>(named) &&
           named.getDeclContext()->getRedeclContext()->isTranslationUnit();
  }

  /// nvcc can copy a struct, and pick its members.
  bool isHostConstant(const VarDecl& variable) const {
    return variable.isFileVarDecl() && variable.getType().isConstant(variable.getASTContext()) &&
           !variable.getType()->isRecordType() &&
           !sources_.isInSystemHeader(variable.getLocation()) &&
           !isWrittenWith<CUDADeviceAttr, CUDAConstantAttr, CUDASharedAttr>(variable);
  }

  bool isHostConstexpr(const FunctionDecl& callee) const {
    const auto* method = dyn_cast<CXXMethodDecl>(&callee);
    const StringRef path = sources_.getFilename(sources_.getFileLoc(callee.getLocation()));
    // Our sqrt(int) and its like stand in for the templates of <cmath>.
    if (path.ends_with("lockstep/device/math_functions.def") &&
        callee.getPrimaryTemplate() != nullptr) {
      return callee.param_size() == 1 && callee.parameters()[0]->getType()->isIntegerType();
    }
    if (!callee.isConstexpr() || callee.isDefaulted() ||
        (method != nullptr && method->getParent()->isLambda())) {
      return false;
    }
    const StringRef file = llvm::sys::path::filename(path);
    // clang's wrapper of <algorithm> marks std::min and std::max for the device.
    if (file == "algorithm") return true;
    // nvcc has device forms of these, but of few of <cmath>'s templates for mixed types.
    if (isOneOf(file, {"move.h", "initializer_list", "std_abs.h"})) return false;
    if (file == "cmath")
      return callee.getPrimaryTemplate() != nullptr &&
             !isOneOf(callee.getNameAsString(), {"pow", "copysign"});
    return !isWrittenForDevice(callee) && callee.getBuiltinID() == 0;
  }

  void warnOnce(SourceLocation place, const char* what) {
    if (!causes_.insert(what).second || preprocessor_.isMacroDefined("__CUDACC_RTC__")) return;
    DiagnosticsEngine& engine = preprocessor_.getDiagnostics();
    if (engine.getIgnoreAllWarnings()) return;
    diagnose(engine, DiagnosticsEngine::Warning, place, tr(what));
  }

  void reject(SourceLocation place, const std::string& reason) {
    diagnose(preprocessor_.getDiagnostics(), DiagnosticsEngine::Error, place, reason);
  }

  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  Inclusions* inclusions_;
  const FunctionDecl* function_ = nullptr;
  bool mayBeFolded_ = false;  ///< The code at hand may never need a variable, only its value.
  bool isInLambda_ = false;
  bool ownsWarpSize_ = false;
  std::set<std::string_view> causes_;
};

}  // namespace

AstPass checkPortability(Preprocessor& preprocessor) {
  return std::make_unique<PortabilityWarnings>(preprocessor);
}

}  // namespace lockstep::compiler
