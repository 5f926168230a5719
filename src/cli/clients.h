#pragma once

#include "compiler/toolkit.h"
#include "support/text.h"

namespace lockstep::cli {

/// Whether a program that starts now would run on a real GPU. Sets LOCKSTEP_HOME for it.
bool usesGpu();

/// Becomes a command, such as Python, that opens CUDA's libraries by itself. Unless the device is a
/// GPU, it and its children find ours.
[[noreturn]] void becomeClient(const Strings& command, const compiler::Toolkit& toolkit);

}  // namespace lockstep::cli
