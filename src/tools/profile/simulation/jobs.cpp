#include "tools/profile/simulation/jobs.h"

#include "support/text.h"

namespace lockstep::profile {
namespace {

using Needs = Job::Needs;

/// The driver puts so little into the stream's own queue, and returns.
constexpr uint64_t kInlineBytes = 64 * kKiB;
/// Smaller allocations are cut from a block that the driver has already.
constexpr uint64_t kLeastMappedBytes = kMiB;
constexpr double kBytesOfAllocationCall = 256 * kMiB;

Touch touchOf(Range range, double bytes, bool isRead, bool isWritten) {
  return {range, bytes / kLineBytes, isRead * bytes, isWritten * bytes};
}

}  // namespace

Range Jobs::rangeOf(const device::Placement& box, const device::Extent& extent) const {
  const auto start = reinterpret_cast<uint64_t>(box.start);
  const uint64_t onDevice = start - hardware_.memory.space().storageOffset();
  return {
      hardware_.memory.space().deviceRange().contains(onDevice) ? onDevice : start,
      (extent.slices - 1) * box.slicePitch + (extent.rows - 1) * box.rowPitch + extent.rowBytes};
}

Jobs::Priced Jobs::transfer(const device::CopyPlan& plan, int device) const {
  const auto& [extent, target, source, pattern] = plan.transfer;
  const uint64_t bytes = extent.bytes();
  if (bytes == 0) return {};
  const Range to = rangeOf(target, extent), from = rangeOf(source, extent);
  const bool isFill = source.start == nullptr;
  const bool toHost = memories_.isOnHost(to.begin),
             fromHost = !isFill && memories_.isOnHost(from.begin);
  std::vector<Touch> touches;
  if (!toHost) touches.push_back(touchOf(to, bytes, false, true));
  if (!fromHost && !isFill) touches.push_back(touchOf(from, bytes, true, false));
  const auto serve = [this, device, touches] { return memories_.serve(device, touches); };

  const auto ownerOf = [&](Range range) {
    const device::Context* context = hardware_.memory.find(range.begin)->context;
    return context != nullptr ? context->device : nullptr;
  };
  if (!toHost && !fromHost && (isFill || ownerOf(to) == ownerOf(from))) {
    return {isFill && bytes < kInlineBytes ? timing_.copyCall : timing_.launchCall, [=, this] {
              return Job{Needs::Processors, timing_.leastKernel + serve().total() / 1e6};
            }};
  }
  const bool isPageable = plan.fromPageable || plan.toPageable || (toHost && fromHost);
  const Job job = {
      toHost ? Needs::BusToHost : Needs::BusToDevice,
      timing_.leastCopy + bytes / (isPageable ? timing_.pageableBytes : timing_.pinnedBytes), 1,
      isPageable && (toHost || bytes > kInlineBytes)};
  return {timing_.copyCall, [=] {
            Job whole = job;
            whole.seconds += serve()[Limit::Faults] / 1e6;
            return whole;
          }};
}

double Jobs::secondsOf(const abi::Work& work) const {
  using enum abi::Work::Precision;
  const double rate = work.precision == Single   ? timing_.sgemmOperations
                      : work.precision == Double ? timing_.dgemmOperations
                      : work.precision == Half   ? timing_.hgemmOperations
                      : work.precision == Byte   ? 2 * timing_.hgemmOperations
                      : gpu_.architecture >= 80  ? timing_.hgemmOperations / 2
                                                 : timing_.sgemmOperations;
  return work.operations / rate;
}

Jobs::Priced Jobs::libraryCall(abi::LibraryCall& call, int device) const {
  struct Seen {
    std::vector<Touch> touches;
    double computing = 0, furtherBytes = 0;
  };
  const auto seen = std::make_shared<Seen>();
  call.plan = [this, seen, plan = call.plan](const abi::Locate& locate, uint32_t threads) {
    const auto noting = [&](const abi::Operand& operand) {
      std::byte* const place = locate(operand);
      const Range range = {operand.address, (operand.rows - 1) * operand.pitch + operand.rowBytes};
      seen->touches.push_back(
          touchOf(range, operand.rows * operand.rowBytes, operand.isRead, operand.isWritten));
      return place;
    };
    std::vector<abi::Stage> stages = plan(noting, threads);
    for (const abi::Stage& stage : stages) {
      seen->computing += secondsOf(stage.onGpu);
      seen->furtherBytes += stage.onGpu.furtherBytes;
    }
    return stages;
  };
  // For a product of matrices, the library first chooses among many kernels.
  const bool chooses = contains(call.name, "emm") || contains(call.name, "Matmul");
  return {chooses ? timing_.libraryCall : timing_.launchCall, [=, this] {
            Limits limits = memories_.serve(device, seen->touches);
            limits[Limit::Memory] += 1e6 * seen->furtherBytes / timing_.memoryBytes;
            limits[Limit::Instructions] = 1e6 * seen->computing;
            return Job{Needs::Processors,
                       (chooses ? 4 : 2) * timing_.leastKernel + limits.total() / 1e6};
          }};
}

Jobs::Priced Jobs::hostFunction(device::Command& command) const {
  const auto* function = std::get_if<CUDA_HOST_NODE_PARAMS>(&command);
  device::Callback callback =
      function != nullptr ? device::callbackFor(*function) : std::get<device::Callback>(command);
  const auto took = std::make_shared<std::chrono::duration<double>>();
  command = device::Callback{[took, call = std::move(callback.call)](CUresult fault) {
    const auto start = device::Clock::now();
    call(fault);
    *took = device::Clock::now() - start;
  }};
  return {timing_.copyCall,
          [=, this] { return Job{.seconds = timing_.leastHostFunction + took->count()}; }};
}

Jobs::Priced Jobs::prefetch(Range range, bool toDevice) const {
  return {timing_.copyCall, [=, this] {
            return Job{toDevice ? Needs::BusToDevice : Needs::BusToHost,
                       memories_.managed.prefetch(range, toDevice)};
          }};
}

double Jobs::secondsFor(const device::Allocation& allocation, bool isFreed) const {
  const uint64_t bytes = allocation.range.bytes;
  if (allocation.internal) return 0;
  if (allocation.pool) return isFreed ? 0 : timing_.copyCall;
  if (bytes < kLeastMappedBytes) return timing_.copyCall;
  // Making pinned memory clears it too, which takes most of the time.
  const bool clears = allocation.kind == device::Allocation::Kind::Pinned && !isFreed;
  return timing_.allocationCall * (1 + bytes / kBytesOfAllocationCall) +
         allocation.isOnHost() * timing_.pinningOfByte * bytes / (clears ? 1 : 5);
}

}  // namespace lockstep::profile
