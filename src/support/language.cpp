#include "support/language.h"

#include "support/terminal.h"

namespace lockstep {

std::string detail::filled(std::string_view message, std::initializer_list<std::string> arguments) {
  std::string text;
  while (!message.empty()) {
    const bool braced = message.size() >= 3 && message[0] == '{' && message[2] == '}';
    if (braced && message[1] >= '0' && size_t(message[1] - '0') < arguments.size()) {
      text += arguments.begin()[message[1] - '0'];
      message.remove_prefix(3);
    } else {
      text += message[0];
      message.remove_prefix(1);
    }
  }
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
    // From U+3000 on, nearly all characters are wide. Bytes 10xxxxxx continue a character.
    if ((byte & 0xC0) != 0x80) columns += byte >= 0xE3 ? 2 : 1;
  }
  return columns;
}

}  // namespace lockstep
