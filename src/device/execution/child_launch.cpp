// Launches from a kernel. CUDA lets a child start at any time after its launch, and programs count
// on a delay in which the parent's other threads finish. So children run after the parent's last
// block. If the parent can call cudaDeviceSynchronize they run at once instead, within the launch,
// and leave it nothing to wait for.
#include <algorithm>

#include "device/execution/grid.h"
#include "device/execution/services.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kTailLaunchStream = 3, kFireAndForgetStream = 4;
/// No GPU lets a kernel this deep wait for its children, so they can run later, off the stack.
constexpr uint32_t kMaxDepth = 24;
/// The empty function that cudaDeviceSynchronize calls in a kernel.
constexpr const char* kWaitMarker = "__lockstep_wait_for_children";

// cudaError_t, where it has no CUresult.
constexpr uint32_t kInvalidConfiguration = 9, kInvalidDeviceFunction = 98;

const ptx::Function* kernelAt(const ptx::Module& module, uint64_t address) {
  const uint64_t index = address / ptx::functionAddress(0) - 1;
  if (index >= module.functions.size() || ptx::functionAddress(index) != address) return nullptr;
  return module.findKernel(module.functions[index].name);
}

bool waitsForChildren(const Function& parent) {
  return std::ranges::any_of(parent.layout.functions, [&](uint32_t index) {
    return parent.module->source.functions[index].name.find(kWaitMarker) != std::string::npos;
  });
}

/// Also frees the buffer.
void takeArguments(Memory& memory, uint64_t buffer, Launch& launch) {
  launch.arguments.resize(launch.function->source->parameterBytes);
  const Allocation* allocation = memory.find(buffer);
  if (allocation == nullptr && launch.arguments.empty()) return;
  require(allocation != nullptr && allocation->internal && allocation->range.begin == buffer);
  std::copy_n(memory.storageOf(buffer), std::min(launch.arguments.size(), allocation->range.bytes),
              launch.arguments.begin());
  memory.free(buffer);
}

uint32_t launchChild(const BlockOwner& owner, uint64_t kernelAddress, uint64_t buffer,
                     Launch launch, uint64_t stream) {
  Grid& parent = *owner.grid;
  Hardware& hardware = parent.hardware();
  const std::lock_guard lock(hardware.scheduler.mutex());
  const ptx::Function* kernel = kernelAt(parent.module().source, kernelAddress);
  if (kernel == nullptr) return kInvalidDeviceFunction;
  try {
    launch.function = parent.module().function(*kernel);
    launch.cluster = launch.function->cluster();
    takeArguments(hardware.memory, buffer, launch);
    launch.validate(hardware.processorCount());
    const auto child = Grid::create(hardware, std::move(launch), &parent);
    if (stream == kTailLaunchStream || stream == kFireAndForgetStream || child->depth > kMaxDepth ||
        !waitsForChildren(*parent.launch().function)) {
      parent.addSequel(child, stream == kTailLaunchStream);
    } else {
      Seat seat = {owner.seatIndex};
      hardware.scheduler.runNested(child, seat);
    }
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return failure.result == CUDA_ERROR_INVALID_VALUE ? kInvalidConfiguration : failure.result;
  } catch (const std::exception& error) {
    report(error.what());
    return parent.context().fault = CUDA_ERROR_LAUNCH_FAILED;
  }
}

}  // namespace

uint64_t service::parameterBuffer(const abi::BlockContext* block, uint64_t /*alignment*/,
                                  uint64_t bytes) {
  Grid& grid = gridOf(*block);
  const std::lock_guard lock(grid.hardware().scheduler.mutex());
  try {
    return allocateInternal(grid.hardware().memory, grid.context(), std::max<uint64_t>(bytes, 1));
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

uint32_t service::launchKernel(const abi::BlockContext* block, uint64_t kernel, uint64_t buffer,
                               uint32_t gridX, uint32_t gridY, uint32_t gridZ, uint32_t blockX,
                               uint32_t blockY, uint32_t blockZ, uint32_t sharedBytes,
                               uint64_t stream) {
  BlockOwner& owner = ownerOf(*block);
  const uint32_t error =
      launchChild(owner, kernel, buffer,
                  {nullptr, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes}, stream);
  if (owner.grid->isCancelled()) raiseTrap({CUDA_ERROR_LAUNCH_FAILED});
  if (error != 0) owner.lastLaunchError = error;
  return error;
}

uint32_t service::lastLaunchError(const abi::BlockContext* block, uint32_t clear) {
  uint32_t& error = ownerOf(*block).lastLaunchError;
  return clear != 0 ? std::exchange(error, 0) : error;
}

}  // namespace lockstep::device
