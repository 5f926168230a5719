// A coarse C++ lexer: enough to tell code from comments and literals.
#pragma once

#include <string_view>
#include <vector>

namespace lockstep::compiler {

struct Token {
  enum class Kind {
    Word,        ///< An identifier, a keyword or a number.
    Literal,     ///< A string or a character, with its prefix and quotes.
    HeaderName,  ///< The <name> of an #include.
    Space,       ///< One character of white space that is not ASCII.
    Symbol,      ///< Any other single byte: `<<<` is three tokens.
  };

  Kind kind;
  std::string_view text;  ///< Within the text that was given.
  bool startsLine;
  bool inDirective;
};

/// Leaves out comments and ASCII white space. Accepts any text.
std::vector<Token> tokenize(std::string_view text);

}  // namespace lockstep::compiler
