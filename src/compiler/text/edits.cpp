#include "compiler/text/edits.h"

#include <algorithm>

#include "compiler/text/tokens.h"

namespace lockstep::compiler {
namespace {

/// Marks each blank whose removal cannot change how the text is cut into tokens.
std::vector<bool> spareBlanks(std::string_view text) {
  constexpr std::string_view kSelfContained = " ,;(){}";
  std::vector<bool> spare(text.size());
  for (const Token& token : tokenize(text)) {
    const bool standsAlone =
        token.text.size() == 1 && kSelfContained.find(token.text) != std::string_view::npos;
    const size_t end = token.text.data() + token.text.size() - text.data();
    for (size_t at = end; at < text.size() && text[at] == ' '; ++at) {
      spare[at] = standsAlone || at > end;
    }
  }
  return spare;
}

}  // namespace

std::string applyEdits(std::string_view text, std::vector<Edit> edits) {
  if (edits.empty()) return std::string(text);
  std::ranges::sort(edits, {},
                    [](const Edit& edit) { return std::pair(edit.offset, edit.length); });
  const std::vector<bool> spare = spareBlanks(text);
  std::string result;
  size_t at = 0;
  size_t shift = 0;
  const auto copyUpTo = [&](size_t end) {
    for (; at < end; ++at) {
      if (text[at] == '\n') shift = 0;
      if (shift > 0 && spare[at]) {
        --shift;
      } else {
        result += text[at];
      }
    }
  };
  for (const Edit& edit : edits) {
    if (edit.offset < at) continue;
    copyUpTo(edit.offset);
    result += edit.replacement;
    const size_t written = std::min(edit.replacement.size(), edit.length);
    shift += edit.replacement.size() - written;
    for (const char c : text.substr(at + written, edit.length - written)) {
      result += c == '\n' || c == '\r' || c == '\\' ? c : ' ';
    }
    at += edit.length;
  }
  copyUpTo(text.size());
  return result;
}

}  // namespace lockstep::compiler
