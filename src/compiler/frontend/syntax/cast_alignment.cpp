// Programs cast to float4 to get one 128-bit access, and nvcc takes their word that it is aligned.
// clang looks through the cast when it sees a variable behind it, or when the cast is to a
// reference, and emits narrower accesses that are slower and cannot fault. A unary plus hides the
// pointer's origin from it.

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include "compiler/frontend/syntax/ast_passes.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

class CastAlignment : public DynamicRecursiveASTVisitor {
 public:
  explicit CastAlignment(ASTContext& context) : context_(context) {}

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
  /// False for a parameter, which cannot be placed so.
  bool align(VarDecl& variable, QualType type) const {
    const CharUnits needed = context_.getTypeAlignInChars(type);
    if (context_.getDeclAlign(&variable) >= needed) return true;
    // Code for one at namespace scope is made already: alignToAccesses in cuda_module.cpp moves it.
    if (!variable.isLocalVarDecl()) return variable.hasGlobalStorage();
    Expr* bytes = IntegerLiteral::Create(context_, llvm::APInt(32, needed.getQuantity()),
                                         context_.IntTy, variable.getLocation());
    variable.addAttr(AlignedAttr::CreateImplicit(context_, true, bytes));
    return true;
  }

  ASTContext& context_;
};

}  // namespace

AstPass trustCastAlignment(ASTContext& context) { return std::make_unique<CastAlignment>(context); }

}  // namespace lockstep::compiler
