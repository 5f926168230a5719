// From counts to conclusions.
#pragma once

#include "tools/profile/report.h"

namespace lockstep::profile {

/// Names the kernels, and computes their occupancy on report.gpu and the advice, best first.
void conclude(Report& report);

}  // namespace lockstep::profile
