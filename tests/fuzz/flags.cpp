#include "compiler/flags/architecture.h"
#include "compiler/flags/options.h"
#include "compiler/flags/words.h"
#include "support/error.h"
#include "support/files.h"
#include "targets.h"

namespace lockstep {
namespace {

Strings files;  // NOLINT(bugprone-throwing-static-initialization)

}  // namespace

/// Stands in for the real one, so that no input names a real file.
std::string readFile(const std::filesystem::path& path) {
  for (size_t i = 0; i < files.size(); ++i) {
    if (path == std::to_string(i)) return files[i];
  }
  throw UserError("there is no such file");
}

void fuzz::flags(std::string_view input) try {
  files = split(input, '\f');
  // Suggesting a flag is slow under the sanitizers, so most inputs get no suggestions.
  const char* first = input.size() % 32 == 0 ? "" : "-forward-unknown-to-host-compiler";
  const compiler::Options options = compiler::parseOptions({first, "@0"});
  for (const compiler::Input& file : options.inputs) {
    require(!file.path.empty(), "an input has a name");
  }
  for (const std::string& chosen : compiler::chooseArchitectures(options.architectures).numbers) {
    require(std::ranges::count(compiler::kArchitectures, std::stoi(chosen)) == 1,
            "the architecture is one of ours");
  }
} catch (const UserError&) {
  return;
}

}  // namespace lockstep
