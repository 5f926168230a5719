#pragma once

#warning "nvcc 13 has this header only as <nvtx3/nvToolsExtCuda.h>"
#include "nvtx3/nvToolsExtCuda.h"
