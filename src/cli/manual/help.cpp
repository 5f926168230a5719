#include "cli/manual/views.h"
#include "cli/terminal_text.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

std::string optionList(const std::vector<Option>& options) {
  std::vector<std::pair<std::string, std::string>> rows;
  rows.reserve(options.size());
  for (const Option& option : options) rows.emplace_back(option.heading(), option.description());
  return twoColumns(rows);
}

}  // namespace

std::string usageOf(const Command& command) {
  return std::string(trim("lockstep " + std::string(command.name) + " " + tr(command.usage)));
}

std::string overallHelp() {
  std::string text = tr("Lockstep builds CUDA programs, and runs them on the CPU or on a GPU.");
  text += "\n\n";
  for (const Command& command : allCommands()) {
    text += "  " + usageOf(command) + "\n" + paragraph("      ", tr(command.summary));
  }
  text += "  lockstep --version\n\n" + optionList(commonOptions()) + "\n";
  text += optionList(environmentVariables()) + "\n";
  return text + tr("`lockstep COMMAND --help` tells more about a command.") + "\n";
}

std::string helpFor(const Command& command) {
  std::vector<Option> options = command.options;
  options.insert(options.end(), commonOptions().begin(), commonOptions().end());
  std::string text = tr("usage: {0}", usageOf(command)) + "\n\n";
  text += paragraph("", tr(command.details)) + "\n" + optionList(options);
  if (command.takesCompilerFlags)
    text += "\n" + tr("`lockstep cc --help` lists nvcc's flags.") + "\n";
  return text;
}

}  // namespace lockstep::cli
