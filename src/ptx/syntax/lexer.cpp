#include "ptx/syntax/lexer.h"

#include <algorithm>

#include "ptx/syntax/parser.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

constexpr std::string_view kPunctuation = ",;:(){}[]<>+-*/%&|^!~=?@";
constexpr std::string_view kPairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isOctal(char c) { return c >= '0' && c <= '7'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool inName(char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '$'; }

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { take(); }

char Lexer::ahead(size_t distance) const {
  return offset_ + distance < text_.size() ? text_[offset_ + distance] : '\0';
}

Position Lexer::here() const { return {line_, static_cast<uint32_t>(offset_ - lineStart_ + 1)}; }

void Lexer::advanceTo(size_t offset) {
  for (; offset_ < offset; ++offset_) {
    if (text_[offset_] != '\n') continue;
    ++line_;
    lineStart_ = offset_ + 1;
  }
}

void Lexer::skipBlanks() {
  while (true) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      advanceTo(offset_ + 1);
    } else if (c == '/' && ahead(1) == '/') {
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (c == '/' && ahead(1) == '*') {
      const size_t end = text_.find("*/", offset_ + 2);
      if (end == std::string_view::npos) throw Error(here(), tr("this comment never ends"));
      advanceTo(end + 2);
    } else {
      return;
    }
  }
}

void Lexer::skipName(bool withDots) {
  for (++offset_;; ++offset_) {
    if (ahead() == ':' && ahead(1) == ':' && inName(ahead(2))) {
      ++offset_;
    } else if (!inName(ahead()) && !(withDots && ahead() == '.' && inName(ahead(1)))) {
      return;
    }
  }
}

void Lexer::skipNumber() {
  const bool isDecimal = !(ahead() == '0' && isLetter(ahead(1)) && (ahead(1) | ' ') != 'e');
  while (inName(ahead()) || ahead() == '.') {
    const bool signedExponent =
        isDecimal && (ahead() | ' ') == 'e' && (ahead(1) == '+' || ahead(1) == '-');
    offset_ += signedExponent ? 2 : 1;
  }
}

void Lexer::skipString() {
  const Position start = here();
  for (++offset_; ahead() != '"'; ++offset_) {
    if (ahead() == '\\') ++offset_;
    if (ahead() == '\n' || ahead() == '\0') throw Error(start, tr("this string never ends"));
  }
  ++offset_;
}

Token::Kind Lexer::skipToken() {
  const char c = ahead();
  if (offset_ == text_.size()) return Token::Kind::End;
  if (isDigit(c) || (c == '.' && isDigit(ahead(1)))) {
    skipNumber();
    return Token::Kind::Number;
  }
  if (inName(c) || ((c == '%' || c == '.') && inName(ahead(1)))) {
    skipName(c != '.');
    return c == '.' ? Token::Kind::Directive : Token::Kind::Word;
  }
  if (c == '"') {
    skipString();
    return Token::Kind::String;
  }
  if (kPunctuation.find(c) == std::string_view::npos) {
    const bool visible = c > ' ' && c <= '~';
    throw Error(here(), visible ? tr("unexpected character {0}", inQuotes({&c, 1}))
                                : tr("unexpected byte {0}", static_cast<uint8_t>(c)));
  }
  offset_ += 1 + std::ranges::count(kPairs, text_.substr(offset_, 2));
  return Token::Kind::Punctuation;
}

Token Lexer::take() {
  const Token taken = next_;
  takenEnd_ = offset_;
  skipBlanks();
  const size_t begin = offset_;
  next_.position = here();
  next_.kind = skipToken();
  next_.text = text_.substr(begin, offset_ - begin);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) expected(inQuotes(text).c_str());
}

Token Lexer::expect(Token::Kind kind, const char* description) {
  if (!at(kind)) expected(description);
  return take();
}

std::string Lexer::textSince(const Token& first) const {
  const size_t begin = &first.text[0] - &text_[0];
  return std::string(text_.substr(begin, takenEnd_ - begin));
}

void Lexer::expected(const char* description) const {
  const char* wanted = translated(description);
  throw Error(next_.position,
              at(Token::Kind::End)
                  ? tr("expected {0}, but found the end of the text", wanted)
                  : tr("expected {0}, but found {1}", wanted, inQuotes(next_.text)));
}

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > kMaxNesting) {
    throw Error(lexer.peek().position, tr("nested more than {0} levels deep", kMaxNesting));
  }
}

std::string unescape(const Token& string) {
  const std::string_view text = string.text.substr(1, string.text.size() - 2);
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      plain += text[i];
    } else if (i + 3 < text.size() && std::ranges::all_of(text.substr(i + 1, 3), isOctal)) {
      plain += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 3)), nullptr, 8));
      i += 3;
    } else {
      ++i;
      plain += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
    }
  }
  return plain;
}

}  // namespace lockstep::ptx
