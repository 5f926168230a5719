// Macros and small templates that the device headers share.
#pragma once

#ifndef __CUDACC_RTC__
#include <stddef.h>
#endif

#ifdef __CUDA__
// Without debug information of their own, these functions take the caller's source line, which is
// the one that a fault should name.
#define LOCKSTEP_INTRINSIC inline __attribute__((always_inline, nodebug))
#define LOCKSTEP_DEVICE LOCKSTEP_INTRINSIC __attribute__((device))
#define LOCKSTEP_HOST_DEVICE LOCKSTEP_INTRINSIC __attribute__((host, device))
#else
#define LOCKSTEP_HOST_DEVICE inline
#endif

/// Makes a call an error when compiling for an architecture older than sm_ARCH.
#ifdef __CUDA_ARCH__
#define LOCKSTEP_NEEDS_ARCH(arch) \
  __attribute__((diagnose_if(__CUDA_ARCH__ < arch##0, "this needs -arch=sm_" #arch, "error")))
#else
#define LOCKSTEP_NEEDS_ARCH(arch)
#endif

namespace __lockstep {

template <bool Condition, class Result>
struct EnableIf {};
template <class Result>
struct EnableIf<true, Result> {
  using Type = Result;
};
template <bool Condition, class Result = void>
using OnlyIf = typename EnableIf<Condition, Result>::Type;

/// A parameter of this type converts its argument instead of deducing from it.
template <class Value>
using Exactly = OnlyIf<true, Value>;

/// The bytes of one value as another type.
template <class To, class From>
LOCKSTEP_HOST_DEVICE To reinterpret(const From& from) {
  static_assert(sizeof(To) <= sizeof(From), "there are too few bytes");
  To to;
  __builtin_memcpy((void*)&to, &from, sizeof to);
  return to;
}

}  // namespace __lockstep
