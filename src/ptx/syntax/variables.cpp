// Declarations of variables and parameters, and initialisers.
#include <algorithm>
#include <bit>

#include "ptx/syntax/constants.h"
#include "ptx/syntax/parse_state.h"
#include "ptx/syntax/parser.h"
#include "support/bits.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

constexpr uint32_t kMaxAlignment = 1U << 24;

uint32_t parseAlignment(Lexer& lexer) {
  const Position where = lexer.peek().position;
  const uint64_t alignment = parseCount(lexer, kMaxAlignment);
  if (!std::has_single_bit(alignment))
    throw Error(where, tr("an alignment must be a power of two"));
  return alignment;
}

void parseAttributes(Lexer& lexer, Variable& variable) {
  lexer.expect("(");
  lexer.expect(".managed");
  lexer.expect(")");
  variable.managed = true;
}

/// All that comes before the name: `.global .align 16 .v4 .f32`.
Variable parseSpecifiers(Lexer& lexer) {
  if (!atStateSpace(lexer)) lexer.expected(N_("a state space such as '.param'"));
  Variable variable{.space = *spaceNamed(lexer.take().text.substr(1))};
  std::optional<Type> type;
  bool describesPointee = false;
  while (lexer.at(Token::Kind::Directive)) {
    const Token token = lexer.take();
    const std::string_view word = token.text.substr(1);
    if (word == "align") {
      const uint32_t alignment = parseAlignment(lexer);
      if (!describesPointee) variable.alignment = alignment;
    } else if (word == "attribute") {
      parseAttributes(lexer, variable);
    } else if (word == "v2" || word == "v4") {
      variable.vectorLength = word[1] - '0';
    } else if (word == "ptr") {
      describesPointee = true;
    } else if (!type && typeNamed(word)) {
      type = typeNamed(word);
    } else if (!describesPointee || !spaceNamed(word)) {
      throw Error(token.position, tr("unexpected {0} in a declaration", inQuotes(token.text)));
    }
  }
  if (!type) lexer.expected(N_("a type"));
  variable.type = *type;
  variable.bytes = uint64_t{bytesOf(*type)} * variable.vectorLength;
  variable.alignment = std::max<uint32_t>(variable.alignment, variable.bytes);
  return variable;
}

void multiplySize(Variable& variable, uint64_t factor) {
  if (factor != 0 && variable.bytes > kMaxVariableBytes / factor) {
    throw Error(variable.position, tr("{0} is larger than the limit of {1} bytes",
                                      inQuotes(variable.name), kMaxVariableBytes));
  }
  variable.bytes *= factor;
}

/// The name and what follows it: `tile[16][16]` or `%r<8>`.
Token parseDeclarator(Lexer& lexer, Variable& variable) {
  const Token name = lexer.expect(Token::Kind::Word, N_("a name"));
  variable.name = name.text;
  variable.position = name.position;
  if (variable.space == Space::Reg) {
    if (variable.vectorLength == 1 && lexer.accept("<")) {
      variable.registerCount = parseCount(lexer);
      lexer.expect(">");
    }
    return name;
  }
  while (lexer.accept("[")) {
    variable.extents.push_back(lexer.at("]") ? 0 : parseInteger(lexer));
    if (variable.extents.back() != 0 || variable.extents.size() > 1) {
      multiplySize(variable, variable.extents.back());
    }
    lexer.expect("]");
  }
  return name;
}

class Initialiser {
 public:
  Initialiser(ParseState& state, Variable& variable)
      : state_(state), lexer_(state.lexer), variable_(variable), shape_(variable.extents) {
    if (variable.vectorLength > 1) shape_.push_back(variable.vectorLength);
  }

  /// For an array declared with `[]`, `bytes` is the size of one element until this has run.
  void parse() {
    if (shape_.empty() || shape_[0] != 0) return parseLevel(0);
    variable_.extents[0] = parseList(0, kMaxVariableBytes);
    multiplySize(variable_, variable_.extents[0]);
  }

 private:
  void parseLevel(size_t level) {
    if (level == shape_.size()) return parseElement();
    parseList(level, shape_[level]);
  }

  uint64_t parseList(size_t level, uint64_t extent) {
    const Lexer::Nested nested(lexer_);
    lexer_.expect("{");
    uint64_t count = 0;
    for (; !lexer_.accept("}"); ++count) {
      if (count != 0) lexer_.expect(",");
      if (count == extent) {
        throw Error(lexer_.peek().position,
                    tr("too many values for {0}", inQuotes(variable_.name)));
      }
      parseLevel(level + 1);
    }
    return count;
  }

  /// Unlike a C compiler, NVIDIA's assembler leaves no gap after a row that is short.
  void parseElement() {
    const uint32_t bytes = bytesOf(variable_.type);
    const uint64_t offset = variable_.initialBytes.size();
    variable_.initialBytes.resize(offset + bytes);
    if (lexer_.at(Token::Kind::Word)) return parseAddress({.offset = offset, .bytes = bytes});
    const uint64_t bits = constantBits(parseConstant(lexer_), variable_.type);
    if (lexer_.accept("(")) {  // 0xFF00(name) is one byte of an address.
      const auto shift = static_cast<uint32_t>(std::countr_zero(bits));
      if (shift > 56 || bits >> shift != 0xFF) lexer_.expected(N_("a mask of one byte before '('"));
      parseAddress({.offset = offset, .bytes = 1, .shift = shift});
      return lexer_.expect(")");
    }
    for (uint32_t i = 0; i < std::min(bytes, 8U); ++i) {
      variable_.initialBytes[offset + i] = bits >> (8 * i);
    }
  }

