// lib64/clients/liblockstep_mpi.so, for LD_PRELOAD. It opens Open MPI and then the layer, so that
// no file of the toolkit depends on a library that a machine may lack.

#include <cstdlib>

#include "support/terminal.h"

#define LOCKSTEP_TRAMPOLINE_VISIBILITY "default"
#include "libs/trampolines.h"

namespace lockstep::libs {
namespace {

[[gnu::constructor]] void openLayer() {
  const bool hasMpi = dlopen("libmpi.so.40", RTLD_LAZY | RTLD_GLOBAL) != nullptr;
  void* layer = hasMpi ? dlopen("liblockstep-mpi-layer.so", RTLD_LAZY | RTLD_LOCAL) : nullptr;
  if (layer != nullptr) return aimTrampolines(layer);
  reportFormatted(N_("%s cannot be loaded (%s)"), "Open MPI", dlerror());
  std::exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace lockstep::libs
