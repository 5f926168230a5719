/* cuSOLVER for dense matrices. Link with -lcusolver. The calls are listed in
   lockstep/libs/cusolver.def. */
#pragma once
#define CUSOLVERDN_H_

#include <stdio.h>

#include "cublas_v2.h"
#include "cusolver_common.h"

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct cusolverDnIRSParams* cusolverDnIRSParams_t;
typedef struct cusolverDnIRSInfos* cusolverDnIRSInfos_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;
typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF, CUSOLVERDN_SYEVBATCHED } cusolverDnFunction_t;

LOCKSTEP_BEGIN_CALLS
#define LOCKSTEP_CUSOLVER_CALL(name, parameters, ...) cusolverStatus_t name parameters;
#include "lockstep/libs/cusolver.def"
LOCKSTEP_END_CALLS