  void parseAddress(Relocation relocation) {
    relocation.generic = lexer_.accept("generic");
    if (relocation.generic) lexer_.expect("(");
    const Token name = lexer_.expect(Token::Kind::Word, N_("a name"));
    if (relocation.generic) lexer_.expect(")");
    const Operand target = state_.names.get(name);
    relocation.isFunction = target.kind == Operand::Kind::Function;
    if (!relocation.isFunction && target.kind != Operand::Kind::Global) {
      throw Error(name.position,
                  tr("{0} has no address that is fixed at load time", inQuotes(name.text)));
    }
    if (relocation.isFunction) state_.module.functions[target.index].isAddressTaken = true;
    relocation.index = target.index;
    if (lexer_.at("+") || lexer_.at("-")) relocation.addend = parseInteger(lexer_);
    variable_.relocations.push_back(relocation);
  }

  ParseState& state_;
  Lexer& lexer_;
  Variable& variable_;
  std::vector<uint64_t> shape_;
};

Declaration declarePrivate(Names& names, Function& function, const Token& name, Variable variable) {
  const auto index = static_cast<uint32_t>(function.variables.size());
  if (variable.space == Space::Reg) {
    names.defineRegisters(name, variable);
  } else {
    names.define(name, Operand::Kind::Private, index);
  }
  function.variables.push_back(std::move(variable));
  return {Operand::Kind::Private, index};
}

/// An `.extern` declaration and the definition share one index, whichever comes first.
Declaration declareStatic(ParseState& state, const Token& name, const Variable& variable) {
  const bool isShared = variable.space == Space::Shared;
  const auto kind = isShared ? Operand::Kind::Shared : Operand::Kind::Global;
  auto& variables = isShared ? state.module.sharedVariables : state.module.variables;
  const bool isExtern = variable.linkage == Linkage::Extern;
  if (const auto known = state.names.find(name.text);
      known && known->kind == kind && !variable.inFunction &&
      (isExtern || variables[known->index].linkage == Linkage::Extern)) {
    if (!isExtern) variables[known->index] = variable;
    return {kind, known->index, isExtern};
  }
  const auto index = static_cast<uint32_t>(variables.size());
  state.names.define(name, kind, index);
  if (!isShared && !variable.inFunction) state.module.variableIndex.emplace(variable.name, index);
  variables.push_back(variable);
  return {kind, index, isExtern};
}

}  // namespace

Linkage parseLinkage(Lexer& lexer) {
  for (size_t linkage = 1; linkage < std::size(kLinkageNames); ++linkage) {
    if (lexer.accept(kLinkageNames[linkage])) return static_cast<Linkage>(linkage);
  }
  return Linkage::Internal;
}

bool atStateSpace(const Lexer& lexer) {
  return lexer.at(Token::Kind::Directive) && spaceNamed(lexer.peek().text.substr(1));
}

void parseVariables(ParseState& state, Linkage linkage, Function* function) {
  Lexer& lexer = state.lexer;
  Variable common = parseSpecifiers(lexer);
  common.linkage = linkage;
  common.inFunction = function != nullptr;
  const Space space = common.space;
  const bool isPrivate = space == Space::Reg || space == Space::Local || space == Space::Param;
  if (isPrivate && function == nullptr) {
    throw Error(lexer.peek().position,
                tr("a .{0} variable must be inside a function", nameOf(space)));
  }
  do {
    Variable variable = common;
    const Token name = parseDeclarator(lexer, variable);
    const bool initialised = (space == Space::Global || space == Space::Const) && lexer.accept("=");
    if (!initialised && !variable.extents.empty() && variable.extents[0] == 0) variable.bytes = 0;
    const Declaration declaration = isPrivate
                                        ? declarePrivate(state.names, *function, name, variable)
                                        : declareStatic(state, name, variable);
    if (initialised && declaration.isForward) {
      throw Error(name.position, tr("an .extern variable cannot have an initialiser"));
    }
    if (initialised) Initialiser(state, state.module.variables[declaration.index]).parse();
    (function != nullptr ? function->body : state.module.outline).emplace_back(declaration);
  } while (lexer.accept(","));
  lexer.expect(";");
}

uint32_t parseParameters(ParseState& state, Function& function) {
  Lexer& lexer = state.lexer;
  lexer.expect("(");
  uint32_t count = 0;
  for (; !lexer.accept(")"); ++count) {
    if (count != 0) lexer.expect(",");
    if (!lexer.at(".param") && (function.isKernel || !lexer.at(".reg"))) lexer.expected("'.param'");
    Variable parameter = parseSpecifiers(lexer);
    const Token name = parseDeclarator(lexer, parameter);
    if (parameter.space == Space::Reg && parameter.vectorLength + parameter.registerCount != 1) {
      throw Error(name.position, tr("a .reg parameter must be one scalar register"));
    }
    if (function.isKernel) {
      parameter.offset = roundUp(function.parameterBytes, parameter.alignment);
      if (parameter.offset + parameter.bytes > kMaxParameterBytes) {
        throw BeyondGpus(
            name.position,
            tr("the parameters of kernel {0} may take at most {1} bytes; copy the large "
               "ones to device memory, and pass pointers",
               demangled(function.name), kMaxParameterBytes));
      }
      function.parameterBytes = parameter.offset + parameter.bytes;
    }
    declarePrivate(state.names, function, name, std::move(parameter));
  }
  return count;
}

}  // namespace lockstep::ptx
