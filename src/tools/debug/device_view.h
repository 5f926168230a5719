// Device memory at its device address, where gdb looks for it. Host code must fault there, as it
// would beside a GPU, so the pages are closed. gdb can read closed pages. If the processor has
// protection keys, a key closes them instead: then gdb can write them too, and a kernel can make
// its accesses there, which is the only way for a watchpoint to see them.
#pragma once

#include "support/platform/pages.h"

namespace lockstep::debug {

void addToDeviceView(Range pages);

/// For the calling thread alone.
void setDeviceViewOpen(bool isOpen);

}  // namespace lockstep::debug
