// Kernels: their attributes, their occupancy and their launches.
#include "device/api/api.h"
#include "device/base/gpu.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

void requireLaunchConfig(const CUlaunchConfig* configuration) {
  require(at(configuration).numAttrs == 0 || configuration->attrs != nullptr);
}

std::optional<abi::Dim3> clusterOf(const CUlaunchConfig& configuration) {
  std::optional<abi::Dim3> cluster;
  for (const auto& [id, padding, value] : std::span(configuration.attrs, configuration.numAttrs)) {
    if (id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    const auto [x, y, z] = value.clusterDim;
    if ((x | y | z) != 0) cluster = {x, y, z};
  }
  return cluster;
}

/// For a question about clusters. With large clusters allowed, none is too large to ask about.
Launch supposedLaunch(std::shared_ptr<Function> function, const CUlaunchConfig* configuration) {
  requireLaunchConfig(configuration);
  const CUlaunchConfig& shape = *configuration;
  Launch launch = {std::move(function),
                   {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                   {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                   shape.sharedMemBytes};
  if (const auto cluster = clusterOf(shape)) launch.cluster = cluster;
  require(launch.block.volume() != 0);
  const bool isHuge = launch.function->allowsLargeClusters &&
                      launch.clusterShape().volume() > abi::kMaxClusterBlocks;
  require(isHuge || launch.explainBadCluster().empty(), CUDA_ERROR_INVALID_CLUSTER_SIZE);
  return launch;
}

int attributeOf(const Function& function, CUfunction_attribute attribute) {
  require(attribute >= 0 && attribute < CU_FUNC_ATTRIBUTE_MAX);
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return function.maxThreads();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return function.layout.staticSharedBytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return function.module->constantBytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return function.layout.localBytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return function.registers.likely;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return function.module->source.architecture;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return gpu().architecture;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return function.maxDynamicSharedBytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return function.sharedCarveout;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return function.source->needsCluster;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      return function.requiredCluster[attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH];
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return function.allowsLargeClusters;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return function.clusterPolicy;
    default: return 0;
  }
}

void describeParameter(const ptx::Function& kernel, size_t index, size_t* offset, size_t* bytes) {
  require(index < kernel.parameterCount);
  at(offset) = kernel.parameter(index).offset;
  setIfWanted(bytes, kernel.parameter(index).bytes);
}

}  // namespace

void Api::cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  at(value) = attributeOf(system_.functions[function], attribute);
}

void Api::cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  Function& kernel = system_.functions[function];
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    require(value >= 0 && kernel.layout.staticSharedBytes + value <= gpu().maxBlockSharedBytes());
    kernel.maxDynamicSharedBytes = value;
  } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    require(value >= -1 && value <= 100);
    kernel.sharedCarveout = value;
  } else if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
    kernel.allowsLargeClusters = value != 0;
  } else if (attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
    require(value >= 0 && value <= CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING);
    kernel.clusterPolicy = value;
  } else {
    const unsigned axis = attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
    require(axis < kernel.requiredCluster.size() && value >= 0);
    require(!kernel.source->requiredCluster ||
            kernel.requiredCluster[axis] == static_cast<uint32_t>(value));
    kernel.requiredCluster[axis] = value;
  }
}

void Api::cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  system_.functions[function];
  require(static_cast<unsigned>(preference) <= CU_FUNC_CACHE_PREFER_EQUAL);
}

void Api::cuFuncGetName(const char** name, CUfunction function) {
  at(name) = functionAt(function)->source->name.c_str();
}

void Api::cuFuncGetModule(CUmodule* module, CUfunction function) {
  at(module) = system_.modules.handleOf(system_.functions[function].module);
}

void Api::cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  describeParameter(*system_.functions[function].source, index, offset, bytes);
}

void Api::cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  describeParameter(*system_.libraryKernels[kernel].source, index, offset, bytes);
}

void Api::cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                      int blockSize, size_t sharedBytes) {
  Function& kernel = *functionAt(function);
  require(blockSize > 0);
  at(blocks) = kernel.blocksPerProcessor(blockSize, sharedBytes);
  kernel.occupancyWasAsked = true;
}

void Api::cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                               int blockSize, size_t sharedBytes,
                                                               unsigned flags) {
  require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
  cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, blockSize, sharedBytes);
}

void Api::cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, CUfunction function,
                                           CUoccupancyB2DSize sharedBytesFor, size_t sharedBytes,
                                           int blockSizeLimit) {
  const std::shared_ptr<Function> kernel = functionAt(function);
  require(blockSizeLimit >= 0);
  const int most = std::min(kernel->maxThreads(), ptx::threadsThatFit(kernel->registers.likely));
  const int largest = blockSizeLimit == 0 ? most : std::min(blockSizeLimit, most);
  int bestThreads = 0, bestBlocks = 0;
  for (int whole = roundUp(largest, abi::kWarpSize); whole > 0; whole -= abi::kWarpSize) {
    const int threads = std::min(whole, largest);
    if (sharedBytesFor != nullptr) {
      const Unlocked unlocked(system_.scheduler.mutex());
      sharedBytes = sharedBytesFor(threads);
    }
    const int blocks = kernel->blocksPerProcessor(threads, sharedBytes);
    if (blocks * threads > bestBlocks * bestThreads)
      std::tie(bestBlocks, bestThreads) = std::pair(blocks, threads);
  }
  at(gridSize) = bestBlocks * system_.processorCount();
  at(blockSize) = bestThreads;
}

