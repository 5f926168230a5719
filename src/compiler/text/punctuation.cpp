#include "compiler/text/punctuation.h"

#include <cctype>

#include "compiler/text/tokens.h"

namespace lockstep::compiler {
namespace {

constexpr std::pair<std::string_view, char> kLookalikes[] = {
    {"。", '.'}, {"、", ','}, {"“", '"'},  {"”", '"'},  {"‘", '\''}, {"’", '\''},
    {"《", '<'}, {"》", '>'}, {"〈", '<'}, {"〉", '>'}, {"【", '['}, {"】", ']'},
    {"–", '-'},  {"—", '-'},  {"−", '-'},  {"×", '*'},  {"÷", '/'}};

/// Unicode's full-width forms repeat ASCII at a fixed distance.
char narrowFormOf(std::string_view character) {
  constexpr unsigned kDistance = U'！' - U'!';
  if (character.size() != 3 || character < "！" || character > "～") return 0;
  const unsigned code = 0xf000 | (character[1] & 0x3f) << 6 | (character[2] & 0x3f);
  return static_cast<char>(code - kDistance);
}

}  // namespace

std::vector<StrayMark> findStrayPunctuation(std::string_view text) {
  std::vector<StrayMark> marks;
  for (const Token& token : tokenize(text)) {
    if (token.kind != Token::Kind::Word) continue;
    for (std::string_view rest = token.text; !rest.empty(); rest.remove_prefix(1)) {
      const auto offset = static_cast<size_t>(rest.data() - text.data());
      if (const char narrow = narrowFormOf(rest.substr(0, 3)); std::ispunct(narrow)) {
        marks.push_back({offset, rest.substr(0, 3), {narrow}});
      }
      for (const auto& [typed, meant] : kLookalikes) {
        if (rest.starts_with(typed)) marks.push_back({offset, typed, {meant}});
      }
    }
  }
  return marks;
}

}  // namespace lockstep::compiler
