// The calls that the profiler adds to a kernel.
#pragma once

#include <memory>

#include "tools/profile/kernels/plan.h"

namespace lockstep::lower {
class Hooks;
}

namespace lockstep::profile {

// Warp services, with their constants and operands.
constexpr const char* kRunService = "profile_run";        ///< run
constexpr const char* kBranchService = "profile_branch";  ///< run; taken
constexpr const char* kAccessService = "profile_access";  ///< site, RequestKind; shaped address
constexpr const char* kBulkService = "profile_bulk";  ///< site; the address of a device::BulkCopy

std::shared_ptr<lower::Hooks> hooksFollowing(Plan plan);

}  // namespace lockstep::profile
