#include "compiler/frontend/syntax/repairs.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

#include "compiler/frontend/syntax/ast_passes.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

using namespace clang;

/// Each public function is one repair. Places are clang's, so they may lie in a macro's expansion;
/// the edit then goes into its definition.
class Repairer {
 public:
  Repairer(ASTContext& context, const Refusal& refusal, Repairs& repairs)
      : context_(context),
        sources_(context.getSourceManager()),
        refusal_(refusal),
        place_(refusal.error.getLocation()),
        repairs_(repairs) {}

  /// nvcc runs no constructor for shared memory:
  ///     __shared__ Cell c[4];    typedef Cell c_type[4]; and c, a reference to raw shared memory
  void unconstructShared() {
    const std::vector<const VarDecl*> variables = declarationOf(variableAt(place_));
    if (variables.empty()) return;
    const SourceLocation shared = specifier(*variables.front(), "__shared__");
    const auto isPlain = [&](const VarDecl* variable) {
      return !isOneOf(textAt(next(declaratorEnd(*variable))), {"=", "{", "("}) &&
             sources_.isWrittenInSameFile(declaratorEnd(*variable), shared);
    };
    if (shared.isInvalid() || !std::ranges::all_of(variables, isPlain)) return;
    SourceLocation end = declaratorEnd(*variables.back());
    while (end.isValid() && textAt(end) != ";") end = next(end);
    if (end.isInvalid()) return;
    replace(shared, "typedef");
    for (const char* word : {"static", "__device__"}) replace(specifier(*variables[0], word), "");
    std::string definitions = ";";
    for (const VarDecl* variable : variables) {
      const SourceLocation name = beside(shared, variable->getLocation());
      replace(name, "__LOCKSTEP_TYPE_OF(" + textAt(name) + ")");
      definitions += " __LOCKSTEP_UNCONSTRUCTED_SHARED(" + textAt(name) + ");";
    }
    replace(end, definitions);
  }

  ///     extern __shared__ int a[64];    __shared__ int a[64];
  void defineSizedShared() {
    const VarDecl* variable = findVariable([&](const VarDecl& candidate) {
      return candidate.hasExternalStorage() && !isBefore(candidate.getEndLoc(), place_);
    });
    if (variable != nullptr) replace(specifier(*variable, "extern"), "");
  }

  /// The values go to one more declarator, so the declaration stays whole:
  ///     int a[n] = {1}, b;    int a[n], *unused = __lockstep_filler(a) = {1}, b;
  void fillVariableArray() {
    const VarDecl* array = findVariable([&](const VarDecl& candidate) {
      return candidate.getType()->isArrayType() && !isBefore(place_, candidate.getLocation()) &&
             !isBefore(candidate.DeclaratorDecl::getSourceRange().getEnd(), place_);
    });
    if (array == nullptr) return;
    const SourceLocation end = declaratorEnd(*array);
    const bool hasEquals = textAt(next(end)) == "=";
    const std::string name = textAt(beside(end, array->getLocation()));
    if (declarationOf(array).size() == 1) replace(specifier(*array, "const"), "");
    std::string element = name, sizes;
    int rank = 0, braces = 0;
    for (auto* type = context_.getAsArrayType(array->getType()); type != nullptr; ++rank) {
      sizes += ", sizeof " + element;
      element += "[0]";
      type = context_.getAsArrayType(type->getElementType());
    }
    for (auto at = hasEquals ? next(next(end)) : next(end); textAt(at) == "{"; at = next(at)) {
      ++braces;
    }
    append(end, ", __LOCKSTEP_FILL(" + name + ", " + std::to_string(std::min(rank, braces)) +
                    ", &" + element + sizes + (hasEquals ? ")" : ") ="));
  }

  /// To clang, no two types with a size that is not a constant are the same:
  ///     int (*p)[n] = (int (*)[n])q;    int (*p)[n] = (decltype(p))((int (*)[n])q);
  void convertRowPointer() {
    const auto ranges = refusal_.error.getRanges();
    if (ranges.empty() ||
        !llvm::Regex(R"((\(\*\)\[[^]0-9].*){2})").match(refusal_.error.getMessage()))
      return;
    const bool isAssignment = refusal_.error.getID() == diag::err_typecheck_convert_incompatible;
    const SourceRange value = ranges.back().getAsRange();
    const std::string name = textAt(isAssignment ? previous(previous(value.getBegin())) : place_);
    const VarDecl* target = findVariable([&](const VarDecl& variable) {
      return variable.getName() == name && variable.getType()->isVariablyModifiedType();
    });
    if (target != nullptr) wrap(value, "(decltype(" + name + "))(", ")");
  }

