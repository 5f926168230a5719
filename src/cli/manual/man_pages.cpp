#include "cli/manual/views.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

/// A line that roff shows as it stands, so that flags can be copied from the page.
std::string line(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '`': escaped += "\\(ga"; break;
      case '~': escaped += "\\(ti"; break;
      default: escaped += c;
    }
  }
  return escaped + '\n';
}

std::string section(const std::string& title, const std::string& body) {
  return ".SH \"" + title + "\"\n" + body;
}

std::string item(const std::string& heading, const std::string& text) {
  return ".TP\n.B\n" + line(heading) + line(text);
}

std::string items(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) text += item(option.heading(), option.description());
  return text;
}

std::string opening(const std::string& name, const std::string& summary, const std::string& usage,
                    const std::string& details) {
  return ".TH " + name + " 1 \"\" \"Lockstep " LOCKSTEP_VERSION "\"\n.nh\n.ad l\n" +
         section(tr("NAME"), name + " " + line("- " + summary)) +
         section(tr("SYNOPSIS"), line(usage)) + section(tr("DESCRIPTION"), line(details));
}

/// The two names of a flag follow each other in the list, and share an item here.
std::string compilerItems() {
  const std::vector<Option> options = compilerOptions();
  std::string text;
  for (size_t i = 0; i < options.size(); i += 2)
    text += item(options[i].name + ", " + options[i + 1].heading(), options[i].description());
  return text;
}

}  // namespace

std::string overallManPage() {
  std::string commands;
  for (const Command& command : allCommands())
    commands += item("lockstep-" + std::string(command.name) + "(1)", tr(command.summary));
  return opening("lockstep", tr("an open CUDA toolkit"), tr("lockstep COMMAND [arguments]"),
                 tr("Lockstep builds CUDA programs, and runs them on the CPU or on a GPU.")) +
         section(tr("COMMANDS"), commands) + section(tr("OPTIONS"), items(commonOptions())) +
         section(tr("ENVIRONMENT"), items(environmentVariables()));
}

std::string manPageFor(const Command& command) {
  const std::string name = command.name;
  const bool isCompiler = name == "cc";
  const std::string options = isCompiler ? compilerItems() : items(command.options);
  const bool refersToCompiler = command.takesCompilerFlags && !isCompiler;
  return opening("lockstep-" + name, tr(command.summary), usageOf(command), tr(command.details)) +
         section(tr("OPTIONS"), options + items(commonOptions())) +
         section(tr("SEE ALSO"),
                 line(refersToCompiler ? "lockstep(1), lockstep-cc(1)" : "lockstep(1)"));
}

}  // namespace lockstep::cli
