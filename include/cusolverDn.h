// PyTorch's headers name these types.
#pragma once

#ifndef TORCH_API_INCLUDE_EXTENSION_H
#error "<cusolverDn.h> needs cuSOLVER, which Lockstep does not provide"
#endif

#include <cusolver_common.h>

typedef struct cusolverDnContext* cusolverDnHandle_t;
