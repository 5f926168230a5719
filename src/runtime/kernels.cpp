#include "runtime/kernels.h"

#include <algorithm>
#include <climits>

#include "runtime/devices.h"
#include "runtime/registry.h"
#include "runtime/texture_references.h"

namespace lockstep::runtime {
namespace {

/// The driver takes 32 bits. A larger request must not wrap around to one that it grants.
unsigned narrowed(size_t sharedBytes) { return std::min<size_t>(sharedBytes, INT_MAX); }

}  // namespace

int kernelAttribute(CUfunction kernel, CUfunction_attribute attribute) {
  int value = 0;
  check(initialisedDriver().cuFuncGetAttribute(&value, attribute, kernel));
  return value;
}

CUfunction findKernel(const void* stub) {
  return registry().findKernel(stub, currentContextId()).function;
}

void getKernel(CUkernel* handle, const void* stub) {
  *required(handle) = registry().findHandle(stub, currentContextId());
}

void getFunction(CUfunction* function, const void* stub) { *required(function) = findKernel(stub); }

void launch(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
            CUstream stream) {
  const auto [function, merged] = registry().findKernel(stub, currentContextId());
  const unsigned bytes = narrowed(sharedBytes);
  refreshTextureReferences();
  if (launchMerged(merged, {function, grid, block, bytes, stream, arguments})) return;
  check(initialisedDriver().cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y,
                                           block.z, bytes, stream, arguments, nullptr));
}

void launchCooperative(const void* stub, dim3 grid, dim3 block, void** arguments,
                       size_t sharedBytes, CUstream stream) {
  refreshTextureReferences();
  check(initialisedDriver().cuLaunchCooperativeKernel(findKernel(stub), grid.x, grid.y, grid.z,
                                                      block.x, block.y, block.z,
                                                      narrowed(sharedBytes), stream, arguments));
}

DriverConfig::DriverConfig(const cudaLaunchConfig_t* config, CUstream defaultStream) {
  static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute));
  const auto& [grid, block, sharedBytes, stream, attributes, count] = *required(config);
  converted_ = {grid.x,
                grid.y,
                grid.z,
                block.x,
                block.y,
                block.z,
                narrowed(sharedBytes),
                stream != nullptr ? stream : defaultStream,
                reinterpret_cast<CUlaunchAttribute*>(attributes),
                count};
}

void launchConfigured(const cudaLaunchConfig_t* config, const void* stub, void** arguments,
                      CUstream defaultStream) {
  const DriverConfig converted(config, defaultStream);
  refreshTextureReferences();
  check(
      initialisedDriver().cuLaunchKernelEx(converted.get(), findKernel(stub), arguments, nullptr));
}

void getKernelAttributes(cudaFuncAttributes* attributes, CUfunction kernel) {
  *required(attributes) = {};
#define LOCKSTEP_READ(field, attribute) \
  attributes->field = kernelAttribute(kernel, CU_FUNC_ATTRIBUTE_##attribute)
  LOCKSTEP_READ(sharedSizeBytes, SHARED_SIZE_BYTES);
  LOCKSTEP_READ(constSizeBytes, CONST_SIZE_BYTES);
  LOCKSTEP_READ(localSizeBytes, LOCAL_SIZE_BYTES);
  LOCKSTEP_READ(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
  LOCKSTEP_READ(numRegs, NUM_REGS);
  LOCKSTEP_READ(ptxVersion, PTX_VERSION);
  LOCKSTEP_READ(binaryVersion, BINARY_VERSION);
  LOCKSTEP_READ(cacheModeCA, CACHE_MODE_CA);
  LOCKSTEP_READ(maxDynamicSharedSizeBytes, MAX_DYNAMIC_SHARED_SIZE_BYTES);
  LOCKSTEP_READ(preferredShmemCarveout, PREFERRED_SHARED_MEMORY_CARVEOUT);
  LOCKSTEP_READ(clusterDimMustBeSet, CLUSTER_SIZE_MUST_BE_SET);
  LOCKSTEP_READ(requiredClusterWidth, REQUIRED_CLUSTER_WIDTH);
  LOCKSTEP_READ(requiredClusterHeight, REQUIRED_CLUSTER_HEIGHT);
  LOCKSTEP_READ(requiredClusterDepth, REQUIRED_CLUSTER_DEPTH);
  LOCKSTEP_READ(clusterSchedulingPolicyPreference, CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  LOCKSTEP_READ(nonPortableClusterSizeAllowed, NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
#undef LOCKSTEP_READ
}

void chooseBankSize(CUfunction /*kernel*/, cudaSharedMemConfig banks) {
  // Only Kepler had a choice. Every later GPU accepts the request and keeps its 4-byte banks.
  require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte);
}

void findBestBlockSize(int* blocks, int* threads, CUfunction kernel,
                       size_t (*sharedBytes)(void*, int), void* data, int threadLimit,
                       unsigned flags) {
  require(blocks != nullptr && threads != nullptr && threadLimit >= 0);
  const int device = currentDevice();
  const int warp = attributeOf(device, cudaDevAttrWarpSize);
  int largest = kernelAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (threadLimit != 0) largest = std::min(largest, threadLimit);

  int bestBlocks = 0, bestThreads = 0;
  for (int size = largest; size > 0; size = (size - 1) / warp * warp) {
    int resident = 0;
    check(initialisedDriver().cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &resident, kernel, size, sharedBytes(data, size), flags));
    if (resident * size <= bestBlocks * bestThreads) continue;
    bestBlocks = resident;
    bestThreads = size;
  }
  *blocks = bestBlocks * attributeOf(device, cudaDevAttrMultiProcessorCount);
  *threads = bestThreads;
}

}  // namespace lockstep::runtime
