// The CPU device's observer for `lockstep profile`: the simulator, and exact counts for all blocks.
// Each seat counts for itself, without locks.
#include <unistd.h>

#include "ptx/analysis/register_estimate.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"
#include "tools/profile/json.h"
#include "tools/profile/kernels/bulk_requests.h"
#include "tools/profile/kernels/hooks.h"
#include "tools/profile/kernels/reuse_sample.h"
#include "tools/profile/kernels/tally.h"
#include "tools/profile/simulation/simulator.h"

namespace lockstep::profile {
namespace {

using abi::BlockContext;

/// A warp of a block that is 8 threads wide has this many rows.
constexpr uint32_t kFewGroups = 4;

struct ProfiledKernel {
  explicit ProfiledKernel(const KernelModel& launched) : model(launched), tally(model.plan) {}

  Kernel result() const {
    const device::Function& function = *model.function;
    Kernel kernel{.symbol = function.source->name,
                  .place = model.plan.start,
                  .staticSharedBytes = function.layout.staticSharedBytes,
                  .localBytes = function.layout.localBytes,
                  .firstLaunches = launches,
                  .reuse = reuse};
    for (const auto& [key, shape] : shapes) kernel.shapes.push_back(shape);
    tally.addTo(kernel);
    consolidate(kernel);
    const uint32_t wanted = ptx::estimateRegisters(function.module->source, function.layout).likely;
    kernel.estimatedRegisters = std::min(
        {wanted, function.registers.likely, ptx::registersToFit(kernel.mainShape().threads)});
    kernel.spilledRegisters = wanted - kernel.estimatedRegisters;
    return kernel;
  }

  void add(Launch launch, uint32_t threads, uint64_t blocks) {
    const uint32_t shared = launch.dynamicSharedBytes;
    shapes.try_emplace({threads, shared, blocks}, Shape{threads, shared}).first->second +=
        {threads,
         shared,
         1,
         blocks,
         launch.counts[Counter::Instructions],
         launch.limits.total(),
         launch.limits};
    if (launches.size() < Kernel::kMaxLaunches) launches.push_back(std::move(launch));
  }

  const KernelModel& model;
  Tally tally;
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, Shape> shapes;
  std::vector<Launch> launches;
  Reuse reuse;
  uint64_t largestSampledGrid = 0;
};

class CountingWatch final : public LaunchWatch {
 public:
  CountingWatch(Setting setting, ProfiledKernel& kernel, uint64_t number)
      : LaunchWatch(std::move(setting)),
        kernel_(kernel),
        number_(number),
        tallies_(setting_.grid.hardware().scheduler.seatCount()) {
    sample.clear();
    // Following a block's reads is slow, so only a much larger grid repeats it.
    const uint64_t blocks = setting_.grid.launch().grid.volume();
    followsReads_ = blocks >= 2 * kernel.largestSampledGrid;
    if (followsReads_) kernel.largestSampledGrid = blocks;
  }

  /// The block in the middle is typical.
  void begin(const BlockContext& block) override {
    LaunchWatch::begin(block);
    const abi::Dim3 grid = block.grid;
    if (followsReads_ && block.blockIndex == abi::Dim3{grid.x / 2, grid.y / 2, grid.z / 2})
      typicalBlock_ = &block;
  }

  void end(const BlockContext& block) override {
    LaunchWatch::end(block);
    if (typicalBlock_ == &block) typicalBlock_ = nullptr;
  }

  void conclude() override {
    LaunchWatch::conclude();
    const device::Launch& given = setting_.grid.launch();
    const abi::Dim3 grid = given.grid, block = given.block;
    Launch launch = {
        number_, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, given.sharedBytes,
        {},      setting_.result->limits,  setting_.result->estimates};
    for (const auto& tally : tallies_) {
      if (tally) launch.counts += tally->moveTo(kernel_.tally);
    }
    kernel_.add(std::move(launch), block.volume(), grid.volume());
    if (followsReads_) kernel_.reuse = reads_.result(setting_.kernel.plan, block.volume());
  }

  // Kernels call these all the time. Their usual paths call nothing, and so save no registers.

  static void onRun(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t run) {
    onBranch(block, thread, lanes, run, 0);
  }

  static void onBranch(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t run,
                       uint32_t taken) {
    if (lanes == 0) return;
    const bool diverges = (taken & lanes) != 0 && (~taken & lanes) != 0;
    Tally* tally = slotOf(*block).get();
    if (tally == nullptr || traceOf(*block) != nullptr)
      return countRun(*block, thread, lanes, run, diverges);
    tally->countRun(run, lanes, diverges);
  }

