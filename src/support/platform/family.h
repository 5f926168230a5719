// The processes that this one has started, and those that they have.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace lockstep {

/// From now on, a descendant whose parent ends stays one.
void adoptOrphans();
void endWithParent();

std::vector<pid_t> descendants();
/// The memory that it holds, without that of files. 0 once it has ended.
uint64_t residentBytesOf(pid_t process);

}  // namespace lockstep
