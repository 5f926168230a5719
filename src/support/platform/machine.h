// What the machine, its control groups and `ulimit` allow this process.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstdint>
#include <string>

namespace lockstep {

/// Empty if the system does not tell.
std::string processorName();

inline uint32_t cpusOfAffinity() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                             : sysconf(_SC_NPROCESSORS_ONLN);
}

/// The CPUs of its affinity, or fewer under a quota or beside other MPI ranks. Throws UserError.
uint32_t usableCpus();

uint64_t physicalMemoryBytes();
/// What the process has touched, and no file backs.
uint64_t privateBytes();

/// To write or grow a file past `ulimit -f` would kill the program with a signal.
bool fitsFileLimit(uint64_t bytes);

}  // namespace lockstep
