// The exported functions of the runtime API, from the table that also declares them.
#include "runtime/entry.h"

#include "runtime/allocation.h"
#include "runtime/arrays.h"
#include "runtime/boxes.h"
#include "runtime/copies.h"
#include "runtime/devices.h"
#include "runtime/graphs.h"
#include "runtime/kernels.h"
#include "runtime/texture_references.h"
#include "runtime/textures.h"

using namespace lockstep::runtime;

#define LOCKSTEP_ENTRY(symbol, defaultStream, parameters, target, arguments) \
  extern "C" [[gnu::visibility("default")]] cudaError_t symbol parameters {  \
    return perform([&] { return caller(target, defaultStream) arguments; }); \
  }
#define LOCKSTEP_CALL(name, ...)             \
  LOCKSTEP_ENTRY(name, nullptr, __VA_ARGS__) \
  LOCKSTEP_ENTRY(name##_ptsz, CU_STREAM_PER_THREAD, __VA_ARGS__)
#define LOCKSTEP_FORWARD(name, parameters, driverCall, arguments) \
  LOCKSTEP_CALL(name, parameters, &Driver::driverCall, arguments)

#undef LOCKSTEP_OR
#define LOCKSTEP_OR(value)
#include <lockstep/runtime/calls.def>
