// What one kernel needs of its module.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ptx/module.h"

namespace lockstep::ptx {

struct KernelLayout {
  /// The kernel, then each function that it can call, as indices into Module::functions.
  std::vector<uint32_t> functions;
  /// By index into Module::sharedVariables, for those that these functions name.
  std::map<uint32_t, uint64_t> sharedOffsets;
  uint64_t staticSharedBytes = 0;
  /// A block needs this many bytes of shared memory, plus the launch's dynamic ones.
  uint64_t dynamicSharedOffset = 0;
  uint64_t localBytes = 0;  ///< Of the .local variables of all these functions.
  /// The kernel must run with the processor set to flush subnormal inputs and results to zero. That
  /// makes .ftz free, and is chosen when it changes no other instruction.
  bool flushesSubnormals = false;
  /// It has bulk copies or wgmma, or reaches other blocks of its cluster.
  bool usesHopperUnits = false;
};

/// Takes time in proportion to the functions that `kernel`, a member of `module`, can reach.
KernelLayout layOut(const Module& module, const Function& kernel);

}  // namespace lockstep::ptx
