// The checker's side of abi/scripts.h.
#pragma once

#include "tools/check/state/state.h"

namespace lockstep::check {

void* findScriptService(std::string_view name);

/// Learns where the script is, if there is one. No lock may be held, since the interpreter has its
/// own.
void askScript(bool isLaunch);

}  // namespace lockstep::check
