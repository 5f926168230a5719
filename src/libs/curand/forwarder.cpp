// What -lcurand links.
#include <curand.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "cuRAND", "liblockstep-curand.so", {"libcurand.so.10"}, CURAND_STATUS_INITIALIZATION_FAILED};

#define LOCKSTEP_CURAND_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/curand.def>
