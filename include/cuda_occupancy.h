/* How many blocks a multiprocessor holds at once, from descriptions of a device and a kernel. This
   needs no device. It knows compute capabilities 7.0 and later. */
#pragma once

#include <limits.h>
#include <stddef.h>

typedef enum cudaOccError_enum {
  CUDA_OCC_SUCCESS,
  CUDA_OCC_ERROR_INVALID_INPUT,
  CUDA_OCC_ERROR_UNKNOWN_DEVICE
} cudaOccError;

typedef enum cudaOccPartitionedGCConfig_enum {
  PARTITIONED_GC_OFF,
  PARTITIONED_GC_ON,
  PARTITIONED_GC_ON_STRICT
} cudaOccPartitionedGCConfig;

typedef enum cudaOccFuncShmemConfig_enum {
  FUNC_SHMEM_LIMIT_DEFAULT,
  FUNC_SHMEM_LIMIT_OPTIN
} cudaOccFuncShmemConfig;

typedef enum cudaOccCacheConfig_enum {
  CACHE_PREFER_NONE,
  CACHE_PREFER_SHARED,
  CACHE_PREFER_L1,
  CACHE_PREFER_EQUAL
} cudaOccCacheConfig;

/* Or a percentage. */
typedef enum cudaOccCarveoutConfig_enum {
  SHAREDMEM_CARVEOUT_DEFAULT = -1,
  SHAREDMEM_CARVEOUT_MAX_L1 = 0,
  SHAREDMEM_CARVEOUT_HALF = 50,
  SHAREDMEM_CARVEOUT_MAX_SHARED = 100
} cudaOccCarveoutConfig;

typedef enum cudaOccLimitingFactor_enum {
  OCC_LIMIT_WARPS = 1,
  OCC_LIMIT_REGISTERS = 2,
  OCC_LIMIT_SHARED_MEMORY = 4,
  OCC_LIMIT_BLOCKS = 8,
  OCC_LIMIT_BARRIERS = 16
} cudaOccLimitingFactor;

typedef struct cudaOccDeviceProp {
  int computeMajor, computeMinor;
  int maxThreadsPerBlock, maxThreadsPerMultiprocessor;
  int regsPerBlock, regsPerMultiprocessor;
  int warpSize;
  size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
  int numSms;
  size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;

#ifdef __cplusplus
  cudaOccDeviceProp() { __builtin_memset((void*)this, 0, sizeof *this); }

  /* From a cudaDeviceProp. */
  template <class Properties>
  cudaOccDeviceProp(const Properties& from)
      : computeMajor(from.major),
        computeMinor(from.minor),
        maxThreadsPerBlock(from.maxThreadsPerBlock),
        maxThreadsPerMultiprocessor(from.maxThreadsPerMultiProcessor),
        regsPerBlock(from.regsPerBlock),
        regsPerMultiprocessor(from.regsPerMultiprocessor),
        warpSize(from.warpSize),
        sharedMemPerBlock(from.sharedMemPerBlock),
        sharedMemPerMultiprocessor(from.sharedMemPerMultiprocessor),
        numSms(from.multiProcessorCount),
        sharedMemPerBlockOptin(from.sharedMemPerBlockOptin),
        reservedSharedMemPerBlock(from.reservedSharedMemPerBlock) {}
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
  int maxThreadsPerBlock;
  int numRegs;
  size_t sharedSizeBytes;
  cudaOccPartitionedGCConfig partitionedGCConfig;
  cudaOccFuncShmemConfig shmemLimitConfig;
  size_t maxDynamicSharedSizeBytes;
  int numBlockBarriers;

#ifdef __cplusplus
  cudaOccFuncAttributes() { __builtin_memset((void*)this, 0, sizeof *this); }

  /* From a cudaFuncAttributes. */
  template <class Attributes>
  cudaOccFuncAttributes(const Attributes& from)
      : maxThreadsPerBlock(from.maxThreadsPerBlock),
        numRegs(from.numRegs),
        sharedSizeBytes(from.sharedSizeBytes),
        partitionedGCConfig(PARTITIONED_GC_OFF),
        shmemLimitConfig(FUNC_SHMEM_LIMIT_OPTIN),
        maxDynamicSharedSizeBytes(from.maxDynamicSharedSizeBytes),
        numBlockBarriers(1) {}
#endif
} cudaOccFuncAttributes;