  ///     printf("%d", pair)    __pack("%d", pair)
  void packPrintf() {
    SourceLocation name = place_;
    while (isOneOf(textAt(name), {"std", "::"})) name = next(name);
    if (textAt(name) == "printf") replace(name, "__pack");
  }

  ///     main() {}    int main() {}
  void typeMain() {
    if (textAt(place_) == "main") replace(place_, "int main");
  }

  /// Our headers leave the name `texture` free, as CUDA 12 does, since programs now use it.
  void nameTextureReference() {
    if (textAt(place_) == "texture" && textAt(next(place_)) == "<") replace(place_, "__texrf");
  }

  /// A program may define the warpSize that nvcc only declares. Its uses then find ours.
  void setOwnWarpSizeAside() {
    if (textAt(place_) == "warpSize") replace(place_, std::string(kOwnWarpSize));
  }

  ///     pointer + 1    __lockstep_bytes(pointer) + 1
  void countBytes() {
    // nvcc allows neither a difference nor an increment.
    const auto operands = refusal_.error.getRanges();
    if (operands.size() != 1 || isOneOf(textAt(place_), {"++", "--"})) return;
    wrap(operands[0].getAsRange(), "__lockstep_bytes(", ")");
  }

  ///     pointer > 0    __lockstep_number(pointer) > __lockstep_number(0)
  void compareAsNumbers() {
    if (!refusal_.isInDeviceCode) return;
    for (const CharSourceRange& operand : refusal_.error.getRanges()) {
      wrap(operand.getAsRange(), "__lockstep_number(", ")");
    }
  }

  /// float_constants.cpp comes too late for those within a function:
  ///     const float sigma = 1.5f;    constexpr float sigma = 1.5f;
  void promoteLocalConstants() {
    if (!refusal_.isInDeviceCode) return;
    const auto isConstant = [&](const VarDecl* variable) {
      return variable->getType()->isRealFloatingType() && variable->hasInit() &&
             !variable->getInit()->isValueDependent() &&
             variable->getInit()->isCXX11ConstantExpr(context_);
    };
    findVariable([&](const VarDecl& variable) {
      if (variable.isLocalVarDecl() && isBefore(variable.getLocation(), place_) &&
          isConstant(&variable) && std::ranges::all_of(declarationOf(&variable), isConstant)) {
        replace(specifier(variable, "const"), "constexpr");
      }
      return false;
    });
  }

  ///     (unsigned)pointer    (unsigned)__lockstep_number(pointer)
  void truncatePointer() {
    if (!refusal_.isInDeviceCode || refusal_.error.getRanges().empty()) return;
    const SourceRange cast = refusal_.error.getRanges().front().getAsRange();
    if (textAt(place_) == "reinterpret_cast") return replace(place_, "__lockstep_truncate");
    // The operand follows the type, in `(unsigned)p` and in `unsigned(p)`.
    SourceLocation last = cast.getBegin();
    for (int depth = 0; last.isValid(); last = next(last)) {
      depth += (textAt(last) == "(") - (textAt(last) == ")");
      if (depth == 0) break;
    }
    if (textAt(cast.getBegin()) == "(") {
      wrap({next(last), cast.getEnd()}, "__lockstep_number(", ")");
    } else if (textAt(next(last)) == "(") {
      wrap({next(last), cast.getEnd()}, "(__lockstep_number", ")");
    }
  }

  ///     ring.at<3>(i)    ring.template at<3>(i)
  void markMemberTemplate() {
    if (!refusal_.isInDeviceCode) return;
    const auto ranges = refusal_.error.getRanges();
    for (const SourceLocation name : {place_, ranges.empty() ? place_ : ranges[0].getEnd()}) {
      if (isOneOf(textAt(previous(name)), {".", "->", "::"}) && textAt(next(name)) == "<") {
        return replace(name, "template " + textAt(name));
      }
    }
  }

