#include "compiler/text/tokens.h"

#include <cctype>
#include <tuple>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kMaxRawDelimiter = 16;

/// What web pages and word processors put where a space or nothing was meant.
size_t unusualSpaceLength(std::string_view rest) {
  if (rest.starts_with("\x1a")) return 1;  // The end-of-file mark of DOS.
  if (static_cast<unsigned char>(rest.front()) < 0x80) return 0;
  if (rest.starts_with("\u00a0")) return 2;
  const std::string_view character = rest.substr(0, 3);
  const bool isSpace = (character >= "\u2000" && character <= "\u200b") ||
                       isOneOf(character, {"\u202f", "\u205f", "\u2060", "\u3000", "\ufeff"});
  return isSpace && character.size() == 3 ? 3 : 0;
}

size_t spliceLength(std::string_view rest) {
  return rest.starts_with("\\\n") ? 2 : rest.starts_with("\\\r\n") ? 3 : 0;
}

bool endsLine(char c) { return c == '\n' || c == '\r'; }

size_t through(std::string_view rest, std::string_view end, size_t from) {
  const size_t found = rest.find(end, from);
  return found == std::string_view::npos ? rest.size() : found + end.size();
}

size_t commentLength(std::string_view rest) {
  if (rest.starts_with("/*")) return through(rest, "*/", 2);
  if (!rest.starts_with("//")) return 0;
  size_t at = 2;
  while (at < rest.size() && !endsLine(rest[at])) {
    at += std::max<size_t>(spliceLength(rest.substr(at)), 1);
  }
  return at;
}

/// One that is never closed, such as the apostrophe in an #error, ends with its line.
size_t quotedLength(std::string_view rest, char closing) {
  size_t at = 1;
  while (at < rest.size() && !endsLine(rest[at])) {
    if (rest[at] == closing) return at + 1;
    at += rest[at] == '\\' ? std::max<size_t>(spliceLength(rest.substr(at)), 2) : 1;
  }
  return std::min(at, rest.size());
}

size_t rawStringLength(std::string_view rest) {
  const size_t open = rest.substr(0, kMaxRawDelimiter + 2).find('(');
  if (open == std::string_view::npos) return quotedLength(rest, '"');
  return through(rest, ")" + std::string(rest.substr(1, open - 1)) + '"', open);
}

size_t wordLength(std::string_view rest) {
  const bool isNumber = std::isdigit(static_cast<unsigned char>(rest.front()));
  size_t at = 0;
  for (; at < rest.size() && unusualSpaceLength(rest.substr(at)) == 0; ++at) {
    const auto c = static_cast<unsigned char>(rest[at]);
    if (!std::isalnum(c) && c != '_' && c != '$' && c < 0x80 && !(isNumber && c == '\'')) break;
  }
  return at;
}

std::pair<Token::Kind, size_t> scanToken(std::string_view rest, bool afterInclude) {
  using enum Token::Kind;
  if (const size_t length = unusualSpaceLength(rest)) return {Space, length};
  if (afterInclude && rest.front() == '<') return {HeaderName, quotedLength(rest, '>')};
  const size_t length = wordLength(rest);
  const std::string_view word = rest.substr(0, length);
  const std::string_view after = rest.substr(length);
  if (after.starts_with('"') && isOneOf(word, {"R", "LR", "uR", "UR", "u8R"})) {
    return {Literal, length + rawStringLength(after)};
  }
  if ((after.starts_with('"') || after.starts_with('\'')) &&
      isOneOf(word, {"", "L", "u", "U", "u8"})) {
    return {Literal, length + quotedLength(after, after.front())};
  }
  return length > 0 ? std::pair(Word, length) : std::pair(Symbol, size_t{1});
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool startsLine = true;
  bool inDirective = false;
  bool afterInclude = false;
  while (!text.empty()) {
    size_t length = commentLength(text) + spliceLength(text);
    if (length == 0 && std::isspace(static_cast<unsigned char>(text.front()))) {
      length = 1;
      if (endsLine(text.front())) {
        startsLine = true;
        inDirective = afterInclude = false;
      }
    } else if (length == 0) {
      Token::Kind kind;
      std::tie(kind, length) = scanToken(text, afterInclude);
      inDirective |= startsLine && text.front() == '#';
      tokens.push_back({kind, text.substr(0, length), startsLine, inDirective});
      if (kind != Token::Kind::Space) {
        startsLine = false;
        afterInclude = inDirective && tokens.back().text == "include";
      }
    }
    text.remove_prefix(length);
  }
  return tokens;
}

}  // namespace lockstep::compiler
