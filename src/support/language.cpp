#include "support/language.h"

#include <algorithm>

#include "support/terminal.h"

namespace lockstep {
namespace {

/// From U+3000 on, nearly all characters are wide.
bool isWideLead(unsigned char byte) { return byte >= 0xE3; }

/// Chinese sets numbers and names apart with spaces, but has none between its own characters.
void appendToChinese(std::string& text, std::string_view piece) {
  const size_t end = text.size() - text.ends_with(' ');
  const std::string_view rest = piece.substr(piece.starts_with(' '));
  if (end >= 3 && isWideLead(text[end - 3]) && !rest.empty() && isWideLead(rest[0])) {
    text.resize(end);
    piece = rest;
  }
  text += piece;
}

}  // namespace

std::string detail::filled(std::string_view message, std::initializer_list<std::string> arguments) {
  std::string text;
  const bool isChinese = std::ranges::any_of(message, isWideLead);
  const auto add = [&](std::string_view piece) {
    if (isChinese)
      appendToChinese(text, piece);
    else
      text += piece;
  };
  size_t done = 0;
  for (size_t at = 0; at + 2 < message.size(); ++at) {
    const auto place = static_cast<size_t>(message[at + 1] - '0');
    if (message[at] != '{' || message[at + 2] != '}' || place >= arguments.size()) continue;
    add(message.substr(done, at - done));
    add(arguments.begin()[place]);
    done = at + 3;
  }
  add(message.substr(done));
  return text;
}

std::string forTerminal(std::string_view text) {
  std::string encoded(text);
  encoded.resize(encodeForTerminal(encoded.data(), encoded.size()));
  return encoded;
}

size_t columnsOf(std::string_view text) {
  size_t columns = 0;
  for (const unsigned char byte : text) {
    const bool continuesCharacter = (byte & 0xC0) == 0x80;
    if (!continuesCharacter) columns += isWideLead(byte) ? 2 : 1;
  }
  return columns;
}

}  // namespace lockstep