  /// Before C++23, a reference spoils a constant even if only its type is needed:
  ///     constexpr int n = tile.size();    constexpr int n =
  ///     __LockstepType<decltype(tile)>::size();
  void reachMemberByType() {
    for (const StoredDiagnostic& note : refusal_.notes) {
      const SourceLocation name = note.getLocation();
      if (refusal_.isInDeviceCode && textAt(next(name)) == "." &&
          note.getID() == diag::note_constexpr_function_param_value_unknown) {
        replace(name, "__LockstepType<decltype(" + textAt(name) + ")>");
        replace(next(name), "::");
      }
    }
  }

  /// nvcc reads a template's body where it is first used, and a struct may be complete by then.
  void parseTemplatesLate() {
    repairs_.parsesTemplatesLate |=
        refusal_.isInDeviceCode && !context_.getLangOpts().DelayedTemplateParsing;
  }

 private:
  using Test = llvm::function_ref<bool(const VarDecl&)>;

  /// The first of the user's variables that passes, local ones included.
  const VarDecl* findVariable(Test test, const DeclContext* scope = nullptr) const {
    if (scope == nullptr) scope = context_.getTranslationUnitDecl();
    for (const Decl* declaration : scope->noload_decls()) {
      if (declaration->getLocation().isInvalid() ||
          sources_.isInSystemHeader(declaration->getLocation())) {
        continue;
      }
      if (const auto* pattern = dyn_cast<RedeclarableTemplateDecl>(declaration)) {
        declaration = pattern->getTemplatedDecl();
      }
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && test(*variable)) return variable;
      const auto* inner = dyn_cast<DeclContext>(declaration);
      if (const VarDecl* found = inner != nullptr ? findVariable(test, inner) : nullptr) {
        return found;
      }
    }
    return nullptr;
  }

  const VarDecl* variableAt(SourceLocation name) const {
    return findVariable([&](const VarDecl& variable) { return variable.getLocation() == name; });
  }

  /// The variables that share their specifiers with this one.
  static std::vector<const VarDecl*> declarationOf(const VarDecl* variable) {
    std::vector<const VarDecl*> all;
    if (variable == nullptr) return all;
    for (const Decl* other : variable->getLexicalDeclContext()->noload_decls()) {
      if (isa<VarDecl>(other) && other->getBeginLoc() == variable->getBeginLoc()) {
        all.push_back(cast<VarDecl>(other));
      }
    }
    return all;
  }

  /// The last token before the initialiser, in the text that holds the declaration.
  SourceLocation declaratorEnd(const VarDecl& variable) const {
    SourceLocation end = variable.DeclaratorDecl::getSourceRange().getEnd();
    if (sources_.isMacroArgExpansion(end) &&
        !sources_.isMacroArgExpansion(variable.getBeginLoc())) {
      end = sources_.getImmediateExpansionRange(end).getEnd();
    }
    return end;
  }

  /// Where a word stands before a variable's name. Invalid if it is absent, or a macro hides it.
  SourceLocation specifier(const VarDecl& variable, std::string_view word) const {
    const SourceLocation end = declaratorEnd(variable), name = beside(end, variable.getLocation());
    SourceLocation first = beside(end, variable.getBeginLoc());
    for (const Attr* attribute : variable.attrs()) {
      const SourceLocation written = beside(end, attribute->getLocation());
      if (written.isValid() && written < first) first = written;
    }
    for (SourceLocation at = first; at.isValid() && at < name; at = next(at)) {
      if (textAt(at) == word) return at;
    }
    return {};
  }

  /// What stands for `place` in the text that holds `anchor`: itself, a macro or its parameter.
  SourceLocation beside(SourceLocation anchor, SourceLocation place, bool isEnd = false) const {
    while (!sources_.isWrittenInSameFile(anchor, place)) {
      if (!place.isMacroID()) return {};
      const CharSourceRange caller = sources_.getImmediateExpansionRange(place);
      place = isEnd ? caller.getEnd() : caller.getBegin();
    }
    return place;
  }

  bool isBefore(SourceLocation a, SourceLocation b) const {
    return sources_.isBeforeInTranslationUnit(a, b);
  }

  /// The next token of the same text.
  SourceLocation next(SourceLocation place) const {
    if (place.isInvalid()) return {};
    const SourceLocation spelled = sources_.getSpellingLoc(place);
    const auto token = Lexer::findNextToken(spelled, sources_, context_.getLangOpts());
    if (!token || token->is(tok::eof)) return {};
    const unsigned distance =
        sources_.getFileOffset(token->getLocation()) - sources_.getFileOffset(spelled);
    const SourceLocation found = place.getLocWithOffset(static_cast<int>(distance));
    return sources_.isInFileID(found, sources_.getFileID(place)) ? found : SourceLocation();
  }

  /// Fit only for reading its text.
  SourceLocation previous(SourceLocation place) const {
    if (place.isInvalid()) return {};
    const auto token = Lexer::findPreviousToken(sources_.getSpellingLoc(place), sources_,
                                                context_.getLangOpts(), false);
    return token ? token->getLocation() : SourceLocation();
  }

  std::string textAt(SourceLocation place) const {
    if (place.isInvalid()) return {};
    const auto token = CharSourceRange::getTokenRange(sources_.getSpellingLoc(place));
    return Lexer::getSourceText(token, sources_, context_.getLangOpts()).str();
  }

  void edit(SourceLocation place, size_t skipped, size_t length, std::string text) {
    if (place.isInvalid()) return;
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(place);
    const auto entry = sources_.getFileEntryRefForID(file);
    if (!entry) return;
    // A template gives the same error for each of its instances.
    std::vector<Edit>& edits = repairs_.edits[entry->getName().str()];
    Edit change{offset + skipped, length, std::move(text)};
    if (std::ranges::count(edits, change) == 0) edits.push_back(std::move(change));
  }

  void replace(SourceLocation token, std::string text) {
    edit(token, 0, textAt(token).size(), std::move(text));
  }

  void append(SourceLocation token, std::string text) {
    edit(token, textAt(token).size(), 0, std::move(text));
  }

  void wrap(SourceRange range, std::string before, std::string after) {
    SourceLocation first = range.getBegin();
    while (first.isMacroID() && beside(first, range.getEnd(), true).isInvalid()) {
      first = sources_.getImmediateExpansionRange(first).getBegin();
    }
    const SourceLocation last = beside(first, range.getEnd(), true);
    if (first.isInvalid() || last.isInvalid()) return;
    edit(first, 0, 0, std::move(before));
    append(last, std::move(after));
  }

  ASTContext& context_;
  const SourceManager& sources_;
  const Refusal& refusal_;
  SourceLocation place_;
  Repairs& repairs_;
};

}  // namespace

