// What -lcufft links.
#include <cufftXt.h>

#include "libs/forward.h"

static lockstep::libs::Library library = {
    "cuFFT", "liblockstep-cufft.so", {"libcufft.so.12", "libcufft.so.11"}, CUFFT_SETUP_FAILED};

#define LOCKSTEP_CUFFT_CALL(name, ...) LOCKSTEP_FORWARD_CALL(library, name)
#define LOCKSTEP_CUFFT_XT_CALL LOCKSTEP_CUFFT_CALL
#include <lockstep/libs/cufft.def>
