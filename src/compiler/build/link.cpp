#include "compiler/build/link.h"

#include <cstdio>

#include "compiler/build/host_tools.h"
#include "compiler/build/link_errors.h"
#include "compiler/flags/sdk.h"
#include "compiler/stamps.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

bool providesLibrary(const Toolkit& toolkit, const std::string& name) {
  return exists(toolkit.libraries() / ("lib" + name + ".so")) ||
         exists(toolkit.libraries() / ("lib" + name + ".a"));
}

Strings libraryArguments(Session& session) {
  const Options& options = session.options;
  Strings arguments = {libraryFlag(session.toolkit)};
  for (const std::string& folder : options.libraryFolders) {
    if (!isSdkFolder(folder)) arguments.push_back("-L" + folder);
  }
  bool loadsOurs = options.runtime == "shared";
  for (const std::string& name : options.libraries) {
    if (name == "culibos") continue;  // Only NVIDIA's static libraries need it.
    if (providesLibrary(session.toolkit, name)) {
      loadsOurs |= exists(session.toolkit.libraries() / ("lib" + name + ".so"));
    } else if (const auto missing = explainMissingLibrary(name)) {
      // Makefiles often link libraries that a program never calls. If it does call one, it has
      // already failed to find the header.
      session.warn(tr("{0}; linking without it", *missing));
      continue;
    }
    // A second copy of the runtime would have a state of its own.
    if (name != "cudart" || options.runtime == "none") arguments.push_back("-l" + name);
  }
  if (options.runtime != "none") {
    arguments.emplace_back(options.runtime == "shared" ? "-l:libcudart.so.lockstep.1"
                                                       : "-lcudart_static");
  }
  if (loadsOurs) append(arguments, {"-Xlinker", "-rpath", "-Xlinker", session.toolkit.libraries()});
  append(arguments, {"-lrt", "-lpthread", "-ldl"});
  return arguments;
}

/// By which the program finds this toolkit: see runtime/driver/mark.cpp.
Strings markArguments(Session& session) {
  std::string bytes = readFile(session.toolkit.libraries() / "liblockstep-mark.a");
  const std::string place = session.toolkit.headers() / "lockstep/toolkit_mark.h";
  const fs::path file =
      session.scratchFile(".o");  // CMake would take an ".a" for a library to link.
  writeFile(file, bytes.replace(bytes.find("@toolkit@"), place.size(), place));
  return {"-Wl,--whole-archive", file, "-Wl,--no-whole-archive"};
}

/// Where the linker looks before the system's folders, however the flags have reached it.
Strings searchedFolders(const Strings& command) {
  Strings words;
  for (const std::string& word : command) {
    if (word != "-Xlinker")
      append(words, word.starts_with("-Wl,") ? split(word, ',') : Strings{word});
  }
  Strings folders = split(environmentText("LIBRARY_PATH").value_or(""), ':');
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i].starts_with("-L"))
      folders.push_back(words[i] == "-L" ? words[i + 1] : words[i].substr(2));
  }
  return folders;
}

/// With the places where another library of that name could come to hide it.
std::string stampsOfInput(const fs::path& input, Strings folders) {
  std::string stamps = stampOf(input);
  if (!isOneOf(input.extension().string(), {".a", ".so"})) return stamps;
  folders.push_back(input.parent_path());
  for (const fs::path folder : folders) {
    for (const char* suffix : {".a", ".so"}) stamps += stampOf((folder / input.stem()) += suffix);
  }
  return stamps;
}

/// The linker lists its inputs as a make rule, one to a line.
void stampLinkerInputs(Session& session, const fs::path& list, const Strings& folders) {
  for (const std::string& line : split(readFile(list), '\n')) {
    if (!line.starts_with(' ')) continue;
    std::string name(trim(line.ends_with('\\') ? line.substr(0, line.size() - 1) : line));
    for (const std::string_view escape : {"\\ ", "\\#", "$$"}) {
      for (size_t at = 0; (at = name.find(escape, at)) != std::string::npos; ++at)
        name.erase(at, 1);
    }
    if (fs::path(name).parent_path() != list.parent_path())
      session.stamps += stampsOfInput(name, folders);
  }
}

void runLinker(Session& session, const Strings& command) {
  const fs::path log = session.scratchFile(".messages");
  const int status = Process(command, {.errors = log}).wait();
  const std::string messages = readFile(log);
  std::fputs(messages.c_str(), stderr);
  if (status == 0) return;
  if (const std::string cure = explainLinkErrors(messages, command); !cure.empty())
    throw UserError(cure);
  throw StepFailed();
}

}  // namespace

std::string libraryFlag(const Toolkit& toolkit) { return "-L" + toolkit.libraries().string(); }

Strings staticLibraries(const Options& options) {
  Strings found;
  for (const std::string& name : options.libraries) {
    for (const fs::path folder : options.libraryFolders) {
      if (isSdkFolder(folder)) continue;
      if (exists(folder / ("lib" + name + ".so"))) break;
      if (const fs::path file = folder / ("lib" + name + ".a"); exists(file)) {
        found.push_back(file);
        break;
      }
    }
  }
  return found;
}

void link(Session& session, const Strings& files, const fs::path& output) {
  const Options& options = session.options;
  const fs::path inputList = session.scratchFile(".d");
  Strings command = linkCommand(options, session.toolkit);
  append(command, {"-o", output});
  if (options.shared) command.emplace_back("-shared");
  append(command, options.hostFlags);
  append(command, options.linkerFlags);
  append(command, files);
  append(command, markArguments(session));
  append(command, libraryArguments(session));
  command.emplace_back("-llockstep-coverage");  // Adds nothing to a program that does not use it.
  // Unlike GNU ld, lld does not look among a shared library's own dependencies.
  command.emplace_back("-Wl,--allow-shlib-undefined");
  // -ccbin may name gcc, which links neither by itself.
  append(command, {"-lstdc++", "-lm", "-Wl,--gc-sections", "-Xlinker",
                   "--dependency-file=" + inputList.string()});
  if (!session.announce(command)) return;
  runLinker(session, command);
  stampLinkerInputs(session, inputList, searchedFolders(command));
}

void archive(Session& session, const Strings& objects, const fs::path& output) {
  // Made afresh, so that no member of an earlier build stays behind.
  const fs::path fresh = session.scratchFile(".a");
  Strings command = archiveCommand(session.options, session.toolkit);
  command.push_back(fresh);
  append(command, objects);
  session.run(command);
  if (!session.options.dryRun) copy_file(fresh, output, fs::copy_options::overwrite_existing);
}

}  // namespace lockstep::compiler
