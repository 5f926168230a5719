// The CPU device's observer for `lockstep profile`. Each seat counts for itself, without locks.
#include <unistd.h>

#include <mutex>

#include "device/base/observer.h"
#include "device/execution/grid.h"
#include "ptx/analysis/register_estimate.h"
#include "tools/profile/json.h"
#include "tools/profile/kernels/hooks.h"
#include "tools/profile/kernels/reuse_sample.h"
#include "tools/profile/kernels/tally.h"

namespace lockstep::profile {
namespace {

using abi::BlockContext;

/// A warp of a block that is 8 threads wide has this many rows.
constexpr uint32_t kFewGroups = 4;

struct ProfiledKernel {
  ProfiledKernel(std::shared_ptr<device::Function> launched, size_t seats)
      : function(std::move(launched)),
        plan(function->module->source, function->layout),
        tallies(seats) {}

  Kernel result() {
    const ptx::KernelLayout& layout = function->layout;
    Kernel kernel{.symbol = function->source->name,
                  .place = plan.start,
                  .staticSharedBytes = layout.staticSharedBytes,
                  .localBytes = layout.localBytes,
                  .reuse = reuse};
    for (const auto& [key, shape] : shapes) kernel.shapes.push_back(shape);
    for (std::optional<Tally>& tally : tallies) {
      if (tally) tally->addTo(kernel);
    }
    consolidate(kernel);
    const uint32_t wanted = ptx::estimateRegisters(function->module->source, layout).likely;
    kernel.estimatedRegisters = std::min(
        {wanted, function->registers.likely, ptx::registersToFit(kernel.mainShape().threads)});
    kernel.spilledRegisters = wanted - kernel.estimatedRegisters;
    return kernel;
  }

  const std::shared_ptr<device::Function> function;
  const Plan plan;
  std::vector<std::optional<Tally>> tallies;  ///< By seat.
  std::map<std::pair<uint32_t, uint32_t>, Shape> shapes;
  Reuse reuse;
  uint64_t largestSampledGrid = 0;
};

class Profiler final : public device::Observer {
 public:
  explicit Profiler(device::Hardware& hardware) : hardware_(hardware) { instance = this; }

  std::shared_ptr<lower::Hooks> hooksFor(const device::Function& kernel) override {
    return hooksFollowing(Plan(kernel.module->source, kernel.layout));
  }

  void* findSymbol(std::string_view name) const override {
    if (name.ends_with(kRunService)) return reinterpret_cast<void*>(onRun);
    if (name.ends_with(kBranchService)) return reinterpret_cast<void*>(onBranch);
    if (name.ends_with(kAccessService)) return reinterpret_cast<void*>(onAccess);
    return nullptr;
  }

  void launched(const device::Grid& grid) override {
    const device::Launch& launch = grid.launch();
    const std::lock_guard lock(mutex_);
    if (seats_.empty()) seats_.resize(hardware_.scheduler.seatCount());
    ProfiledKernel*& kernel = byFunction_[launch.function.get()];
    if (kernel == nullptr) kernel = &kernels_.emplace_back(launch.function, seats_.size());
    const auto threads = static_cast<uint32_t>(launch.block.volume());
    Shape& shape = kernel->shapes[{threads, launch.sharedBytes}];
    shape = {threads, launch.sharedBytes, shape.launches + 1, shape.blocks + launch.grid.volume()};
  }

  /// The block in the middle is typical. Sampling is slow, so only a much larger grid repeats it.
  void blockBegins(const BlockContext& block, const abi::Kernel&) override {
    const abi::Dim3 grid = block.grid;
    if (block.blockIndex != abi::Dim3{grid.x / 2, grid.y / 2, grid.z / 2}) return;
    Seat& seat = enter(block);
    const std::lock_guard lock(mutex_);
    if (grid.volume() < 2 * seat.kernel->largestSampledGrid) return;
    seat.kernel->largestSampledGrid = grid.volume();
    seat.sampledBlock = &block;
    seat.sample = {};
  }

  void blockEnds(const BlockContext& block) override {
    Seat& seat = enter(block);
    if (seat.sampledBlock != &block) return;
    seat.sampledBlock = nullptr;
    const std::lock_guard lock(mutex_);
    seat.kernel->reuse =
        seat.sample.result(seat.kernel->plan, device::gridOf(block).launch().block.volume());
    seat.sample = {};
  }

