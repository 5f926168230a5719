#include "cli/own_flags.h"

#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {

std::optional<std::string> takeValue(Strings& words, const std::string& flag) {
  std::optional<std::string> value;
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    if (word->starts_with(flag + "=")) {
      value = word->substr(flag.size() + 1);
      word = words.erase(word);
    } else if (*word == flag) {
      if (word + 1 == words.end() || word[1] == "--")
        throw UserError(tr("{0} needs a value", flag));
      value = word[1];
      word = words.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return value;
}

}  // namespace lockstep::cli
