// PyTorch's headers name these types.
#pragma once

#ifndef TORCH_API_INCLUDE_EXTENSION_H
#error "<cusparse.h> needs cuSPARSE, which Lockstep does not provide"
#endif

typedef struct cusparseContext* cusparseHandle_t;
typedef enum { CUSPARSE_STATUS_SUCCESS = 0 } cusparseStatus_t;
