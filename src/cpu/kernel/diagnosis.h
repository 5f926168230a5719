// Words for a kernel's fault: where it happened, and what probably caused it.
#pragma once

#include "cpu/kernel/launch.h"
#include "cpu/kernel/trap.h"
#include "cpu/memory/memory.h"
#include "cpu/memory/workspace.h"

namespace lockstep::cpu {

struct Evidence {
  const Trap& trap;
  const Launch& launch;
  const LinkedKernel& code;
  const abi::BlockContext& block;
  const Workspace& workspace;
  const Memory& memory;
};

struct Diagnosis {
  std::string file;
  unsigned line = 0;  ///< 0 if it is not known.
  std::string text;
};

Diagnosis diagnose(const Evidence& evidence);

abi::Dim3 threadAt(uint32_t linearIndex, abi::Dim3 block);

}  // namespace lockstep::cpu
