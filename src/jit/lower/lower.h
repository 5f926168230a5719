// From PTX to thread IR.
#pragma once

#include <cstdint>
#include <string_view>

#include "abi/kernel.h"
#include "ptx/module.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lockstep::lower {

class Hooks;

/// Adds the kernel `name`, under that name, and the functions that it can reach to `target`.
/// Throws ptx::Error for an instruction that the CPU device lacks, and for a function or variable
/// that is declared but not defined.
llvm::Function* lowerKernel(const ptx::Module& module, std::string_view name, llvm::Module& target,
                            const abi::Variant& variant = {}, Hooks* hooks = nullptr);

}  // namespace lockstep::lower
