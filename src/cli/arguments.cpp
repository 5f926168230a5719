#include "cli/arguments.h"

#include "compiler/flags/file_kinds.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {

Arguments::Arguments(const Strings& words, const std::vector<Option>& options, End end) {
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    if (end == End::AtProgram && !word->starts_with('-')) break;
    const std::string name = word->substr(0, word->find('='));
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end() || (option->value.empty() && name != *word)) {
      flags.push_back(*word);
    } else if (option->value.empty() || name != *word) {
      values.emplace(name, word->substr(std::min(name.size() + 1, word->size())));
    } else if (word + 1 == words.end() || word[1] == "--") {
      throw UserError(tr("{0} needs a value", name));
    } else {
      values.emplace(name, *++word);
    }
  }
  tail.assign(word, words.end());
}

std::optional<std::string> Arguments::operator[](const std::string& flag) const {
  return values.contains(flag) ? std::optional(std::prev(values.upper_bound(flag))->second)
                               : std::nullopt;
}

Strings Arguments::remaining() const {
  Strings words = flags;
  append(words, tail);
  return words;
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
