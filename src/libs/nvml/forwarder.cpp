// What -lnvidia-ml links.
#include <nvml.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "NVML", "liblockstep-nvml.so", {"libnvidia-ml.so.1"}, NVML_ERROR_LIBRARY_NOT_FOUND};

#define LOCKSTEP_NVML_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_NVML_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/nvml.def>
