// The CPU device's observer for `lockstep profile`. Each seat counts for itself, without locks.
#include <unistd.h>

#include <mutex>

#include "cpu/kernel/grid.h"
#include "cpu/observer.h"
#include "profile/kernels/hooks.h"
#include "profile/kernels/reuse_sample.h"
#include "profile/kernels/tally.h"
#include "profile/model/registers.h"

namespace lockstep::profile {
namespace {

using abi::BlockContext;

struct ProfiledKernel {
  ProfiledKernel(std::shared_ptr<cpu::Function> launched, size_t seats)
      : function(std::move(launched)),
        plan(function->module->source, function->layout),
        tallies(seats) {}

  Kernel result() const {
    const ptx::KernelLayout& layout = function->layout;
    Kernel kernel{.symbol = function->source->name,
                  .place = plan.start,
                  .staticSharedBytes = layout.staticSharedBytes,
                  .localBytes = layout.localBytes,
                  .reuse = reuse};
    for (const auto& [key, shape] : shapes) kernel.shapes.push_back(shape);
    for (const std::optional<Tally>& tally : tallies) {
      if (tally) tally->addTo(kernel);
    }
    consolidate(kernel);
    const auto [used, spilled] =
        estimateRegisters(function->module->source, layout, kernel.mainShape().threads);
    kernel.estimatedRegisters = used;
    kernel.spilledRegisters = spilled;
    return kernel;
  }

  const std::shared_ptr<cpu::Function> function;
  const Plan plan;
  std::vector<std::optional<Tally>> tallies;  ///< By seat.
  std::map<std::pair<uint32_t, uint32_t>, Shape> shapes;
  Reuse reuse;
  uint64_t largestSampledGrid = 0;
};

class Profiler final : public cpu::Observer {
 public:
  explicit Profiler(cpu::System& system) : system_(system) { instance = this; }

  std::shared_ptr<lower::Hooks> hooksFor(const cpu::Function& kernel) override {
    return hooksFollowing(Plan(kernel.module->source, kernel.layout));
  }

  void* findSymbol(std::string_view name) const override {
    if (name.ends_with(kRunService)) return reinterpret_cast<void*>(onRun);
    if (name.ends_with(kBranchService)) return reinterpret_cast<void*>(onBranch);
    if (name.ends_with(kAccessService)) return reinterpret_cast<void*>(onAccess);
    return nullptr;
  }

  void launched(const cpu::Grid& grid) override {
    const cpu::Launch& launch = grid.launch();
    const std::lock_guard lock(mutex_);
    if (seats_.empty()) seats_.resize(system_.scheduler.seatCount());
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
    Seat& seat = seatOf(block);
    const std::lock_guard lock(mutex_);
    if (grid.volume() < 2 * seat.kernel->largestSampledGrid) return;
    seat.kernel->largestSampledGrid = grid.volume();
    seat.sampledBlock = &block;
    seat.sample = {};
  }

  void blockEnds(const BlockContext& block) override {
    Seat& seat = seatOf(block);
    if (seat.sampledBlock != &block) return;
    seat.sampledBlock = nullptr;
    const std::lock_guard lock(mutex_);
    seat.kernel->reuse =
        seat.sample.result(seat.kernel->plan, cpu::gridOf(block).launch().block.volume());
  }

  void exiting() override {
    if (getpid() != process_) return;
    finishKernels();
    const std::lock_guard lock(mutex_);
    Report part;
    for (const ProfiledKernel& kernel : kernels_) part.kernels.push_back(kernel.result());
    submit(part, "kernels");
  }

 private:
  struct alignas(64) Seat {
    uint64_t launchId = 0;
    ProfiledKernel* kernel = nullptr;
    Tally* tally = nullptr;
    const BlockContext* sampledBlock = nullptr;
    ReuseSample sample;
  };

  /// A program may end without waiting for its last launches.
  void finishKernels() {
    const std::lock_guard lock(system_.scheduler.mutex());
    for (cpu::Device& device : system_.devices) {
      if (device.primary->active) system_.drain(*device.primary);
    }
  }

  Seat& seatOf(const BlockContext& block) {
    const uint32_t index = cpu::ownerOf(block).seatIndex;
    if (seats_[index].launchId != block.launchId) [[unlikely]] {
      changeLaunch(index, block);
    }
    return seats_[index];
  }

  [[gnu::noinline]] void changeLaunch(uint32_t index, const BlockContext& block) {
    const std::lock_guard lock(mutex_);
    Seat& seat = seats_[index];
    seat.launchId = block.launchId;
    seat.sampledBlock = nullptr;
    seat.kernel = byFunction_.at(cpu::gridOf(block).launch().function.get());
    std::optional<Tally>& tally = seat.kernel->tallies[index];
    if (!tally) tally.emplace(seat.kernel->plan);
    seat.tally = &*tally;
  }

  static void onRun(const BlockContext* block, uint32_t, uint32_t lanes, uint32_t run) {
    if (lanes != 0) instance->seatOf(*block).tally->countRun(run, lanes, false);
  }

  static void onBranch(const BlockContext* block, uint32_t, uint32_t lanes, uint32_t run,
                       const uint32_t* taken) {
    if (lanes == 0) return;
    uint32_t jumping = 0;
#pragma unroll
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
      jumping |= taken[lane] != 0 ? 1U << lane : 0;
    }
    jumping &= lanes;
    instance->seatOf(*block).tally->countRun(run, lanes, jumping != 0 && jumping != lanes);
  }

  static void onAccess(const BlockContext* block, uint32_t, uint32_t lanes, uint32_t site,
                       uint32_t memoryNumber, uint32_t useNumber, uint32_t bytes,
                       const uint64_t* addresses) {
    if (lanes == 0) return;
    Seat& seat = instance->seatOf(*block);
    const auto memory = static_cast<Memory>(memoryNumber);
    const auto use = static_cast<Use>(useNumber);
    const Request request{addresses, lanes, bytes};
    seat.tally->countAccess(site, memory, use, request);
    if (seat.sampledBlock == block && memory == Memory::Global && use == Use::Load) {
      seat.sample.add(site, request);
    }
  }

  /// Compiled kernels call plain functions.
  static inline Profiler* instance = nullptr;

  cpu::System& system_;
  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::vector<Seat> seats_;
  std::deque<ProfiledKernel> kernels_;  ///< In order of first launch.
  std::map<const cpu::Function*, ProfiledKernel*> byFunction_;
};

std::unique_ptr<cpu::Observer> create(cpu::System& system) {
  return std::make_unique<Profiler>(system);
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const cpu::ObserverKind kKind("profile", create);

}  // namespace
}  // namespace lockstep::profile
