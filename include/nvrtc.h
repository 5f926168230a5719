/* NVRTC: compiles CUDA C++ to PTX while a program runs. Link with -lnvrtc. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

#include "lockstep/toolkit_mark.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
#define LOCKSTEP_NVRTC_RESULT(name) name,
#include "lockstep/nvrtc/results.def"
#undef LOCKSTEP_NVRTC_RESULT
} nvrtcResult;

typedef struct _nvrtcProgram* nvrtcProgram;

const char* nvrtcGetErrorString(nvrtcResult result);

#define LOCKSTEP_NVRTC_CALL(name, parameters) nvrtcResult name parameters;
#include "lockstep/nvrtc/calls.def"
#undef LOCKSTEP_NVRTC_CALL

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && defined(NVRTC_GET_TYPE_NAME) && NVRTC_GET_TYPE_NAME
#include <cxxabi.h>

#include <string>
#include <typeinfo>

/* The type as source code spells it, for a name expression. */
inline nvrtcResult nvrtcGetTypeName(const std::type_info& type, std::string* name) {
  if (!name) return NVRTC_ERROR_INVALID_INPUT;
  char* text = abi::__cxa_demangle(type.name(), 0, 0, 0);
  if (!text) return NVRTC_ERROR_INTERNAL_ERROR;
  *name = text;
  free(text);
  return NVRTC_SUCCESS;
}

/* typeid drops const and references, except from a template's argument. */
template <class Type>
struct __LockstepTypeHolder {};

template <class Type>
nvrtcResult nvrtcGetTypeName(std::string* name) {
  const nvrtcResult result = nvrtcGetTypeName(typeid(__LockstepTypeHolder<Type>), name);
  if (result != NVRTC_SUCCESS) return result;
  name->erase(name->rfind('>'));
  name->erase(0, name->find('<') + 1);
  return NVRTC_SUCCESS;
}
#endif

#endif