void Repairs::add(ASTContext& context, const Refusal& refusal) {
  if (refusal.error.getLocation().isInvalid()) return;
  Repairer repair(context, refusal, *this);
  switch (refusal.error.getID()) {
    case diag::err_missing_type_specifier: return repair.typeMain();
    case diag::err_shared_var_init: return repair.unconstructShared();
    case diag::err_cuda_extern_shared: return repair.defineSizedShared();
    case diag::err_variable_object_no_init: return repair.fillVariableArray();
    case diag::err_init_conversion_failed:
    case diag::err_typecheck_convert_incompatible: return repair.convertRowPointer();
    case diag::err_typecheck_pointer_arith_void_type: return repair.countBytes();
    case diag::err_bad_reinterpret_cast_small_int: return repair.truncatePointer();
    case diag::err_redefinition:
    case diag::err_redefinition_different_type:
    case diag::err_static_non_static: return repair.setOwnWarpSizeAside();
    case diag::err_no_template:
    case diag::err_no_template_suggest:
    case diag::err_undeclared_var_use:
    case diag::err_undeclared_var_use_suggest: return repair.nameTextureReference();
    case diag::err_bound_member_function:
    case diag::err_template_kw_missing: return repair.markMemberTemplate();
    case diag::err_constexpr_var_requires_const_init:
    case diag::err_static_assert_expression_is_not_constant:
    case diag::err_expr_not_cce: repair.reachMemberByType(); [[fallthrough]];
    case diag::err_cuda_vla:
    case diag::err_vla_decl_has_static_storage: return repair.promoteLocalConstants();
    case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
      return repair.compareAsNumbers();
    case diag::err_incomplete_member_access:
    case diag::err_typecheck_decl_incomplete_type: return repair.parseTemplatesLate();
    default:
      if (refusal.error.getMessage().contains("non-scalar arg to printf")) repair.packPrintf();
  }
}

}  // namespace lockstep::compiler
