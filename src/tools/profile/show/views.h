// The ways in which a person sees a report.
#pragma once

#include "tools/profile/report.h"

namespace lockstep::profile {

/// Fits a terminal of 100 by 40.
std::string summary(const Report& report);

/// What differs between two profiles.
std::string comparison(const Report& before, const Report& after);

/// One HTML file that needs nothing else. It holds the source files that can still be read.
std::string page(const Report& report);

}  // namespace lockstep::profile
