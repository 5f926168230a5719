// Joins the relocatable device code of several objects into one module.
//
// An object compiled with -rdc does not register its own device code. Its constructor calls
// __cudaRegisterLinkedBinary_ID, with a function that registers its kernels and variables. The
// device link makes an object that holds the linked PTX and defines each such function.
#pragma once

#include "compiler/session.h"

namespace lockstep::compiler {

/// Whether any of the files or libraries has device code that no device link has taken yet.
bool needsDeviceLink(const Session& session, const Strings& files);

void deviceLink(Session& session, const Strings& files, const std::filesystem::path& object);

}  // namespace lockstep::compiler
