// The stream calls that are more than one call of the driver.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

void getStreamDevice(CUstream stream, int* device);
void copyStreamAttributes(CUstream to, CUstream from);

}  // namespace lockstep::runtime
