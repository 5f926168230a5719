#include "compiler/device_link.h"

#include "support/error.h"

namespace lockstep::compiler {

bool needsDeviceLink(const Session& session, const Strings&) { return session.options.relocatable; }

void deviceLink(Session&, const Strings&, const std::filesystem::path&) {
  throw UserError("relocatable device code is not supported");
}

}  // namespace lockstep::compiler
