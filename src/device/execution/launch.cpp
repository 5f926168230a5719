#include "device/execution/launch.h"

#include <cstring>

#include "device/base/failure.h"
#include "device/base/gpu.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

bool fits(abi::Dim3 shape, abi::Dim3 limit) {
  return shape.x - 1 < limit.x && shape.y - 1 < limit.y && shape.z - 1 < limit.z;
}

}  // namespace

std::string toText(abi::Dim3 value) {
  return "(" + std::to_string(value.x) + ", " + std::to_string(value.y) + ", " +
         std::to_string(value.z) + ")";
}

void Launch::packArguments(void** pointers, void** extra) {
  const ptx::Function& kernel = *function->source;
  arguments.resize(kernel.parameterBytes);
  require(pointers == nullptr || extra == nullptr);
  if (kernel.parameterCount == 0) return;
  if (pointers != nullptr) {
    for (uint32_t index = 0; index < kernel.parameterCount; ++index) {
      const ptx::Variable& parameter = kernel.parameter(index);
      require(pointers[index] != nullptr);
      std::memcpy(arguments.data() + parameter.offset, pointers[index], parameter.bytes);
    }
    return;
  }
  const void* buffer = nullptr;
  const size_t* bytes = nullptr;
  for (; at(extra) != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = extra[1];
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = static_cast<const size_t*>(extra[1]);
    }
  }
  require(buffer != nullptr && at(bytes) >= arguments.size());
  std::memcpy(arguments.data(), buffer, arguments.size());
}

void Launch::validate(uint32_t processors) const {
  const auto refuse = [&](const std::string& reason, CUresult result = CUDA_ERROR_INVALID_VALUE) {
    fail(result, tr("kernel {0} was not launched: {1}", function->displayName(), reason));
  };
  require(!function->module->unloaded, CUDA_ERROR_INVALID_HANDLE);
  // Programs launch empty grids for empty inputs and ignore the error, so this one is silent.
  require(grid.x != 0 && grid.y != 0 && grid.z != 0);
  if (!fits(grid, gpus::kMaxGrid)) {
    refuse(tr("its grid is {0}, but a GPU allows {1}", toText(grid), toText(gpus::kMaxGrid)));
  }
  if (!fits(block, gpus::kMaxBlock) || block.volume() > function->declaredThreads()) {
    refuse(tr("its block is {0}, but may have 1 to {1} threads, within {2}", toText(block),
              function->declaredThreads(), toText(gpus::kMaxBlock)));
  }
  if (block.volume() > function->maxThreads()) {
    refuse(tr("each thread needs at least {0} registers, but a block of {1} threads leaves it {2}; "
              "use a smaller block, or declare the kernel __launch_bounds__({1})",
              function->registers.least, block.volume(), ptx::registersToFit(block.volume())),
           CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  }
  if (const auto& shape = function->source->requiredThreads) {
    const abi::Dim3 required = {(*shape)[0], (*shape)[1], (*shape)[2]};
    if (block != required)
      refuse(tr("its block is {0}, but must be {1}", toText(block), toText(required)));
  }
  if (sharedBytes > function->maxDynamicSharedBytes) {
    refuse(
        tr("it asks for {0} bytes of dynamic shared memory, but may have {1}; cudaFuncSetAttribute "
           "raises that limit",
           sharedBytes, function->maxDynamicSharedBytes));
  }
  if (function->layout.localBytes > gpus::kMaxLocalBytes) {
    refuse(tr("each thread needs {0} bytes of local memory, but a GPU allows {1}",
              function->layout.localBytes, gpus::kMaxLocalBytes));
  }
  if (const std::string reason = explainBadCluster(); !reason.empty())
    refuse(reason, CUDA_ERROR_INVALID_CLUSTER_SIZE);
  if (!cooperative) return;
  // A program that asked what fits and then launches more would fail on every GPU. One that did not
  // ask was written for some real one.
  const uint64_t most = function->occupancyWasAsked
                            ? residentBlocks() / gpu().processors * processors
                            : residentBlocks();
  if (grid.volume() > most) {
    refuse(tr("a cooperative launch of it may have {0} blocks, not {1}", most, grid.volume()),
           CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  }
}

std::string Launch::explainBadCluster() const {
  if (!cluster) return function->source->needsCluster ? tr("it needs a launch with clusters") : "";
  if (gpu().architecture < 90) return tr("only a GPU with compute capability 9.0 has clusters");
  if (const auto fixed = function->cluster(); fixed && cluster != fixed)
    return tr("its clusters are {0}, but must be {1}", toText(*cluster), toText(*fixed));
  const uint32_t most =
      std::min(function->largestCluster(), function->source->maxClusterBlocks.value_or(UINT32_MAX));
  if (!fits(*cluster, {most, most, most}) || cluster->volume() > most)
    return tr("its clusters are {0}, but may have 1 to {1} blocks", toText(*cluster), most);
  if (grid.x % cluster->x != 0 || grid.y % cluster->y != 0 || grid.z % cluster->z != 0)
    return tr("its grid is {0}, which is no multiple of its clusters of {1}", toText(grid),
              toText(*cluster));
  return "";
}

uint64_t Launch::residentBlocks() const {
  return uint64_t{gpu().processors} *
         std::max(
             function->blocksPerProcessor(block.volume(), sharedBytes, &ptx::RegisterDemand::least),
             1U);
}

}  // namespace lockstep::device
