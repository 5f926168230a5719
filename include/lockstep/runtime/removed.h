/* Calls and signatures that CUDA 12 and 13 removed, in terms of those that replaced them. */
#pragma once

#define LOCKSTEP_RENAMED(name, parameters, successor, arguments)               \
  LOCKSTEP_REMOVED(#successor) static __inline__ cudaError_t name parameters { \
    return successor arguments;                                                \
  }
/* Old programs are often built with -DcudaThreadSynchronize=cudaDeviceSynchronize. */
#ifndef cudaThreadSynchronize
LOCKSTEP_RENAMED(cudaThreadSynchronize, (void), cudaDeviceSynchronize, ())
#endif
#ifndef cudaThreadExit
LOCKSTEP_RENAMED(cudaThreadExit, (void), cudaDeviceReset, ())
#endif
#ifndef cudaThreadSetLimit
LOCKSTEP_RENAMED(cudaThreadSetLimit, (cudaLimit limit, size_t value), cudaDeviceSetLimit,
                 (limit, value))
#endif
#ifndef cudaThreadGetLimit
LOCKSTEP_RENAMED(cudaThreadGetLimit, (size_t* value, cudaLimit limit), cudaDeviceGetLimit,
                 (value, limit))
#endif
#ifndef cudaThreadSetCacheConfig
LOCKSTEP_RENAMED(cudaThreadSetCacheConfig, (cudaFuncCache preference), cudaDeviceSetCacheConfig,
                 (preference))
#endif
#ifndef cudaThreadGetCacheConfig
LOCKSTEP_RENAMED(cudaThreadGetCacheConfig, (cudaFuncCache * preference), cudaDeviceGetCacheConfig,
                 (preference))
#endif
#undef LOCKSTEP_RENAMED

#ifdef __cplusplus
inline cudaMemLocation __lockstep_location(int device) {
  cudaMemLocation location = {
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
      device == cudaCpuDeviceId ? 0 : device};
  return location;
}

#define LOCKSTEP_OLD_FORM(name, parameters, novelty, ...)                                \
  LOCKSTEP_REMOVED("the form with " novelty) static inline cudaError_t name parameters { \
    return ::name(__VA_ARGS__);                                                          \
  }
// clang-format off
/* As templates, these two do not take {cudaMemLocationTypeDevice} for the number 1. */
template <class _Number>
LOCKSTEP_OLD_FORM(cudaMemPrefetchAsync,
    (const void* pointer, size_t bytes, _Number device, cudaStream_t stream = 0),
    "a cudaMemLocation", pointer, bytes, __lockstep_location(device), 0, stream)
template <class _Number>
LOCKSTEP_OLD_FORM(cudaMemAdvise,
    (const void* pointer, size_t bytes, cudaMemoryAdvise advice, _Number device),
    "a cudaMemLocation", pointer, bytes, advice, __lockstep_location(device))
LOCKSTEP_OLD_FORM(cudaGraphGetEdges,
    (cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count),
    "edge data", graph, from, to, 0, count)
LOCKSTEP_OLD_FORM(cudaGraphNodeGetDependencies,
    (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
    "edge data", node, nodes, 0, count)
LOCKSTEP_OLD_FORM(cudaGraphNodeGetDependentNodes,
    (cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count),
    "edge data", node, nodes, 0, count)
LOCKSTEP_OLD_FORM(cudaGraphAddDependencies,
    (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count),
    "edge data", graph, from, to, 0, count)
LOCKSTEP_OLD_FORM(cudaGraphRemoveDependencies,
    (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count),
    "edge data", graph, from, to, 0, count)
LOCKSTEP_OLD_FORM(cudaGraphAddNode,
    (cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
     cudaGraphNodeParams* parameters),
    "edge data", node, graph, after, 0, count, parameters)
// clang-format on
#undef LOCKSTEP_OLD_FORM
#endif
