/* CUDA's keywords, as compiler attributes. Outside a CUDA compilation they mean nothing, so that
   plain C and C++ can include headers that use them. */
#pragma once
#define __HOST_DEFINES_H__

#if defined(__CUDA__)
#define LOCKSTEP_CUDA_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define LOCKSTEP_CUDA_ATTRIBUTE(...)
#endif

#ifndef __host__
#define __host__ LOCKSTEP_CUDA_ATTRIBUTE(host)
#endif
#ifndef __device__
#define __device__ LOCKSTEP_CUDA_ATTRIBUTE(device)
#endif
#ifndef __global__
#define __global__ LOCKSTEP_CUDA_ATTRIBUTE(global)
#endif
#define __shared__ LOCKSTEP_CUDA_ATTRIBUTE(shared)
#define __constant__ LOCKSTEP_CUDA_ATTRIBUTE(constant)
#define __grid_constant__ LOCKSTEP_CUDA_ATTRIBUTE(grid_constant)

/* clang has no managed variables in CUDA mode. Our compiler finds them by this section. */
#define __managed__ LOCKSTEP_CUDA_ATTRIBUTE(device, section("__lockstep_managed"))

/* clang lacks __maxnreg__, and checks __cluster_dims__ but leaves it out of the PTX. */
#ifdef __CUDA_ARCH__
#define __launch_bounds__(...) LOCKSTEP_CUDA_ATTRIBUTE(launch_bounds(__VA_ARGS__))
#define __maxnreg__(count) __attribute__((annotate("lockstep_maxnreg", count)))
#define __cluster_dims__(...)                            \
  __attribute__((__VA_OPT__(cluster_dims(__VA_ARGS__), ) \
                     annotate("lockstep_cluster" __VA_OPT__(, ) __VA_ARGS__)))
#else
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __cluster_dims__(...)
#endif

/* Hints that change no result, and that clang has no attribute for. */
#define __inline_hint__
#define __device_builtin__

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)

#define CUDARTAPI
#define CUDART_CB

/* Marks what old course code needs but CUDA 12 or 13 took away. */
#define LOCKSTEP_REMOVED(instead) __attribute__((deprecated("nvcc 13 rejects this; use " instead)))

/* Using a call that is not supported is a compile-time error that names it. */
#if defined(__cplusplus) && (defined(__clang__) || __GNUC__ >= 12)
#define LOCKSTEP_DECLARE_MISSING(status, name, feature) \
  status name(...) __attribute__((unavailable("Lockstep does not support " feature)));
#elif defined(__cplusplus) && defined(__GNUC__)
#define LOCKSTEP_DECLARE_MISSING(status, name, feature) \
  status name(...) __attribute__((error("Lockstep does not support " feature)));
#else
#define LOCKSTEP_DECLARE_MISSING(status, name, feature)
#endif

/* A small function for the host and the device, in C and in C++. */
#define LOCKSTEP_INLINE static __inline__ __host__ __device__

/* A default argument, where the language has them. */
#ifdef __cplusplus
#define LOCKSTEP_OR(value) = value
#else
#define LOCKSTEP_OR(value)
#endif
