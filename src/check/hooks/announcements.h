// The calls that tell the checker of barriers, fences, asynchronous copies, textures and the marks
// of abi/checked_build.h. They need no state.
#pragma once

#include "check/sites.h"
#include "lower/emitter.h"

namespace lockstep::check {

void announceBefore(lower::Emitter& e, const Sites& sites);
void announceAfter(lower::Emitter& e, const Sites& sites);

}  // namespace lockstep::check