  void exiting() override {
    if (getpid() != process_) return;
    finishKernels();
    const std::lock_guard lock(mutex_);
    Report part;
    for (ProfiledKernel& kernel : kernels_) part.kernels.push_back(kernel.result());
    submit(part, "kernels");
  }

 private:
  struct alignas(64) Seat {
    uint64_t launchId = 0;
    ProfiledKernel* kernel = nullptr;
    Tally* tally = nullptr;
    const BlockContext* sampledBlock = nullptr;
    ReuseSample sample;
    PriceCache prices;
  };

  /// A program may end without waiting for its last launches.
  void finishKernels() {
    const std::lock_guard lock(hardware_.scheduler.mutex());
    for (device::Device& device : hardware_.devices) {
      if (device.primary->active) drain(hardware_.scheduler, *device.primary);
    }
  }

  Seat& seatOf(const BlockContext& block) { return seats_[device::ownerOf(block).seatIndex]; }

  Seat& enter(const BlockContext& block) {
    Seat& seat = seatOf(block);
    if (seat.launchId == block.launchId) return seat;
    const std::lock_guard lock(mutex_);
    seat.launchId = block.launchId;
    seat.sampledBlock = nullptr;
    seat.kernel = byFunction_.at(device::gridOf(block).launch().function.get());
    std::optional<Tally>& tally = seat.kernel->tallies[device::ownerOf(block).seatIndex];
    if (!tally) tally.emplace(seat.kernel->plan);
    seat.tally = &*tally;
    return seat;
  }

  // Kernels call these all the time. Their usual paths call nothing, and so save no registers.

  static void onRun(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t run) {
    onBranch(block, thread, lanes, run, 0);
  }

  static void onBranch(const BlockContext* block, uint32_t, uint32_t lanes, uint32_t run,
                       uint32_t taken) {
    if (lanes == 0) return;
    const bool diverges = (taken & lanes) != 0 && (~taken & lanes) != 0;
    Seat& seat = instance->seatOf(*block);
    if (seat.launchId != block->launchId) return countFirstRun(*block, run, lanes, diverges);
    seat.tally->countRun(run, lanes, diverges);
  }

  [[gnu::noinline]] static void countFirstRun(const BlockContext& block, uint32_t run,
                                              uint32_t lanes, bool diverges) {
    instance->enter(block).tally->countRun(run, lanes, diverges);
  }

  static void onAccess(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t site,
                       uint32_t kind, const abi::LaneShape* shape, const uint64_t* leaders) {
    const Seat& seat = instance->seatOf(*block);
    const ShapedRequest request{std::bit_cast<RequestKind>(kind), lanes, shape, leaders};
    const bool isUsual = seat.launchId == block->launchId && seat.sampledBlock != block &&
                         shape->groupCount <= kFewGroups;
    if (isUsual && seat.tally->countRepeat(site, request, request.key<kFewGroups>())) return;
    countAccess(block, thread, lanes, site, kind, shape, leaders);
  }

  [[gnu::noinline]] static void countAccess(const BlockContext* block, uint32_t, uint32_t lanes,
                                            uint32_t site, uint32_t kind,
                                            const abi::LaneShape* shape, const uint64_t* leaders) {
    if (lanes == 0) return;
    Seat& seat = instance->enter(*block);
    const ShapedRequest request{std::bit_cast<RequestKind>(kind), lanes, shape, leaders};
    const uint64_t key = request.key<abi::kWarpSize>();
    if (!seat.tally->countRepeat(site, request, key)) {
      seat.tally->countAccess(site, request, key, seat.prices.of(request, key));
    }
    if (seat.sampledBlock == block) seat.sample.add(site, request);
  }

  /// Compiled kernels call plain functions.
  static inline Profiler* instance = nullptr;

  device::Hardware& hardware_;
  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::vector<Seat> seats_;
  std::deque<ProfiledKernel> kernels_;  ///< In order of first launch.
  std::map<const device::Function*, ProfiledKernel*> byFunction_;
};

}  // namespace

extern "C" device::Observer* lockstepCreateObserver(device::Hardware& hardware) {
  return new Profiler(hardware);
}

}  // namespace lockstep::profile
