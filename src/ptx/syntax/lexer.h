#pragma once

#include <string>
#include <string_view>

#include "ptx/error.h"

namespace lockstep::ptx {

struct Token {
  enum class Kind : uint8_t {
    End,
    Word,       ///< With all its dots: `ld.shared::cta.u32`, `%tid.x`.
    Directive,  ///< One dot and one name: `.reg`.
    Number,
    String,  ///< With its quotes.
    Punctuation,
  };

  Kind kind = Kind::End;
  std::string_view text;
  Position position;
};

/// Hands out tokens with one of look-ahead. Every failure is a ptx::Error.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, const char* description);

  /// The text from `first` to the last token that was taken.
  std::string textSince(const Token& first) const;

  [[noreturn]] void expected(const char* description) const;

  /// Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    ~Nested() { --lexer_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Lexer& lexer_;
  };

 private:
  char ahead(size_t distance = 0) const;
  Position here() const;
  void advanceTo(size_t offset);
  void skipBlanks();
  void skipName(bool withDots);
  void skipNumber();
  void skipString();
  Token::Kind skipToken();

  std::string_view text_;
  size_t offset_ = 0;
  size_t lineStart_ = 0;
  size_t takenEnd_ = 0;
  uint32_t line_ = 1;
  uint32_t depth_ = 0;
  Token next_;
};

/// The characters that a String token stands for.
std::string unescape(const Token& string);

}  // namespace lockstep::ptx
