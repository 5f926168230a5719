// What NVIDIA's assembler would do between the device pass and the executable.
#pragma once

#include <string>

#include "compiler/build/session.h"

namespace lockstep::compiler {

/// Makes clang's PTX the PTX that our headers and the devices expect.
std::string finishPtx(std::string ptx);

/// Throws UserError for a name that nothing defines, and for more memory than a GPU has. Warns of
/// what only a GPU can run. `source` is empty for the result of a device link.
void checkDeviceCode(const Session& session, const std::string& ptx,
                     const std::filesystem::path& source);

/// Whether PTX for sm_90a has an instruction that plain sm_90 lacks.
bool needsHopperTarget(const std::string& text);
/// Throws UserError if it has.
void checkAsPlainHopper(const std::string& text);

}  // namespace lockstep::compiler
