#pragma once

#include "support/text.h"

namespace lockstep::cli {

int debug(const Strings& arguments);

/// What runs under the name `cuda-gdb`.
int cudaGdb(const Strings& arguments);

}  // namespace lockstep::cli
