// What -lcublas links.
#include <cublas.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {"cuBLAS",
                                          "liblockstep-cublas.so",
                                          {"libcublas.so.13", "libcublas.so.12"},
                                          CUBLAS_STATUS_NOT_INITIALIZED};

#define LOCKSTEP_CUBLAS_CALL(name, version, width, ...) \
  LOCKSTEP_FORWARD_CALL(library, name##version##width)
#define LOCKSTEP_CUBLAS_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_CUBLAS_LEGACY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/cublas.def>
#include <lockstep/libs/cublas_legacy.def>
