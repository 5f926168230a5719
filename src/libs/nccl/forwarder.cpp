// What -lnccl links.
#include <nccl.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "NCCL", "liblockstep-nccl.so", {"libnccl.so.2"}, ncclSystemError};

#define LOCKSTEP_NCCL_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_NCCL_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/nccl.def>
