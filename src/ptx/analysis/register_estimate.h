// Only NVIDIA's assembler knows how many registers a kernel gets. This estimates it from PTX.
#pragma once

#include "ptx/analysis/layout.h"

namespace lockstep::ptx {

constexpr uint32_t kMostRegisters = 255;

/// For each thread.
struct RegisterDemand {
  uint32_t least = 0;  ///< No assembler is known to get by with fewer, unless it is told to.
  uint32_t likely = 0;
};

/// A checked build is not optimised. It holds each kernel's demand as two words, in a variable
/// whose name is this and the kernel's.
constexpr std::string_view kDemandPrefix = "__lockstep_registers_";

/// If nothing held the kernel back.
RegisterDemand estimateRegisters(const Module& module, const KernelLayout& layout);

/// What the kernel's directives allow. The assembler keeps the rest in local memory.
uint32_t registerLimit(const Function& kernel);

/// The most registers with which this many threads fit on a multiprocessor.
uint32_t registersToFit(uint64_t threads);

/// How many threads, in whole warps, fit on a multiprocessor.
uint32_t threadsThatFit(uint32_t registers);

}  // namespace lockstep::ptx
