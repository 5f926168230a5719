// What the machine, its control groups and `ulimit` allow this process.
#pragma once

#include <cstdint>

namespace lockstep {

/// The CPUs of its affinity, or fewer under a quota or beside other MPI ranks. Throws UserError.
uint32_t usableCpus();

uint64_t physicalMemoryBytes();

/// To write or grow a file past `ulimit -f` would kill the program with a signal.
bool fitsFileLimit(uint64_t bytes);

}  // namespace lockstep
