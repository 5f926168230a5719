#include "cpu/kernel/launch.h"

#include <cstring>

#include "cpu/failure.h"
#include "cpu/h100.h"

namespace lockstep::cpu {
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
    fail(result, "kernel " + function->displayName() + " was not launched: " + reason);
  };
  require(!function->module->unloaded, CUDA_ERROR_INVALID_HANDLE);
  // Programs launch empty grids for empty inputs and ignore the error, so this one is silent.
  require(grid.x != 0 && grid.y != 0 && grid.z != 0);
  if (!fits(grid, h100::kMaxGrid)) {
    refuse("its grid is " + toText(grid) + ", but a GPU allows " + toText(h100::kMaxGrid));
  }
  if (!fits(block, h100::kMaxBlock) || block.volume() > function->maxThreads()) {
    refuse("its block is " + toText(block) + ", but may have 1 to " +
           std::to_string(function->maxThreads()) + " threads, within " + toText(h100::kMaxBlock));
  }
  if (const auto& shape = function->source->requiredThreads) {
    const abi::Dim3 required = {(*shape)[0], (*shape)[1], (*shape)[2]};
    if (block != required)
      refuse("its block is " + toText(block) + ", but must be " + toText(required));
  }
  if (sharedBytes > function->maxDynamicSharedBytes) {
    refuse("it asks for " + std::to_string(sharedBytes) +
           " bytes of dynamic shared memory, but may have " +
           std::to_string(function->maxDynamicSharedBytes) +
           "; cudaFuncSetAttribute raises that limit");
  }
  if (function->layout.localBytes > h100::kMaxLocalBytes) {
    refuse("each thread needs " + std::to_string(function->layout.localBytes) +
           " bytes of local memory, but a GPU allows " + std::to_string(h100::kMaxLocalBytes));
  }
  if (!cooperative) return;
  // A program that asked what fits and then launches more would fail on every GPU. One that did not
  // ask was written for some real one.
  const uint64_t most = function->occupancyWasAsked
                            ? residentBlocks() / h100::kProcessors * processors
                            : residentBlocks();
  if (grid.volume() > most) {
    refuse("a cooperative launch of it may have " + std::to_string(most) + " blocks, not " +
               std::to_string(grid.volume()),
           CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  }
}

uint64_t Launch::residentBlocks() const {
  return uint64_t{h100::kProcessors} *
         std::max(function->blocksPerProcessor(block.volume(), sharedBytes), 1U);
}

}  // namespace lockstep::cpu
