// The passes of --debuggable. See abi/debug_build.h.
#pragma once

#include <filesystem>
#include <vector>

namespace llvm {
class Module;
}

namespace lockstep::compiler {

using Folders = std::vector<std::filesystem::path>;

/// Before inlining: the user's functions and variables stay as they were written, while code from
/// the `libraries` becomes part of the line that calls it.
void markDebuggedCode(llvm::Module& module, const Folders& libraries);

/// Last: moves the debug information into the outline.
void packOutline(llvm::Module& module);

/// stand_ins.cpp. Tells gdb of the device's functions, in the host's module. Launch stubs and the
/// host's copies of device variables are hidden.
void addStandIns(llvm::Module& module, const Folders& toolkitHeaders);

}  // namespace lockstep::compiler
