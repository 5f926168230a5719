// What -lcusolver links.
#include <cusolverDn.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {"cuSOLVER",
                                          "liblockstep-cusolver.so",
                                          {"libcusolver.so.12", "libcusolver.so.11"},
                                          CUSOLVER_STATUS_NOT_INITIALIZED};

#define LOCKSTEP_CUSOLVER_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/cusolver.def>
