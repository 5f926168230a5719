#pragma once

#warning "nvcc 13 has this header only as <nvtx3/nvToolsExtCudaRt.h>"
#include "nvtx3/nvToolsExtCudaRt.h"