void Api::cuOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, CUfunction function,
                                                  int blocks, int blockSize) {
  const Function& kernel = *functionAt(function);
  require(blocks > 0 && blockSize > 0 &&
          kernel.blocksPerProcessor(blockSize, 0, &ptx::RegisterDemand::least) >=
              static_cast<uint32_t>(blocks));
  const size_t share = gpu().sharedBytes / blocks / gpu().sharedGranule * gpu().sharedGranule;
  at(sharedBytes) =
      std::min<size_t>(kernel.maxDynamicSharedBytes,
                       share - gpu().reservedSharedBytes - kernel.layout.staticSharedBytes);
}

void Api::cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function,
                                             const CUlaunchConfig* configuration) {
  at(blocks) = supposedLaunch(functionAt(function), configuration).function->largestCluster();
}

void Api::cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                       const CUlaunchConfig* configuration) {
  const Launch launch = supposedLaunch(functionAt(function), configuration);
  const bool fits = launch.cluster && launch.cluster->volume() <= abi::kMaxClusterBlocks;
  const uint32_t blocks =
      fits ? launch.function->blocksPerProcessor(launch.block.volume(), launch.sharedBytes) : 0;
  // A CPU with few cores still runs a whole cluster.
  at(clusters) = std::max<uint32_t>(
      blocks * system_.processorCount() / launch.clusterShape().volume(), blocks != 0);
}

Launch Api::describeLaunch(const CUDA_KERNEL_NODE_PARAMS& parameters) const {
  const auto function =
      parameters.func != nullptr ? parameters.func : reinterpret_cast<CUfunction>(parameters.kern);
  Launch launch = {functionAt(function),
                   {parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ},
                   {parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ},
                   parameters.sharedMemBytes};
  launch.packArguments(parameters.kernelParams, parameters.extra);
  return launch;
}

void Api::launch(CUDA_KERNEL_NODE_PARAMS parameters, CUstream stream, bool cooperative,
                 std::optional<abi::Dim3> cluster) {
  const auto queue = streamAt(stream);
  parameters.func = system_.functions.handleOf(functionAt(parameters.func, queue->context).get());
  Launch command = describeLaunch(parameters);
  command.cooperative = cooperative;
  if (cluster) command.cluster = cluster;
  if (command.function->module->context != queue->context) {
    fail(CUDA_ERROR_INVALID_HANDLE,
         tr("kernel {0} was not launched: its stream belongs to another device or context",
            command.function->displayName()));
  }
  issue(system_, *queue, std::move(command));
  if (system_.launchesBlock && !queue->point.capture) finish(*queue);
}

void Api::issueLibraryCall(CUstream stream, const abi::LibraryCall* call) {
  const auto queue = streamAt(stream);
  issue(system_, *queue, *call);
  if (system_.launchesBlock && !queue->point.capture) finish(*queue);
}

void Api::awaitTurn(CUstream stream, uint64_t* offset) {
  const auto queue = streamAt(stream);
  require(!queue->point.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  // The marker brings the order between the legacy stream and the others.
  const auto marker = std::make_shared<Action>([] {});
  enqueue(system_.scheduler, *queue, marker);
  system_.scheduler.wait(marker);
  streamAt(stream);  // Its context may have failed meanwhile.
  *offset = system_.memory.space().storageOffset();
}

void Api::cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                         unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                         CUstream stream, void** arguments, void** extra) {
  launch({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments, extra},
         stream, false);
}

void Api::cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY,
                                    unsigned gridZ, unsigned blockX, unsigned blockY,
                                    unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                    void** arguments) {
  launch({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments}, stream,
         true);
}

void Api::cuLaunchKernelEx(const CUlaunchConfig* configuration, CUfunction function,
                           void** arguments, void** extra) {
  requireLaunchConfig(configuration);
  const CUlaunchConfig& shape = *configuration;
  bool cooperative = false;
  // The attributes that are not handled here are hints, or allow an overlap without demanding it.
  for (const auto& [id, padding, value] : std::span(shape.attrs, shape.numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) cooperative = value.cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)
      fail(CUDA_ERROR_NOT_SUPPORTED, tr("the CPU device does not support programmatic events"));
  }
  launch({function, shape.gridDimX, shape.gridDimY, shape.gridDimZ, shape.blockDimX,
          shape.blockDimY, shape.blockDimZ, shape.sharedMemBytes, arguments, extra},
         shape.hStream, cooperative, clusterOf(shape));
}

}  // namespace lockstep::device
