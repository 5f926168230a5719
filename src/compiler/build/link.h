#pragma once

#include "compiler/build/session.h"

namespace lockstep::compiler {

/// Makes an executable or a shared library from objects and libraries.
void link(Session& session, const Strings& files, const std::filesystem::path& output);

void archive(Session& session, const Strings& objects, const std::filesystem::path& output);

/// The flags that find our libraries. CMake reads them from -v, and looks for them in the link.
std::string libraryFlag(const Toolkit& toolkit);

/// The static libraries that the -l flags find in the -L folders.
Strings staticLibraries(const Options& options);

}  // namespace lockstep::compiler
