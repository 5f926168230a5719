#include "cli/stand_ins/stand_ins.h"

#include <unistd.h>

#include "cli/manual.h"
#include "cli/terminal_text.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {

void deferToNvidia(const std::string& name, const Strings& arguments) {
  Strings command = {name};
  append(command, arguments);
  for (const std::filesystem::path folder : split(environmentText("PATH").value_or(""), ':')) {
    if (access((folder / name).c_str(), X_OK) != 0) continue;
    const bool isOurs =
        exists(canonical(folder / name).parent_path() / "../libexec/lockstep-clang");
    if (!isOurs) becomeProcess(folder / name, command);
  }
}

Arguments parseAs(const std::string& name, const Strings& words, std::vector<Option> options,
                  Arguments::End end) {
  Strings known;
  for (const Option& option : options) known.push_back(option.name);
  options.insert(options.end(), {{"--lang", "X"}, {"--help"}, {"-h"}, {"--version"}});
  Arguments given(words, options, end);
  chooseLanguage(given);
  if (given["--help"] || given["-h"] || given["--version"]) {
    show(tr("This is the {0} of Lockstep {1}.", name, LOCKSTEP_VERSION) + "\n");
    if (!given["--version"]) show(paragraph(tr("Its flags: "), join(known, " ")));
    std::exit(EXIT_SUCCESS);
  }
  for (const std::string& flag : given.flags) {
    if (!flag.starts_with('-')) continue;
    throw UserError(tr("the flag {0} is not supported; see `{1} --help`",
                       flag.substr(0, flag.find('=')), name));
  }
  return given;
}

}  // namespace lockstep::cli
