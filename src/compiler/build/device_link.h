// Joins the relocatable device code of several objects into one module.
//
// An object compiled with -rdc does not register its own device code. Its constructor calls
// __lockstepRegisterUnit_ID, with a function that registers its kernels and variables. The device
// link makes an object that holds the linked PTX and defines each such name.
#pragma once

#include "compiler/build/image.h"
#include "compiler/build/session.h"

namespace lockstep::compiler {

/// Relocatable code that no device link has taken yet.
struct PendingUnit : Unit {
  std::string fileName;
  bool fromLibrary;
};

using PendingUnits = std::vector<PendingUnit>;

/// Searches the files, and the static libraries that the options name.
PendingUnits findPendingUnits(const Session& session, const Strings& files);

/// Links each architecture that some unit has, unless another unit has only newer ones.
void deviceLink(Session& session, const PendingUnits& units, const std::filesystem::path& object);

}  // namespace lockstep::compiler
