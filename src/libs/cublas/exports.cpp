// The symbols of liblockstep-cublas.so. Each runs the function that its table names, and turns what
// that throws into a status.
#include <cublas.h>

#include "libs/cublas/legacy.h"
#include "libs/cublas/light.h"
#include "libs/cublas/transfer.h"
#include "libs/define_call.h"

namespace lockstep::libs::blas {
namespace {

template <class Function, class... Arguments>
cublasStatus_t enter(const char*, Function function, Arguments... arguments) {
  return statusOf(CUBLAS_STATUS_ALLOC_FAILED, [&] { function(arguments...); });
}

template <class... Parameters, class Handle, class... Arguments>
cublasStatus_t enter(const char* name, void (*function)(const Call&, Parameters...), Handle handle,
                     Arguments... arguments) {
  return statusOf(CUBLAS_STATUS_ALLOC_FAILED, [&] {
    function(Call(name, reinterpret_cast<cublasHandle_t>(handle)), arguments...);
  });
}

}  // namespace
}  // namespace lockstep::libs::blas

using namespace lockstep::libs::blas;

#define LOCKSTEP_CUBLAS_CALL(name, version, width, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(name##version##width, enter(#name #width, function, arguments...))
#define LOCKSTEP_LT_CALL(name, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(name, enter(#name, function, arguments...))
#define LOCKSTEP_PLAIN_CALL(Result, name, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(name, function(arguments...))
#define LOCKSTEP_CUBLAS_QUERY LOCKSTEP_PLAIN_CALL
#define LOCKSTEP_CUBLAS_LEGACY LOCKSTEP_PLAIN_CALL
#define LOCKSTEP_LT_QUERY LOCKSTEP_PLAIN_CALL
#include <lockstep/libs/cublas.def>
#include <lockstep/libs/cublasLt.def>
#include <lockstep/libs/cublas_legacy.def>
