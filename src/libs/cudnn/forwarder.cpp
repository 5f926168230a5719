// What -lcudnn links.
#include <cudnn.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "cuDNN", "liblockstep-cudnn.so", {"libcudnn.so.9"}, CUDNN_STATUS_NOT_INITIALIZED};

#define LOCKSTEP_CUDNN_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_CUDNN_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/cudnn.def>
