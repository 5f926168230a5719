// What -lcublasLt links.
#include <cublasLt.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {"cuBLASLt",
                                          "liblockstep-cublas.so",
                                          {"libcublasLt.so.13", "libcublasLt.so.12"},
                                          CUBLAS_STATUS_NOT_INITIALIZED};

#define LOCKSTEP_LT_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_LT_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/cublasLt.def>
