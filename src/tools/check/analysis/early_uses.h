// The instructions that may read the sums of a wgmma before a wgmma.wait_group has waited for them.
#pragma once

#include <map>

#include "tools/check/analysis/roles.h"

namespace lockstep::check {

/// From the site of each such instruction to that of the wgmma.
std::map<uint32_t, uint32_t> findEarlyUses(const Sites& sites, const std::vector<Role>& roles);

}  // namespace lockstep::check
