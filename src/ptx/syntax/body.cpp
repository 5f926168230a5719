// The statements of a function.
#include <tuple>

#include "ptx/instructions.h"
#include "ptx/syntax/constants.h"
#include "ptx/syntax/parse_state.h"
#include "support/catalogue.h"

namespace lockstep::ptx {
namespace {

class BodyParser {
 public:
  BodyParser(ParseState& state, Function& function)
      : state_(state), lexer_(state.lexer), function_(function) {}

  void parseBlock() {
    const Lexer::Nested nested(lexer_);
    lexer_.expect("{");
    while (!lexer_.accept("}")) parseStatement();
  }

 private:
  using Place = std::tuple<uint32_t, uint32_t, uint32_t>;

  void parseStatement() {
    if (lexer_.at("{")) {
      function_.body.emplace_back(Verbatim{"{"});
      state_.names.openScope();
      parseBlock();
      state_.names.closeScope();
      function_.body.emplace_back(Verbatim{"}"});
    } else if (lexer_.at(".loc")) {
      parseLocation();
    } else if (lexer_.at(".pragma")) {
      function_.body.emplace_back(skipStatement(lexer_, lexer_.take()));
    } else if (lexer_.at(Token::Kind::Directive)) {
      parseVariables(state_, parseLinkage(lexer_), &function_);
    } else if (lexer_.accept("@")) {
      const bool negated = lexer_.accept("!");
      Operand guard = state_.names.get(lexer_.expect(Token::Kind::Word, N_("a predicate")));
      guard.negated = negated;
      parseInstruction(lexer_.expect(Token::Kind::Word, N_("an instruction")), std::move(guard));
    } else if (!lexer_.accept(";")) {
      const Token word = lexer_.expect(Token::Kind::Word, N_("an instruction or '}'"));
      lexer_.accept(":") ? parseLabel(word) : parseInstruction(word, std::nullopt);
    }
  }

  Place parsePlace() { return Place{parseCount(lexer_), parseCount(lexer_), parseCount(lexer_)}; }

  void parseLocation() {
    const Token first = lexer_.take();
    const Place place = parsePlace();
    SourceLine source{std::get<0>(place), std::get<1>(place), std::get<2>(place)};
    if (lexer_.accept(",")) {
      lexer_.expect("function_name");
      source.function = lexer_.take().text;
      if (lexer_.accept("+")) parseCount(lexer_);
      lexer_.expect(",");
      lexer_.expect("inlined_at");
      const Place caller = parsePlace();
      const auto known = latestAt_.find(caller);
      source.inlinedAt =
          known != latestAt_.end()
              ? known->second
              : addSourceLine({std::get<0>(caller), std::get<1>(caller), std::get<2>(caller)});
    }
    sourceLine_ = latestAt_[place] = addSourceLine(std::move(source));
    function_.body.emplace_back(Verbatim{lexer_.textSince(first)});
  }

  int32_t addSourceLine(SourceLine source) {
    function_.sourceLines.push_back(std::move(source));
    return static_cast<int32_t>(function_.sourceLines.size() - 1);
  }

  void parseLabel(const Token& name) {
    const auto index = static_cast<uint32_t>(function_.labels.size());
    state_.names.define(name, Operand::Kind::Label, index);
    Label label{std::string(name.text)};
    if (lexer_.accept(".branchtargets")) {
      do {
        label.targets.push_back(
            state_.names.useLabel(lexer_.expect(Token::Kind::Word, N_("a label"))));
      } while (lexer_.accept(","));
      label.isCode = false;
    }
    if (lexer_.at(".callprototype") || lexer_.at(".calltargets")) label.isCode = false;
    function_.body.push_back(label.isCode ? Statement(LabelDefinition{index})
                                          : skipStatement(lexer_, name));
    function_.labels.push_back(std::move(label));
  }

