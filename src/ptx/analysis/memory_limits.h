// The memory that a module may declare. Beyond it a GPU's driver refuses the module, so the
// compiler and the CPU device both test it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep::ptx {

struct Function;
struct KernelLayout;
struct Module;

/// Of the variables that the module defines.
uint64_t constantBytesOf(const Module& module);

/// A message, if the kernel declares more shared memory than its target allows.
std::optional<std::string> explainExcessOfShared(const Module& module, const Function& kernel,
                                                 const KernelLayout& layout);

}  // namespace lockstep::ptx
