// What -lnvrtc links.
#include <nvrtc.h>

#include "libs/forward.h"
#include "libs/nvrtc/results.h"

static lockstep::libs::Library library = {"NVRTC",
                                          "clients/libnvrtc.so.13",
                                          {"libnvrtc.so.13", "libnvrtc.so.12"},
                                          NVRTC_ERROR_INTERNAL_ERROR};

/// Programs print a failure with this, so it must work without a library.
const char* nvrtcGetErrorString(nvrtcResult result) { return lockstep::nvrtc::nameOf(result); }

#define LOCKSTEP_NVRTC_CALL(name, parameters) LOCKSTEP_FORWARD_CALL(library, name)
#include <lockstep/nvrtc/calls.def>
