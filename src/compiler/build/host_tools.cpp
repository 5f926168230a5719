#include "compiler/build/host_tools.h"

#include "compiler/protocol.h"
#include "support/process.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

struct Gcc {
  fs::path folder, sysroot;
};

/// Left alone, clang would take the newest gcc in /usr, even one whose C++ headers are not
/// installed.
const std::optional<Gcc>& gcc() {
  static const auto found = []() -> std::optional<Gcc> {
    if (!findOnPath("g++")) return std::nullopt;
    const auto ask = [](const char* flag) { return fs::path(trim(outputOf({"g++", flag}))); };
    const fs::path folder = ask("-print-libgcc-file-name").parent_path().lexically_normal();
    if (!exists(folder / "crtbegin.o")) return std::nullopt;
    return Gcc{folder, ask("-print-sysroot")};
  }();
  return found;
}

}  // namespace

bool hasGcc() { return gcc().has_value(); }

Strings systemFlags(const Toolkit& toolkit) {
  if (!hasGcc()) return {"--sysroot=" + toolkit.sysroot().string()};
  return {"--gcc-install-dir=" + gcc()->folder.string(), "--sysroot=" + gcc()->sysroot.string()};
}

std::string hostCompiler(const Options& options) {
  if (options.hostCompiler.empty()) return "g++";
  const fs::path given = options.hostCompiler;
  return is_directory(given) ? given / "g++" : given;
}

Strings linkCommand(const Options& options, const Toolkit& toolkit) {
  Strings command = {hostCompiler(options)};
  if (options.hostCompiler.empty() && !hasGcc()) {
    command = {toolkit.frontend(), std::string(kLinkFlag), "--driver-mode=g++"};
    append(command, systemFlags(toolkit));
  }
  append(command, {"-B", toolkit.linkerFolder()});
  return command;
}

Strings archiveCommand(const Options& options, const Toolkit& toolkit) {
  if (options.archiver.empty() && options.archiverFlags.empty())
    return {toolkit.frontend(), std::string(kArchiveFlag)};
  Strings command = {options.archiver.empty() ? "ar" : options.archiver, "qcs"};
  append(command, options.archiverFlags);
  return command;
}

}  // namespace lockstep::compiler
