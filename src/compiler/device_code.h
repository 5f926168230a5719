// What NVIDIA's assembler would do between the device pass and the executable.
#pragma once

#include <string>

#include "compiler/session.h"

namespace lockstep::compiler {

/// Makes clang's PTX the PTX that our headers and the devices expect.
std::string finishPtx(std::string ptx);

/// Throws UserError, which ends with the advice, for a name that nothing defines. Warns of what
/// only a GPU can run.
void checkDeviceCode(const Session& session, const std::string& ptx, const std::string& advice);

}  // namespace lockstep::compiler
