// Host code is built with the headers and libraries of the machine's g++. Only with those can it
// use the machine's other libraries. Where there is no g++, the toolkit has its own.
#pragma once

#include "compiler/flags/options.h"
#include "compiler/toolkit.h"

namespace lockstep::compiler {

bool hasGcc();
/// Shows clang where the C and C++ libraries are.
Strings systemFlags(const Toolkit& toolkit);
/// The program that -ccbin names, or else g++.
std::string hostCompiler(const Options& options);
/// The start of a command that takes gcc's arguments for a link.
Strings linkCommand(const Options& options, const Toolkit& toolkit);
/// The start of a command that takes an archive and its objects.
Strings archiveCommand(const Options& options, const Toolkit& toolkit);

}  // namespace lockstep::compiler
