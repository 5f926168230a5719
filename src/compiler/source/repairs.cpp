#include "compiler/source/repairs.h"

#include "compiler/source/tokens.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// The tokens of the statement around a place, up to and with its semicolon; empty if it has none.
/// A brace before the place ends the search, so the place must come before any initialiser's.
std::vector<Token> statementAt(std::string_view text, size_t offset) {
  const std::vector<Token> tokens = tokenize(text);
  const auto place = std::ranges::find(tokens, text.data() + offset,
                                       [](const Token& token) { return token.text.data(); });
  const auto last = std::ranges::find(place, tokens.end(), ";", &Token::text);
  if (last == tokens.end()) return {};
  auto first = place;
  while (first != tokens.begin() && !isOneOf(first[-1].text, {";", "{", "}"}) &&
         first[-1].inDirective == place->inDirective &&
         !(first->inDirective && first->startsLine)) {
    --first;
  }
  return {first, last + 1};
}

Edit replace(std::string_view text, const Token& token, std::string replacement) {
  return {static_cast<size_t>(token.text.data() - text.data()), token.text.size(),
          std::move(replacement)};
}

}  // namespace

std::vector<Edit> unconstructShared(std::string_view text, size_t offset) {
  const std::vector<Token> statement = statementAt(text, offset);
  const auto shared = std::ranges::find(statement, "__shared__", &Token::text);
  if (shared == statement.end()) return {};
  std::vector<Edit> edits = {replace(text, *shared, "typedef")};
  std::string variables = ";";
  int depth = 0;
  for (size_t i = 0; i + 1 < statement.size(); ++i) {
    const Token& token = statement[i];
    const std::string_view next = statement[i + 1].text;
    if (isOneOf(token.text, {"static", "__device__"})) edits.push_back(replace(text, token, ""));
    if (depth == 0 && isOneOf(token.text, {"=", "{"})) return {};
    if (depth == 0 && token.kind == Token::Kind::Word && isOneOf(next, {"[", ",", ";"})) {
      const std::string name(token.text);
      edits.push_back(replace(text, token, name + "_lockstep_type"));
      variables += " __LOCKSTEP_UNCONSTRUCTED_SHARED(" + name + ");";
    }
    depth += isOneOf(token.text, {"(", "[", "<"}) - isOneOf(token.text, {")", "]", ">"});
  }
  edits.push_back(replace(text, statement.back(), variables));
  return edits;
}

std::vector<Edit> fillVariableArray(std::string_view text, size_t offset) {
  const std::vector<Token> statement = statementAt(text, offset);
  const auto size = std::ranges::find_if(
      statement, [&](const Token& token) { return token.text.data() >= text.data() + offset; });
  const auto equals = std::ranges::find(size, statement.end(), "=", &Token::text);
  if (equals == statement.end() || equals == statement.begin()) return {};
  auto name = equals - 1;
  for (int depth = 0; name != statement.begin() && (depth > 0 || name->text == "]"); --name) {
    depth += (name->text == "]") - (name->text == "[");
  }
  if (name->kind != Token::Kind::Word) return {};
  return {replace(text, *equals, "; __LOCKSTEP_FILL(" + std::string(name->text) + ") =")};
}

std::vector<Edit> packPrintf(std::string_view text, size_t offset) {
  constexpr std::string_view kName = "printf";
  if (!text.substr(offset).starts_with(kName)) return {};
  return {{offset, kName.size(), "__pack"}};
}

}  // namespace lockstep::compiler
