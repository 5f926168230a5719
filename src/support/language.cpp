#include "support/language.h"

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

std::string forTerminal(std::string_view text) { return std::string(text); }

size_t columnsOf(std::string_view text) { return text.size(); }

}  // namespace lockstep
