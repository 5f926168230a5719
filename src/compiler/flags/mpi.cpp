#include "compiler/flags/mpi.h"

#include "compiler/flags/words.h"
#include "compiler/toolkit.h"
#include "support/environment.h"
#include "support/process.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Other implementations give the same names to other types. The number is that of Open MPI 3 to 5.
bool isOpenMpi(const fs::path& library) {
  std::error_code absent;
  return canonical(library, absent).filename().string().starts_with("libmpi.so.40");
}

bool findsOpenMpi(Strings folders) {
  append(folders, split(environmentText("LIBRARY_PATH").value_or(""), ':'));
  append(folders, {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64"});
  for (const fs::path folder : folders) {
    std::error_code absent;
    if (exists(folder / "libmpi.so", absent)) return isOpenMpi(folder / "libmpi.so");
  }
  return false;
}

}  // namespace

void addMpi(Options& options) {
  const bool isWrapped = fs::path(options.hostCompiler).filename().string().starts_with("mpi");
  Strings folders = options.libraryFolders;
  for (const std::string& word :
       isWrapped ? shellWords(outputOf({options.hostCompiler, "-show"})) : Strings()) {
    if (word.starts_with("-I")) options.preprocessorFlags.push_back(word);
    if (word.starts_with("-L")) folders.push_back(word.substr(2));
  }
  const bool isNamed = isWrapped || std::ranges::count(options.libraries, "mpi") > 0;
  if (!(isNamed && findsOpenMpi(folders)) &&
      std::ranges::none_of(options.inputs, isOpenMpi, &Input::path)) {
    return;
  }
  const Toolkit toolkit = Toolkit::ours();
  options.preprocessorFlags.insert(options.preprocessorFlags.begin(),
                                   "-I" + (toolkit.root / "share/lockstep/mpi").string());
  // The program's shared libraries must go through the layer too, whatever the program calls.
  append(options.linkerFlags, {"-u", "MPI_Send", toolkit.libraries() / "liblockstep_mpi.a"});
}

}  // namespace lockstep::compiler
