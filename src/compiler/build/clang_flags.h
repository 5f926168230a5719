// Turns nvcc's options into clang's.
#pragma once

#include "compiler/build/session.h"

namespace lockstep::compiler {

/// A .cu file is compiled twice, for the device and for the host.
enum class Pass { Device, Host, Cpp, C };

/// All that decides how a source is compiled, and so all that a precompiled header depends on.
/// `architecture` counts among those of the session.
Strings clangFlags(const Session& session, Pass pass, size_t architecture = 0);

/// For a C or C++ file that goes to the user's own compiler.
Strings foreignCompilerFlags(const Session& session, Pass pass);

/// Empty unless the options ask for a list of headers.
Strings dependencyFlags(const Options& options, const std::filesystem::path& target);

}  // namespace lockstep::compiler