  void parseInstruction(const Token& first, std::optional<Operand> guard) {
    std::string spelling(first.text);
    while (lexer_.at(Token::Kind::Directive)) spelling += lexer_.take().text;
    auto& mnemonic = state_.mnemonics[spelling];
    if (!mnemonic) mnemonic = std::make_shared<Mnemonic>(spelling, first.position);

    Instruction instruction{mnemonic, std::move(guard), {}, first.position, sourceLine_};
    const bool isCall = mnemonic->opcode == Opcode::Call;
    while (!lexer_.accept(";")) {
      if (!instruction.operands.empty() && !lexer_.accept(",")) lexer_.expected(N_("',' or ';'"));
      if (wantsLabel(instruction)) {
        instruction.operands.push_back(
            state_.names.useLabel(lexer_.expect(Token::Kind::Word, N_("a label"))));
      } else if (isCall && lexer_.accept("(")) {
        instruction.operands.push_back(parseGroup(Operand::Kind::List, ")"));
      } else {
        instruction.operands.push_back(parseOperand(isCall));
      }
    }
    validate(instruction, function_);
    function_.body.emplace_back(std::move(instruction));
  }

  /// An indirect call ends in the label of a prototype, or in the name of a table of functions.
  bool wantsLabel(const Instruction& instruction) {
    switch (instruction.mnemonic->opcode) {
      case Opcode::Bra: return true;
      case Opcode::Brx: return !instruction.operands.empty();
      case Opcode::Call: {
        const auto known = state_.names.find(lexer_.peek().text);
        return known && known->kind == Operand::Kind::Label;
      }
      default: return false;
    }
  }

  Operand parseGroup(Operand::Kind kind, std::string_view closer) {
    const Lexer::Nested nested(lexer_);
    Operand group{.kind = kind};
    while (!lexer_.accept(closer)) {
      if (!group.elements.empty()) lexer_.expect(",");
      group.elements.push_back(parseOperand(false));
    }
    return group;
  }

  Operand parseOperand(bool isCallee) {
    if (lexer_.accept("[")) return parseAddress();
    Operand first = lexer_.accept("{") ? parseGroup(Operand::Kind::Vector, "}") : parseScalar();
    if (first.kind == Operand::Kind::Function && !isCallee) {
      state_.module.functions[first.index].isAddressTaken = true;
    }
    if (!lexer_.accept("|")) return first;
    return {.kind = Operand::Kind::Pair, .elements = {std::move(first), parseScalar()}};
  }

  /// A symbol's or register's offset moves to the address itself.
  Operand parseAddress() {
    Operand address = parseGroup(Operand::Kind::Address, "]");
    if (address.elements.empty()) lexer_.expected(N_("an address before ']'"));
    std::swap(address.value, address.elements[0].value);
    return address;
  }

  Operand parseScalar() {
    if (lexer_.accept("_")) return {};
    const bool negated = (lexer_.at("!") || lexer_.at("-")) && isName(lexer_, true);
    if (negated) lexer_.take();
    if (!negated && !isName(lexer_, false)) return parseConstant(lexer_);
    Operand operand = state_.names.get(lexer_.take());
    operand.negated = negated;
    if (const Variable* array = variableOf(operand); array != nullptr && lexer_.accept("[")) {
      operand.value = static_cast<uint64_t>(parseInteger(lexer_)) * bytesOf(array->type);
      lexer_.expect("]");
    } else if (lexer_.at("+") || lexer_.at("-")) {
      operand.value = parseInteger(lexer_);
    }
    return operand;
  }

  /// Looks at the next token, or the one after it, in a copy of the lexer.
  static bool isName(Lexer lexer, bool skipOne) {
    if (skipOne) lexer.take();
    return lexer.at(Token::Kind::Word) && !lexer.at("WARP_SZ");
  }

  const Variable* variableOf(const Operand& operand) const {
    return findVariable(state_.module, function_, operand);
  }

  ParseState& state_;
  Lexer& lexer_;
  Function& function_;
  int32_t sourceLine_ = -1;
  std::map<Place, int32_t> latestAt_;
};

}  // namespace

void parseBody(ParseState& state, Function& function) { BodyParser(state, function).parseBlock(); }

Verbatim skipStatement(Lexer& lexer, const Token& first) {
  while (!lexer.at(";") && !lexer.at("}") && !lexer.at(Token::Kind::End)) lexer.take();
  lexer.expect(";");
  return {lexer.textSince(first)};
}

}  // namespace lockstep::ptx
