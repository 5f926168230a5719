#include "ptx/syntax/constants.h"

#include <bit>
#include <charconv>

#include "support/language.h"

namespace lockstep::ptx {
namespace {

/// PTX computes in 64 bits, signed or unsigned, or in double precision.
struct Constant {
  Operand::Kind kind = Operand::Kind::Integer;
  uint64_t bits = 0;
  bool isUnsigned = false;

  static Constant of(double value) {
    return {Operand::Kind::Float64, std::bit_cast<uint64_t>(value)};
  }
  static Constant of(bool value) { return {Operand::Kind::Integer, value ? 1U : 0U}; }

  double real() const {
    if (kind == Operand::Kind::Float32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (kind == Operand::Kind::Float64) return std::bit_cast<double>(bits);
    return isUnsigned ? static_cast<double>(bits) : static_cast<double>(static_cast<int64_t>(bits));
  }
};

template <typename Number, typename... Base>
Number readNumber(const Token& token, std::string_view digits, Base... base) {
  Number number{};
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(&*digits.begin(), end, number, base...);
  if (error == std::errc::result_out_of_range) {
    throw Error(token.position, tr("the number {0} is out of range", inQuotes(token.text)));
  }
  if (error != std::errc() || stop != end) {
    throw Error(token.position, tr("{0} is not a number", inQuotes(token.text)));
  }
  return number;
}

Constant readLiteral(const Token& token) {
  std::string_view text = token.text;
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if ((prefix == 'f' && text.size() == 10) || (prefix == 'd' && text.size() == 18)) {
    return {prefix == 'f' ? Operand::Kind::Float32 : Operand::Kind::Float64,
            readNumber<uint64_t>(token, text.substr(2), 16)};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    return Constant::of(readNumber<double>(token, text));
  }
  const bool suffixed = text.ends_with('U');
  if (suffixed) text.remove_suffix(1);
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
  if (base == 16 || base == 2) text.remove_prefix(2);
  const auto bits = readNumber<uint64_t>(token, text, base);
  return {Operand::Kind::Integer, bits, suffixed || bits > INT64_MAX};
}

/// 0 for a token that is no binary operator.
int precedenceOf(const Token& token) {
  constexpr std::pair<std::string_view, int> kOperators[] = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  for (const auto& [text, precedence] : kOperators) {
    if (token.text == text) return precedence;
  }
  return 0;
}

template <typename Number>
std::optional<Constant> compare(std::string_view operation, Number a, Number b) {
  if (operation == "==") return Constant::of(a == b);
  if (operation == "!=") return Constant::of(a != b);
  if (operation == "<") return Constant::of(a < b);
  if (operation == ">") return Constant::of(a > b);
  if (operation == "<=") return Constant::of(a <= b);
  if (operation == ">=") return Constant::of(a >= b);
  return std::nullopt;
}

Constant combineReals(const Token& operation, double a, double b) {
  if (const auto truth = compare(operation.text, a, b)) return *truth;
  switch (operation.text[0]) {
    case '+': return Constant::of(a + b);
    case '-': return Constant::of(a - b);
    case '*': return Constant::of(a * b);
    case '/': return Constant::of(a / b);
    default:
      throw Error(operation.position, tr("{0} needs whole numbers", inQuotes(operation.text)));
  }
}

Constant combine(const Token& operation, Constant left, Constant right) {
  if (left.kind != Operand::Kind::Integer || right.kind != Operand::Kind::Integer) {
    return combineReals(operation, left.real(), right.real());
  }
  const std::string_view text = operation.text;
  const bool isUnsigned = left.isUnsigned || right.isUnsigned;
  const uint64_t a = left.bits, b = right.bits;
  const auto signedA = static_cast<int64_t>(a), signedB = static_cast<int64_t>(b);
  if (const auto truth = isUnsigned ? compare(text, a, b) : compare(text, signedA, signedB)) {
    return *truth;
  }
  if (text == "&&") return Constant::of(a != 0 && b != 0);
  if (text == "||") return Constant::of(a != 0 || b != 0);
  if ((text == "/" || text == "%") && b == 0)
    throw Error(operation.position, tr("division by zero"));
  const auto whole = [&](uint64_t bits) {
    return Constant{Operand::Kind::Integer, bits, isUnsigned};
  };
  switch (text[0]) {
    case '+': return whole(a + b);
    case '-': return whole(a - b);
    case '*': return whole(a * b);
    case '/': return whole(isUnsigned ? a / b : signedB == -1 ? -a : signedA / signedB);
    case '%': return whole(a % b);
    case '&': return whole(a & b);
    case '|': return whole(a | b);
    case '^': return whole(a ^ b);
    case '<': return {Operand::Kind::Integer, a << (b % 64), left.isUnsigned};
    default:
      return {Operand::Kind::Integer, left.isUnsigned ? a >> (b % 64) : signedA >> (b % 64),
              left.isUnsigned};
  }
}

Constant parseExpression(Lexer& lexer);

Constant parseUnary(Lexer& lexer) {
  if (lexer.at(Token::Kind::Number)) return readLiteral(lexer.take());
  if (lexer.accept("WARP_SZ")) return {Operand::Kind::Integer, 32};
  const Lexer::Nested nested(lexer);
  if (lexer.accept("+")) return parseUnary(lexer);
  if (lexer.accept("!")) return Constant::of(parseUnary(lexer).bits == 0);
  if (lexer.accept("~")) return {Operand::Kind::Integer, ~parseUnary(lexer).bits, true};
  if (lexer.accept("-")) {
    Constant value = parseUnary(lexer);
    const uint64_t sign = uint64_t{1} << (value.kind == Operand::Kind::Float32 ? 31 : 63);
    value.bits = value.kind == Operand::Kind::Integer ? -value.bits : value.bits ^ sign;
    return value;
  }
  if (!lexer.accept("(")) lexer.expected(N_("a number"));
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const bool isUnsigned = lexer.take().text == ".u64";
    lexer.expect(")");
    return {Operand::Kind::Integer, parseUnary(lexer).bits, isUnsigned};
  }
  const Constant inner = parseExpression(lexer);
  lexer.expect(")");
  return inner;
}

Constant parseBinary(Lexer& lexer, int weakest) {
  Constant left = parseUnary(lexer);
  while (precedenceOf(lexer.peek()) >= weakest) {
    const Token operation = lexer.take();
    left = combine(operation, left, parseBinary(lexer, precedenceOf(operation) + 1));
  }
  return left;
}

Constant parseExpression(Lexer& lexer) {
  const Constant condition = parseBinary(lexer, 1);
  if (!lexer.accept("?")) return condition;
  const Lexer::Nested nested(lexer);
  const Constant ifTrue = parseExpression(lexer);
  lexer.expect(":");
  const Constant ifFalse = parseExpression(lexer);
  return condition.bits != 0 ? ifTrue : ifFalse;
}

}  // namespace

Operand parseConstant(Lexer& lexer) {
  const Constant constant = parseExpression(lexer);
  return {.kind = constant.kind, .value = static_cast<int64_t>(constant.bits)};
}

int64_t parseInteger(Lexer& lexer) {
  const Position where = lexer.peek().position;
  const Operand constant = parseConstant(lexer);
  if (constant.kind != Operand::Kind::Integer) throw Error(where, tr("expected a whole number"));
  return constant.value;
}

uint64_t parseCount(Lexer& lexer, uint64_t limit) {
  const Token token = lexer.expect(Token::Kind::Number, N_("a number"));
  const Constant constant = readLiteral(token);
  if (constant.kind != Operand::Kind::Integer || constant.bits > limit) {
    throw Error(token.position, tr("expected a whole number of at most {0}", limit));
  }
  return constant.bits;
}

uint64_t constantBits(const Operand& constant, Type type) {
  const Constant value{constant.kind, static_cast<uint64_t>(constant.value)};
  const bool isReal =
      value.kind != Operand::Kind::Integer || type == Type::F32 || type == Type::F64;
  if (isReal && bitsOf(type) == 32 && value.kind != Operand::Kind::Float32) {
    return std::bit_cast<uint32_t>(static_cast<float>(value.real()));
  }
  if (isReal && bitsOf(type) == 64 && value.kind != Operand::Kind::Float64) {
    return std::bit_cast<uint64_t>(value.real());
  }
  return type == Type::Pred ? value.bits != 0 : value.bits;
}

}  // namespace lockstep::ptx
