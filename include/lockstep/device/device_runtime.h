// The runtime API within a kernel, for launches from the device.
//
// The CPU device runs a grid's children in the order of their launches, those of the tail stream
// last. That order satisfies every stream and event, so those need no state.
#pragma once

#include "lockstep/device/c_library.h"
#include "lockstep/device/support.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

// clang turns a launch into calls of the first two.
extern "C" {
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned sharedBytes = 0, cudaStream_t stream = 0);
__device__ cudaError_t cudaGetLastError();
__device__ cudaError_t cudaPeekAtLastError();
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
}

namespace __lockstep {
__device__ const char* errorName(cudaError_t error);
__device__ const char* errorText(cudaError_t error);
}  // namespace __lockstep

LOCKSTEP_DEVICE const char* cudaGetErrorName(cudaError_t error) {
  return __lockstep::errorName(error);
}
LOCKSTEP_DEVICE const char* cudaGetErrorString(cudaError_t error) {
  return __lockstep::errorText(error);
}

// The CPU device finishes each child within its launch if the parent can reach this function.
extern "C" inline __attribute__((device, noinline)) void __lockstep_wait_for_children() {
  asm volatile("" ::: "memory");
}

LOCKSTEP_REMOVED("a launch into cudaStreamTailLaunch for what follows the child")
LOCKSTEP_DEVICE cudaError_t cudaDeviceSynchronize() {
  __lockstep_wait_for_children();
  return cudaSuccess;
}

LOCKSTEP_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) return cudaErrorInvalidValue;
  *stream = (cudaStream_t)stream;
  return cudaSuccess;
}
LOCKSTEP_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (!(flags & cudaEventDisableTiming)) return cudaErrorInvalidValue;
  *event = (cudaEvent_t)event;
  return cudaSuccess;
}
LOCKSTEP_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
LOCKSTEP_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}
LOCKSTEP_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
LOCKSTEP_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

LOCKSTEP_DEVICE cudaError_t cudaMalloc(void** memory, size_t bytes) {
  *memory = malloc(bytes);
  return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}
// The first parameter leaves `&cudaMalloc<float>` to the host's template.
template <int = 0, class Element>
LOCKSTEP_DEVICE cudaError_t cudaMalloc(Element** memory, size_t bytes) {
  return cudaMalloc((void**)memory, bytes);
}
LOCKSTEP_DEVICE cudaError_t cudaFree(void* memory) {
  free(memory);
  return cudaSuccess;
}

namespace __lockstep {

/// Without a source, it fills.
LOCKSTEP_DEVICE void transfer(void* to, const void* from, int byte, size_t bytes) {
  from ? memcpy(to, from, bytes) : memset(to, byte, bytes);
}

#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__)
template <int>
static __global__ void transferInTurn(void* to, const void* from, int byte, size_t bytes) {
  transfer(to, from, byte, bytes);
}
#endif

/// A transfer must follow the stream's earlier launches, so it is a launch too.
template <int kWhenUsed>
LOCKSTEP_DEVICE cudaError_t enqueueTransfer(void* to, const void* from, int byte, size_t bytes,
                                            cudaStream_t stream) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__)
  transferInTurn<kWhenUsed><<<1, 1, 0, stream>>>(to, from, byte, bytes);
#else
  transfer(to, from, byte, bytes);
#endif
  return cudaSuccess;
}

}  // namespace __lockstep

template <int kWhenUsed = 0>
LOCKSTEP_DEVICE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                            cudaMemcpyKind kind, cudaStream_t stream = 0) {
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  if (!from && bytes) return cudaErrorInvalidValue;
  return __lockstep::enqueueTransfer<kWhenUsed>(to, from, 0, bytes, stream);
}

template <int kWhenUsed = 0>
LOCKSTEP_DEVICE cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes,
                                            cudaStream_t stream = 0) {
  return __lockstep::enqueueTransfer<kWhenUsed>(to, nullptr, byte, bytes, stream);
}