  static void onAccess(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t site,
                       uint32_t kind, const abi::LaneShape* shape, const uint64_t* leaders) {
    Tally* tally = slotOf(*block).get();
    const ShapedRequest request{std::bit_cast<RequestKind>(kind), lanes, shape, leaders};
    const bool isUsual = tally != nullptr && traceOf(*block) == nullptr && !isTypical(*block) &&
                         shape->groupCount <= kFewGroups;
    if (isUsual && tally->countRepeat(site, request, request.key<kFewGroups>())) return;
    countAccess(block, thread, lanes, site, kind, shape, leaders);
  }

 private:
  static CountingWatch& of(const BlockContext& block) {
    return static_cast<CountingWatch&>(LaunchWatch::of(block));
  }
  static std::unique_ptr<Tally>& slotOf(const BlockContext& block) {
    return of(block).tallies_[device::ownerOf(block).seatIndex];
  }
  static bool isTypical(const BlockContext& block) {
    return of(block).typicalBlock_.load(std::memory_order_relaxed) == &block;
  }

  static Tally& tallyOf(const BlockContext& block) {
    std::unique_ptr<Tally>& tally = slotOf(block);
    if (!tally) tally = std::make_unique<Tally>(of(block).setting_.kernel.plan);
    return *tally;
  }

  [[gnu::noinline]] static void countRun(const BlockContext& block, uint32_t thread, uint32_t lanes,
                                         uint32_t run, bool diverges) {
    tallyOf(block).countRun(run, lanes, diverges);
    if (BlockTrace* trace = traceOf(block)) trace->endRun(thread, run);
  }

  [[gnu::noinline]] static void countAccess(const BlockContext* block, uint32_t thread,
                                            uint32_t lanes, uint32_t site, uint32_t kind,
                                            const abi::LaneShape* shape, const uint64_t* leaders) {
    if (lanes == 0) return;
    Tally& tally = tallyOf(*block);
    const ShapedRequest request{std::bit_cast<RequestKind>(kind), lanes, shape, leaders};
    const uint64_t key = request.key<abi::kWarpSize>();
    if (!tally.countRepeat(site, request, key))
      tally.countAccess(site, request, key, cachedPriceOf(request, key));
    if (isTypical(*block)) of(*block).reads_.add(site, request);
    if (BlockTrace* trace = traceOf(*block)) trace->access(thread, site, request);
  }

  ProfiledKernel& kernel_;
  const uint64_t number_;
  std::vector<std::unique_ptr<Tally>> tallies_;  ///< By seat.
  bool followsReads_ = false;
  std::atomic<const BlockContext*> typicalBlock_ = nullptr;
  ReuseSample reads_;
};

class Profiler final : public Simulator {
 public:
  Profiler(device::Hardware& hardware, const gpus::Model& gpu) : Simulator(hardware, gpu, true) {}

  void* findSymbol(std::string_view name) const override {
    if (name.ends_with(kRunService)) return reinterpret_cast<void*>(CountingWatch::onRun);
    if (name.ends_with(kBranchService)) return reinterpret_cast<void*>(CountingWatch::onBranch);
    if (name.ends_with(kAccessService)) return reinterpret_cast<void*>(CountingWatch::onAccess);
    if (name.ends_with(kBulkService))
      return reinterpret_cast<void*>(onBulkCopy<CountingWatch::onAccess>);
    return Simulator::findSymbol(name);
  }

  void interrupted(int) override {
    report(tr("a signal ended the program, so the profile has only the launches that had ended"));
    submitKernels();
  }

  void exiting() override {
    if (getpid() != process_) return;
    const std::lock_guard lock(hardware_.scheduler.mutex());
    // A program may end without waiting for its last launches.
    for (device::Device& device : hardware_.devices) {
      if (device.primary->active) drain(hardware_.scheduler, *device.primary);
    }
    submitKernels();
  }

 private:
  void submitKernels() const {
    Report part;
    for (const ProfiledKernel& kernel : kernels_) part.kernels.push_back(kernel.result());
    std::erase_if(part.kernels, [](const auto& kernel) { return kernel.shapes.empty(); });
    submit(part, "kernels");
  }

  std::unique_ptr<LaunchWatch> watchFor(LaunchWatch::Setting setting) override {
    ProfiledKernel*& kernel = byModel_[&setting.kernel];
    if (kernel == nullptr) kernel = &kernels_.emplace_back(setting.kernel);
    return std::make_unique<CountingWatch>(std::move(setting), *kernel, launches_++);
  }

  const pid_t process_ = getpid();
  std::deque<ProfiledKernel> kernels_;  ///< In order of first launch.
  std::map<const KernelModel*, ProfiledKernel*> byModel_;
  uint64_t launches_ = 0;
};

}  // namespace

extern "C" device::Observer* lockstepCreateObserver(device::Hardware& hardware) {
  if (!environmentText("LOCKSTEP_OBSERVER")) return new Simulator(hardware, device::gpu());
  const auto name = environmentText(kGpuVariable);
  return new Profiler(hardware, name ? gpus::named(*name) : device::gpu());
}

}  // namespace lockstep::profile
