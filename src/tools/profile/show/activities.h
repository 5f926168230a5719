// A report's timeline, in the tables that nvprof and nsys print.
#pragma once

#include "tools/profile/report.h"

namespace lockstep::profile {

std::string nvprofSummary(const Report& report);
std::string nvprofTrace(const Report& report);
std::string nsysStatistics(const Report& report);

}  // namespace lockstep::profile
