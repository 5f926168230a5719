// Joins the relocatable device code of several objects into one module.
//
// An object compiled with -rdc does not register its own device code. Its constructor calls
// __lockstepRegisterUnit_ID, with a function that registers its kernels and variables. The device
// link makes an object that holds the linked PTX and defines each such name.
#pragma once

#include "compiler/session.h"
#include "ptx/link.h"

namespace lockstep::compiler {

/// The relocatable code that no device link has taken yet.
struct PendingUnits {
  Strings ids;
  std::vector<ptx::LinkInput> code;
  Strings tuned;
};

/// Searches the files, and the static libraries that the options name.
PendingUnits findPendingUnits(const Session& session, const Strings& files);

void deviceLink(Session& session, const PendingUnits& units, const std::filesystem::path& object);

}  // namespace lockstep::compiler
