#pragma once

#include "libs/mpi/staging.h"

namespace lockstep::mpi {

/// Finishes the staging when the program learns that the request is complete. A persistent one is
/// also started along with its request.
void track(MPI_Request request, MPI_Comm comm, std::shared_ptr<Staging> staging, bool isPersistent);

}  // namespace lockstep::mpi
