// The symbols of liblockstep-cusolver.so.
#include "libs/cusolver/routines.h"
#include "libs/define_call.h"

struct cusolverDnParams {};
struct cusolverDnIRSInfos {};
struct syevjInfo {};
struct gesvdjInfo {};

using namespace lockstep::libs;
using namespace lockstep::libs::solver;

struct cusolverDnIRSParams {
  std::optional<cusolverPrecType_t> precision;

  Problem system(int n, int nrhs, void* a, int lda, void* b, int ldb, void* x, int ldx) const {
    const bool isDouble = precision == CUSOLVER_R_64F || precision == CUSOLVER_C_64F;
    require(isDouble || precision == CUSOLVER_R_32F || precision == CUSOLVER_C_32F,
            CUSOLVER_STATUS_IRS_PARAMS_INVALID);
    const cudaDataType type = precision < CUSOLVER_C_64F ? (isDouble ? CUDA_R_64F : CUDA_R_32F)
                                                         : (isDouble ? CUDA_C_64F : CUDA_C_32F);
    return gesv(n, nrhs, {a, type}, lda, {}, {b, type}, ldb, {x, type}, ldx);
  }
};

constexpr auto at = pointee<CUSOLVER_STATUS_INVALID_VALUE>;
constexpr auto create = createDefault<CUSOLVER_STATUS_INVALID_VALUE>;
constexpr Version kVersion = {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH};

#define LOCKSTEP_CUSOLVER_CALL(...) \
  LOCKSTEP_DEFINE_FROM_STATEMENT(CUSOLVER_STATUS_ALLOC_FAILED, __VA_ARGS__)
#include <lockstep/libs/cusolver.def>
