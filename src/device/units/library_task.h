// A call of cuBLAS or one of its relatives, as a task.
#pragma once

#include "abi/library_call.h"
#include "device/streams/context.h"
#include "device/streams/scheduler.h"

namespace lockstep::device {

TaskPtr createLibraryTask(Memory& memory, Scheduler& scheduler, Context& context,
                          abi::LibraryCall call);

}  // namespace lockstep::device
