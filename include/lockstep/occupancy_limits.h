/* The arithmetic behind cuda_occupancy.h, which includes this after its types. */
#pragma once

static inline int __lockstep_lesser(int a, int b) { return a < b ? a : b; }

static inline size_t __lockstep_round_up(size_t value, size_t step) {
  return (value + step - 1) / step * step;
}

static inline cudaOccError __lockstep_occupancy_check(const cudaOccDeviceProp* device,
                                                      const cudaOccFuncAttributes* kernel,
                                                      const cudaOccDeviceState* state) {
  if (!device || !kernel || !state || device->maxThreadsPerBlock <= 0 ||
      device->maxThreadsPerMultiprocessor <= 0 || device->regsPerBlock <= 0 ||
      device->regsPerMultiprocessor <= 0 || device->warpSize <= 0 || device->numSms <= 0 ||
      device->sharedMemPerBlock == 0 || device->sharedMemPerMultiprocessor == 0 ||
      kernel->maxThreadsPerBlock <= 0 || kernel->numRegs < 0 || state->carveoutConfig < -1 ||
      state->carveoutConfig > 100) {
    return CUDA_OCC_ERROR_INVALID_INPUT;
  }
  return device->computeMajor < 7 || device->computeMajor > 12 ? CUDA_OCC_ERROR_UNKNOWN_DEVICE
                                                               : CUDA_OCC_SUCCESS;
}

static inline int __lockstep_most_blocks(const cudaOccDeviceProp* device) {
  switch (10 * device->computeMajor + device->computeMinor) {
    case 75:
    case 86:
    case 87: return 16;
    case 89: return 24;
    default: return device->computeMajor > 10 ? 24 : 32;
  }
}

/* The cache and shared memory divide one store between them, at a few fixed places. */
static inline size_t __lockstep_shared_share(const cudaOccDeviceProp* device,
                                             const cudaOccDeviceState* state, size_t needed) {
  static const unsigned char kKibibytes[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
  static const int kPercentOfPreference[] = {100, 100, 0, 50};
  const size_t all = device->sharedMemPerMultiprocessor;
  const size_t least = device->computeMajor == 7 && device->computeMinor == 5 ? 32 << 10 : 0;
  const int percent = state->carveoutConfig >= 0 ? state->carveoutConfig
                                                 : kPercentOfPreference[state->cacheConfig & 3];
  size_t i;
  for (i = 0; i < sizeof kKibibytes; ++i) {
    const size_t share = (size_t)kKibibytes[i] << 10;
    if (share >= all * percent / 100 && share >= needed && share >= least && share < all)
      return share;
  }
  return all;
}

static inline void __lockstep_occupancy(cudaOccResult* result, const cudaOccDeviceProp* device,
                                        const cudaOccFuncAttributes* kernel,
                                        const cudaOccDeviceState* state, int threads,
                                        size_t dynamicBytes) {
  /* Each quarter of a multiprocessor has its own registers, for whole warps. */
  enum { kQuarters = 4, kRegisterStep = 256, kMostRegisters = 256 };
  const int warps = (threads - 1) / device->warpSize + 1;
  const int perWarp =
      (int)__lockstep_round_up((size_t)kernel->numRegs * device->warpSize, kRegisterStep);
  const int hasOptedIn = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN;
  const size_t reserved = device->reservedSharedMemPerBlock;
  const size_t shared = __lockstep_round_up(kernel->sharedSizeBytes + dynamicBytes + reserved,
                                            device->computeMajor == 7 ? 256 : 128);
  const size_t mostShared = hasOptedIn ? device->sharedMemPerBlockOptin : device->sharedMemPerBlock;
  const int barriers = __lockstep_most_blocks(device) * (device->computeMajor > 10 ? 1 : 2);
  int* const limits[] = {&result->blockLimitWarps, &result->blockLimitRegs,
                         &result->blockLimitSharedMem, &result->blockLimitBlocks,
                         &result->blockLimitBarriers};
  int i, blocks = INT_MAX;

  result->blockLimitWarps = threads > device->maxThreadsPerBlock
                                ? 0
                                : device->maxThreadsPerMultiprocessor / device->warpSize / warps;
  result->blockLimitRegs =
      perWarp == 0 ? INT_MAX
      : kernel->numRegs > kMostRegisters ||
              perWarp * __lockstep_round_up(warps, kQuarters) > (size_t)device->regsPerBlock
          ? 0
          : device->regsPerMultiprocessor / kQuarters / perWarp * kQuarters / warps;
  result->blockLimitSharedMem =
      shared > mostShared + reserved ||
              (hasOptedIn && dynamicBytes > kernel->maxDynamicSharedSizeBytes)
          ? 0
      : shared == 0 ? INT_MAX
                    : (int)(__lockstep_shared_share(device, state, shared) / shared);
  result->blockLimitBlocks = __lockstep_most_blocks(device);
  result->blockLimitBarriers = device->computeMajor < 9 || kernel->numBlockBarriers <= 0
                                   ? INT_MAX
                                   : barriers / kernel->numBlockBarriers;

  for (i = 0; i < 5; ++i) blocks = __lockstep_lesser(blocks, *limits[i]);
  result->limitingFactors = 0;
  for (i = 0; i < 5; ++i) result->limitingFactors |= (unsigned)(*limits[i] == blocks) << i;
  result->activeBlocksPerMultiprocessor = blocks;
  result->allocatedRegistersPerBlock = perWarp * warps;
  result->allocatedSharedMemPerBlock = shared;
  result->partitionedGCConfig = PARTITIONED_GC_OFF;
}
