// Programs cast to float4 to get one 128-bit access, and nvcc takes their word that it is aligned.
// clang looks through the cast when it sees a variable behind it, or when the cast is to a
// reference, and emits narrower accesses that are slower and cannot fault. A unary plus hides the
// pointer's origin from it.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace lockstep::compiler {
namespace {

using namespace clang;

/// The variable that holds what `place` names or points into. Null if a pointer leads there.
VarDecl* variableUnder(Expr* place) {
  place = place->IgnoreParenImpCasts();
  if (auto* element = dyn_cast<ArraySubscriptExpr>(place)) return variableUnder(element->getBase());
  if (auto* member = dyn_cast<MemberExpr>(place)) return variableUnder(member->getBase());
  if (auto* unary = dyn_cast<UnaryOperator>(place); unary && unary->getOpcode() == UO_AddrOf) {
    return variableUnder(unary->getSubExpr());
  }
  if (auto* sum = dyn_cast<BinaryOperator>(place); sum && sum->isAdditiveOp()) {
    return variableUnder(sum->getLHS());
  }
  auto* name = dyn_cast<DeclRefExpr>(place);
  auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && !variable->getType()->isPointerOrReferenceType() ? variable
                                                                                 : nullptr;
}

class Visitor : public DynamicRecursiveASTVisitor {
 public:
  explicit Visitor(ASTContext& context) : context_(context) {}

  /// Each instance of a template arrives as a declaration of its own.
  bool TraverseDecl(Decl* declaration) override {
    return declaration == nullptr || declaration->isTemplated() ||
           DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitExplicitCastExpr(ExplicitCastExpr* cast) override {
    const bool isToReference = cast->getCastKind() == CK_LValueBitCast;
    if (!isToReference && cast->getCastKind() != CK_BitCast) return true;
    const QualType type = isToReference ? cast->getType() : cast->getType()->getPointeeType();
    if (type.isNull() || !type->isObjectType() || type->isIncompleteType()) return true;
    Expr* operand = cast->getSubExpr();
    VarDecl* variable = variableUnder(operand);
    if (variable != nullptr ? !align(*variable, type) : !isToReference) return true;

    if (!isToReference) {
      cast->setSubExpr(unary(UO_Plus, operand, operand->getType(), VK_PRValue));
      return true;
    }
    Expr* address =
        unary(UO_AddrOf, operand, context_.getPointerType(operand->getType()), VK_PRValue);
    const QualType pointer = context_.getPointerType(type);
    address =
        ImplicitCastExpr::Create(context_, pointer, CK_BitCast, address, nullptr, VK_PRValue, {});
    cast->setSubExpr(
        unary(UO_Deref, unary(UO_Plus, address, pointer, VK_PRValue), type, VK_LValue));
    return true;
  }

 private:
  Expr* unary(UnaryOperatorKind kind, Expr* operand, QualType type, ExprValueKind category) const {
    return UnaryOperator::Create(context_, operand, kind, type, category, OK_Ordinary,
                                 operand->getExprLoc(), false, {});
  }

  /// A plain array that is read as vectors nearly always works on a GPU, because of where it lands.
  /// False if it is too late to place the variable so.
  bool align(VarDecl& variable, QualType type) const {
    const CharUnits needed = context_.getTypeAlignInChars(type);
    if (context_.getDeclAlign(&variable) >= needed) return true;
    if (!variable.isLocalVarDecl()) return false;
    Expr* bytes = IntegerLiteral::Create(context_, llvm::APInt(32, needed.getQuantity()),
                                         context_.IntTy, variable.getLocation());
    variable.addAttr(AlignedAttr::CreateImplicit(context_, true, bytes));
    return true;
  }

  ASTContext& context_;
};

struct Consumer : ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      ASTContext& context = declaration->getASTContext();
      if (context.getSourceManager().isInSystemHeader(declaration->getLocation())) continue;
      Visitor(context).TraverseDecl(declaration);
    }
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef) override {}
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<Consumer>();
  }

  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>&) override {
    return compiler.getLangOpts().CUDAIsDevice;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): clang's way to register.
const FrontendPluginRegistry::Add<Action> kAction("lockstep-cast-alignment", "");

}  // namespace

}  // namespace lockstep::compiler