typedef struct cudaOccDeviceState {
  cudaOccCacheConfig cacheConfig;
  int carveoutConfig;

#ifdef __cplusplus
  cudaOccDeviceState()
      : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT) {}
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
  int activeBlocksPerMultiprocessor;
  unsigned limitingFactors;
  int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
  int allocatedRegistersPerBlock;
  size_t allocatedSharedMemPerBlock;
  cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;

#include "lockstep/occupancy_limits.h"

static inline cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(
    cudaOccResult* result, const cudaOccDeviceProp* device, const cudaOccFuncAttributes* kernel,
    const cudaOccDeviceState* state, int threads, size_t dynamicBytes) {
  const cudaOccError status = __lockstep_occupancy_check(device, kernel, state);
  if (!result || threads <= 0) return CUDA_OCC_ERROR_INVALID_INPUT;
  if (status == CUDA_OCC_SUCCESS)
    __lockstep_occupancy(result, device, kernel, state, threads, dynamicBytes);
  return status;
}

/* The most dynamic shared memory with which `blocks` blocks still fit. */
static inline cudaOccError cudaOccAvailableDynamicSMemPerBlock(size_t* bytes,
                                                               const cudaOccDeviceProp* device,
                                                               const cudaOccFuncAttributes* kernel,
                                                               const cudaOccDeviceState* state,
                                                               int blocks, int threads) {
  cudaOccResult result;
  size_t step;
  const cudaOccError status =
      cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel, state, threads, 0);
  if (status != CUDA_OCC_SUCCESS) return status;
  if (!bytes || blocks <= 0 || result.activeBlocksPerMultiprocessor < blocks)
    return CUDA_OCC_ERROR_INVALID_INPUT;
  *bytes = 0;
  for (step = 1 << 20; step != 0; step /= 2) {
    __lockstep_occupancy(&result, device, kernel, state, threads, *bytes + step);
    if (result.activeBlocksPerMultiprocessor >= blocks) *bytes += step;
  }
  return CUDA_OCC_SUCCESS;
}

/* The largest block that keeps the most threads on a multiprocessor, and how many fill the device.
 */
#define LOCKSTEP_BEST_BLOCK(dynamicBytes)                                           \
  const cudaOccError status = __lockstep_occupancy_check(device, kernel, state);    \
  int size, best = 0;                                                               \
  if (!blocks || !threads) return CUDA_OCC_ERROR_INVALID_INPUT;                     \
  if (status != CUDA_OCC_SUCCESS) return status;                                    \
  *blocks = *threads = 0;                                                           \
  size = __lockstep_lesser(device->maxThreadsPerBlock, kernel->maxThreadsPerBlock); \
  for (; size > 0; size = (size - 1) / device->warpSize * device->warpSize) {       \
    cudaOccResult result;                                                           \
    __lockstep_occupancy(&result, device, kernel, state, size, dynamicBytes);       \
    if (result.activeBlocksPerMultiprocessor * size <= best) continue;              \
    best = result.activeBlocksPerMultiprocessor * size;                             \
    *blocks = result.activeBlocksPerMultiprocessor * device->numSms;                \
    *threads = size;                                                                \
  }                                                                                 \
  return CUDA_OCC_SUCCESS;

static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int* blocks, int* threads, const cudaOccDeviceProp* device, const cudaOccFuncAttributes* kernel,
    const cudaOccDeviceState* state, size_t (*bytesFor)(int), size_t dynamicBytes) {
  LOCKSTEP_BEST_BLOCK(bytesFor ? bytesFor(size) : dynamicBytes)
}

#ifdef __cplusplus
static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(
    int* blocks, int* threads, const cudaOccDeviceProp* device, const cudaOccFuncAttributes* kernel,
    const cudaOccDeviceState* state, size_t dynamicBytes = 0) {
  return cudaOccMaxPotentialOccupancyBlockSize(blocks, threads, device, kernel, state, 0,
                                               dynamicBytes);
}

template <class BytesFor>
cudaOccError cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(int* blocks, int* threads,
                                                               const cudaOccDeviceProp* device,
                                                               const cudaOccFuncAttributes* kernel,
                                                               const cudaOccDeviceState* state,
                                                               BytesFor bytesFor) {
  LOCKSTEP_BEST_BLOCK(bytesFor(size))
}
#endif

#undef LOCKSTEP_BEST_BLOCK
