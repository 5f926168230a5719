// What -fopenmp links. The runtime is a shared library of the toolkit, where no loader would look.

#include <cstdlib>

#include "runtime/driver/toolkits.h"
#include "support/terminal.h"

#define LOCKSTEP_TRAMPOLINE_VISIBILITY "hidden"
#include "libs/trampolines.h"

#ifdef __aarch64__
/// clang calls this after a dynamic loop. It does nothing on a host, and the Arm wheel's runtime
/// lacks it.
extern "C" [[gnu::weak]] void __kmpc_dispatch_deinit() {}
#endif

namespace lockstep::libs {
namespace {

/// Before the program's own constructors, which may have parallel loops.
[[gnu::constructor(101)]] void openRuntime() {
  driver::ToolkitLibrary runtime = driver::openInToolkit("liblockstep-openmp.so");
  // A program that was copied to a machine without Lockstep.
  if (runtime.handle == nullptr) runtime.handle = dlopen("libomp.so.5", RTLD_LAZY);
  if (runtime.handle != nullptr) return aimTrampolines(runtime.handle);
  reportFormatted(
      N_("OpenMP's runtime cannot be found; put Lockstep's bin folder on the PATH, or install "
         "LLVM's libomp"));
  std::exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace lockstep::libs
