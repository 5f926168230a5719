#include "cli/own_flags.h"

#include "compiler/file_kinds.h"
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

void checkReportFile(const std::string& flag, const std::filesystem::path& file) {
  if (compiler::namesSourceOrHeader(file))
    throw UserError(tr("{0} needs a file to write, but '{1}' is a source file", flag, file));
  if (compiler::isBuiltFile(file))
    throw UserError(tr("{0} needs a file to write, but '{1}' is part of a program", flag, file));
  if (file.empty() || is_directory(file) || !is_directory(absolute(file).parent_path()))
    throw UserError(tr("cannot write '{0}': it is not a file in an existing folder", file));
}

}  // namespace lockstep::cli
