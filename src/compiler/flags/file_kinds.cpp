#include "compiler/flags/file_kinds.h"

#include <cctype>
#include <fstream>

#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

std::string lowerCaseSuffix(const fs::path& file) {
  std::string suffix = file.extension();
  for (char& c : suffix) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return suffix;
}

std::optional<Language> languageOfSource(const fs::path& file) {
  if (file.extension() == ".c") return Language::C;  // But .C is C++.
  const std::string suffix = lowerCaseSuffix(file);
  if (suffix == ".cu") return Language::Cuda;
  if (isOneOf(suffix, {".c", ".cc", ".cpp", ".cxx", ".c++"})) return Language::Cpp;
  return std::nullopt;
}

}  // namespace

Language languageOf(const fs::path& file, std::optional<Language> chosen) {
  if (isOneOf(file.extension().string(), {".o", ".obj", ".a", ".lib", ".so"}) ||
      contains(file.filename().string(), ".so.")) {
    return Language::Binary;
  }
  if (chosen) return *chosen;
  if (const auto language = languageOfSource(file)) return *language;
  if (file.extension() == ".ii") return Language::Cpp;
  if (lowerCaseSuffix(file) == ".ptx") return Language::Ptx;
  throw UnknownKindOfFile(
      tr("cannot tell what kind of file '{0}' is; if it is CUDA source, name it .cu or pass -x cu",
         file));
}

bool namesSourceOrHeader(const fs::path& file) {
  return languageOfSource(file) ||
         isOneOf(lowerCaseSuffix(file), {".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl"});
}

bool isBuiltFile(const fs::path& file) {
  // Reading /dev/stdout or a pipe would wait.
  if (std::error_code absent; !is_regular_file(file, absent)) return false;
  std::string start(7, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start.starts_with("\177ELF") || start == "!<arch>";
}

}  // namespace lockstep::compiler
