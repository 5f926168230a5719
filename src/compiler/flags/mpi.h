#pragma once

#include "compiler/flags/options.h"

namespace lockstep::compiler {

/// If -ccbin names one of MPI's wrappers, clang gets the header folders that it would add. If the
/// program is linked with Open MPI, that way or by name, it gets the layer in src/libs/mpi.
void addMpi(Options& options);

}  // namespace lockstep::compiler
