#pragma once

#include <string>

#include "support/caches.h"

namespace lockstep::cli {

/// "kernels compiled for the CPU: 1.5 MiB in 12 files, of at most 512 MiB"
std::string describe(const CachePart& part);

}  // namespace lockstep::cli
