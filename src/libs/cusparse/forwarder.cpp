// What -lcusparse links.
#include <cusparse.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "cuSPARSE", "liblockstep-cusparse.so", {"libcusparse.so.12"}, CUSPARSE_STATUS_NOT_INITIALIZED};

#define LOCKSTEP_CUSPARSE_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_CUSPARSE_QUERY(Result, name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/libs/cusparse.def>
