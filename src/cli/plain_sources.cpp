#include "cli/plain_sources.h"

#include <unistd.h>

#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "support/encodings.h"
#include "support/files.h"
#include "support/language.h"
#include "support/library_files.h"
#include "support/process.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

/// Takes everything up to the next `key="value"` from gdb's answer, and returns the value.
std::string takeField(std::string_view& answer, const std::string& key) {
  const size_t start = answer.find(key + "=\"");
  answer.remove_prefix(start != std::string_view::npos ? start + key.size() + 2 : answer.size());
  std::string value;
  while (!answer.empty() && answer[0] != '"') {
    const bool isEscape = answer[0] == '\\' && answer.size() >= 4;
    const bool isOctal = isEscape && answer[1] >= '0' && answer[1] <= '3';
    value += isOctal ? static_cast<char>(std::stoi(std::string(answer.substr(1, 3)), nullptr, 8))
                     : answer[isEscape ? 1 : 0];
    answer.remove_prefix(isOctal ? 4 : isEscape ? 2 : 1);
  }
  return value;
}

/// Each source's whole path, and the ways in which the debug information spells it.
std::map<std::string, std::set<std::string>> sourcesOf(const fs::path& executable) {
  const std::string text =
      outputOf({"gdb", "-batch", "-nx", "-ex", "interpreter-exec mi -file-list-exec-source-files",
                executable});
  std::map<std::string, std::set<std::string>> sources;
  for (std::string_view answer = text; !answer.empty();) {
    const std::string spelling = takeField(answer, "{file"), path = takeField(answer, ",fullname");
    sources[path].insert({spelling, path});
  }
  return sources;
}

std::string quotedForGdb(const std::string& text) {
  std::ostringstream stream;
  stream << std::quoted(text);
  return stream.str();
}

}  // namespace

Strings showPlainSources(const fs::path& executable, const std::string& encoding,
                         const fs::path& folder) {
  Strings commands;
  for (const auto& [path, spellings] : sourcesOf(executable)) {
    if (isLibraryFile(path) || access(path.c_str(), R_OK) != 0 || !fs::is_regular_file(path))
      continue;
    const std::string bytes = readFile(path);
    const std::string text = forTerminal(plainText(bytes, encoding));
    if (text == bytes) continue;
    const fs::path copy =
        folder / ("source-" + std::to_string(commands.size())) / fs::path(path).filename();
    create_directory(copy.parent_path());
    writeFile(copy, text);
    for (const std::string& spelling : spellings) {
      append(commands,
             {"-ex", "set substitute-path " + quotedForGdb(spelling) + " " + quotedForGdb(copy)});
    }
  }
  return commands;
}

}  // namespace lockstep::cli
