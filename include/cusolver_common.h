// PyTorch's headers name these types.
#pragma once

#ifndef TORCH_API_INCLUDE_EXTENSION_H
#error "<cusolver_common.h> needs cuSOLVER, which Lockstep does not provide"
#endif

typedef enum { CUSOLVER_STATUS_SUCCESS = 0 } cusolverStatus_t;
