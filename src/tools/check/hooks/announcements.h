// The calls that tell the checker of a thread's events, and of the marks of abi/checked_build.h.
#pragma once

#include "jit/lower/emitter.h"
#include "tools/check/analysis/sites.h"

namespace lockstep::check {

/// `shuffled` is the shadow of the value that a shuffle passes on. Only Event::MeetingLeft has a
/// result: the shadow that arrives.
lower::Expr announce(lower::Emitter& e, uint32_t site, lower::Event event,
                     const std::vector<lower::Expr>& operands, uint32_t number,
                     const lower::Expr& shuffled);
void announceMark(lower::Emitter& e, const Sites& sites);

}  // namespace lockstep::check
