#pragma once

#warning "nvcc 13 has this header only as <nvtx3/nvToolsExt.h>"
#include "nvtx3/nvToolsExt.h"
