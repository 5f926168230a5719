// Words for a kernel's fault: where it happened, and what probably caused it.
#pragma once

#include "device/execution/launch.h"
#include "device/execution/trap.h"
#include "device/memory/memory.h"
#include "device/memory/workspace.h"
#include "support/language.h"

namespace lockstep::device {

class Grid;

struct Evidence {
  const Trap& trap;
  const Launch& launch;
  const jit::LinkedKernel& code;
  const abi::BlockContext& block;
  const Workspace& workspace;
  const Memory& memory;
};

/// What ends a kernel.
struct Fault {
  const Grid& grid;
  const Evidence* evidence;  ///< Null if it is no one block's fault.
  std::string deadlock;      ///< Its cause, if it is one.
};

constexpr const char* kBarrierDeadlock =
    N_("its threads wait at barriers or warp-wide operations that not all of the expected threads "
       "can reach");

struct Diagnosis {
  std::string file;
  unsigned line = 0;  ///< 0 if it is not known.
  std::string text;
};

Diagnosis diagnose(const Evidence& evidence);

abi::Dim3 threadAt(uint32_t linearIndex, abi::Dim3 block);

}  // namespace lockstep::device
