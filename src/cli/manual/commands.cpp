// The commands that serve the manual to shells and to the build.
#include "cli/commands.h"

#include <cstdlib>
#include <filesystem>

#include "cli/manual/views.h"
#include "cli/terminal_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "support/locale_names.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

void put(const fs::path& file, const std::string& text) {
  create_directories(file.parent_path());
  writeFile(file, text);
}

void putManPages(const char* language, const fs::path& folder) {
  setenv(kLanguageVariable, language, true);
  put(folder / "lockstep.1", overallManPage());
  for (const Command& command : allCommands())
    put(folder / ("lockstep-" + std::string(command.name) + ".1"), manPageFor(command));
}

}  // namespace

int completion(const Strings& arguments) {
  show(completionScript(join(arguments, " ")));
  return EXIT_SUCCESS;
}

int complete(const Strings& arguments) {
  show(completionsOf({arguments.begin() + !arguments.empty(), arguments.end()}));
  return EXIT_SUCCESS;
}

int writeManuals(const Strings& arguments) {
  if (arguments.size() != 1) throw UserError(tr("usage: {0}", "lockstep write-manuals FOLDER"));
  const fs::path share = arguments[0];
  put(share / "bash-completion/completions/lockstep", completionScript("bash"));
  put(share / "zsh/site-functions/_lockstep", completionScript("zsh"));
  put(share / "fish/vendor_completions.d/lockstep.fish", completionScript("fish"));
  putManPages("en", share / "man/man1");
  putManPages("zh", share / "man/zh_CN/man1");
  return EXIT_SUCCESS;
}

}  // namespace lockstep::cli
