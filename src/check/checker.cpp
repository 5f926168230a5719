// The checker as the CPU device sees it: it follows the commands, the launches and the allocations.
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <thread>

#include "check/state.h"
#include "check/transfers.h"
#include "cpu/kernel/diagnosis.h"
#include "cpu/kernel/grid.h"
#include "cpu/memory/copy_plan.h"
#include "cpu/observer.h"
#include "ptx/instructions.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;
using cpu::Allocation;

constexpr uint64_t kLeastGap = 128 * cpu::kMiB;
/// Each takes several of the process's 65,530 mappings.
constexpr uint64_t kMaxIsolatedAllocations = 8192;
constexpr auto kPatienceAtExit = 2s, kProgressPeriod = 2s;

State* theState = nullptr;

/// The command that this thread is giving to a stream.
thread_local Issue* issueAtHand = nullptr;

Region::Kind kindOf(Allocation::Kind kind) {
  switch (kind) {
    case Allocation::Kind::Device: break;
    case Allocation::Kind::Managed: return Region::Kind::Managed;
    case Allocation::Kind::Pinned: return Region::Kind::Pinned;
    case Allocation::Kind::Registered: return Region::Kind::Registered;
    case Allocation::Kind::Mapped: return Region::Kind::Mapped;
  }
  return Region::Kind::Device;
}

bool mayWait(const ptx::Mnemonic& mnemonic) {
  return mnemonic.space != ptx::Space::Shared &&
         (mnemonic.opcode == ptx::Opcode::Atom ||
          (mnemonic.opcode == ptx::Opcode::Ld &&
           (mnemonic.has("volatile") || mnemonic.has("relaxed") || mnemonic.has("acquire") ||
            mnemonic.has("cv"))));
}

std::string withoutSignature(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(std::strlen("void "));
  for (int depth = 0; name.ends_with(')') || depth > 0; name.remove_suffix(1)) {
    depth += name.back() == ')' ? 1 : name.back() == '(' ? -1 : 0;
  }
  return std::string(name);
}

class Checker final : public cpu::Observer {
 public:
  explicit Checker(cpu::System& system) : state_(system) {
    theState = &state_;
    watchForCrashes();
  }

  std::shared_ptr<lower::Hooks> hooksFor(const cpu::Function& kernel) override {
    return createHooks(kernel.module->source, kernel.layout);
  }

  /// Only there do lanes really wait for each other, wherever they are in the code.
  void adjust(simd::Settings& settings) const override { settings.forceGeneral = true; }

  /// So that the findings are the same in every run.
  uint32_t seats(uint32_t) const override { return 1; }

  void* findSymbol(std::string_view name) const override {
    for (const auto find : {findAccessEvent, findSyncEvent, findHeapEvent}) {
      if (void* event = find(name)) return event;
    }
    return nullptr;
  }

  void requested(const cpu::Command& command) override {
    const std::lock_guard lock(state_.mutex);
    checkRequest(state_, command);
  }

  void beforeCommand(cpu::Stream& stream, const cpu::Command& command,
                     const AddTask& add) override {
    std::unique_lock lock(state_.mutex);
    StreamOrder& order = state_.streams;
    if (const auto* wait = std::get_if<cpu::WaitForEvent>(&command))
      order.await(*wait->event, stream);
    const Stamp stamp = order.issue(stream);
    if (const auto* record = std::get_if<cpu::RecordEvent>(&command))
      order.record(*record->event, stream);
    const auto* launch = std::get_if<cpu::Launch>(&command);
    const auto* free = std::get_if<cpu::Free>(&command);
    const auto plan = planOf(command);
    if (launch == nullptr && free == nullptr && !plan) return;

    // Work runs at once, so that a fault is found in the same place each time. But a kernel may be
    // waiting for something that the host has yet to do.
    const bool isAlone = stream.context->streams.empty() && !hasHostVisibleMemory_;
    const Issue issue = {state_.stacks.here(), stamp, order.pastOf(stream),
                         state_.system.isIdle(stream) &&
                             (launch == nullptr || isAlone || !kernelOf(launch->function).mayWait)};
    issueAtHand = &(issues_[std::this_thread::get_id()] = issue);
    if (launch != nullptr) return;
    const uint64_t freed = free != nullptr ? free->address : 0;
    lock.unlock();
    add(std::make_shared<cpu::Action>([this, issue, plan, freed] {
      const std::lock_guard lock(state_.mutex);
      plan ? checkTransfer(state_, plan->transfer, issue) : checkQueuedFree(state_, freed, issue);
    }));
  }

  void afterCommand(cpu::Stream& stream, const cpu::Command& command, const AddTask& add) override {
    const Issue* issue = std::exchange(issueAtHand, nullptr);
    if (issue == nullptr) return;
    countQueued(1);
    add(std::make_shared<cpu::Action>([this] { countQueued(-1); }));
    if (issue->runsNow) state_.system.scheduler.wait(stream.last);
    // A copy to pageable memory has ended when its call returns.
    if (const auto plan = planOf(command); plan && plan->toPageable) waited(stream);
  }

  void waited(const cpu::Stream& stream) override { hostAwaits(stream); }
  void waited(const cpu::Context& context) override { hostAwaits(context); }
  void waited(const cpu::Event& event) override { hostAwaits(event); }

  void launched(const cpu::Grid& grid) override {
    const std::lock_guard lock(state_.mutex);
    const cpu::Launch& request = grid.launch();
    Kernel& kernel = kernelOf(request.function);
    Launch launch = {static_cast<uint32_t>(state_.launches.size() + 1), &kernel, request.grid,
                     request.block};
    // A kernel's child is part of the same step of the stream.
    const Launch* parent = issueAtHand == nullptr ? state_.running : nullptr;
    launch.stamp = parent != nullptr ? parent->stamp : issueAtHand->stamp;
    launch.past = parent != nullptr ? parent->past : issueAtHand->past;
    launch.producer = parent != nullptr ? parent->producer : &producerOf(kernel, issueAtHand->site);
    if (request.function->prints) printer_ = launch.producer;
    launch.producer->isUsed |= request.function->prints;
    if (kernel.usesTextures) {
      for (Producer& producer : state_.producers) producer.isUsed = true;
    }
    launchOf_[&grid] = &state_.launches.emplace_back(std::move(launch));
  }

  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code) override {
    const std::lock_guard lock(state_.mutex);
    Block& block = state_.blocks[&context];
    state_.running = block.launch = launchOf_.at(&cpu::gridOf(context));
    const cpu::Function& function = *block.launch->kernel->function;
    const auto generic = [&](const std::byte* start, uint64_t bytes) {
      return Range{reinterpret_cast<uint64_t>(start) - context.storageOffset, bytes};
    };
    const auto [x, y, z] = context.blockIndex;
    block.reset(
        (z * context.grid.y + y) * context.grid.x + x,
        generic(context.shared, function.layout.dynamicSharedOffset + context.dynamicSharedBytes));
    block.frame = generic(context.frame, code.frameBytes);
    block.parameters = generic(context.parameters, function.source->parameterBytes);
  }

  void blockEnds(const abi::BlockContext& context) override {
    const std::lock_guard lock(state_.mutex);
    Launch& launch = *state_.blocks[&context].launch;
    if (++launch.blocksEnded == launch.grid.volume()) launchOf_.erase(&cpu::gridOf(context));
    if (!showsProgress_ || cpu::Clock::now() < nextProgress_) return;
    nextProgress_ = cpu::Clock::now() + kProgressPeriod;
    std::fputs(
        ("lockstep check: launch " + std::to_string(launch.number) + " (" + launch.kernel->name +
         "), " + std::to_string(100 * launch.blocksEnded / launch.grid.volume()) + "%\033[K\r")
            .c_str(),
        stderr);
  }

  bool trapped(const abi::BlockContext& context, const cpu::Trap& trap) override {
    const std::lock_guard lock(state_.mutex);
    state_.wasStopped = true;
    if (trap.what == nullptr || !std::string_view(trap.what).starts_with("is deadlocked"))
      return false;
    return reportDeadlock(state_.blocks[&context], trap.what);
  }

  bool deadlocked(const cpu::Grid& grid, const std::string& cause) override {
    const std::lock_guard lock(state_.mutex);
    state_.wasStopped = true;
    const Block* first = nullptr;
    for (const auto& [context, block] : state_.blocks) {
      if (block.launch == launchOf_.at(&grid) && (first == nullptr || block.number < first->number))
        first = &block;
    }
    return first != nullptr && reportDeadlock(*first, "is deadlocked: " + cause);
  }

  void allocated(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    const cpu::Memory& memory = state_.system.memory;
    const uint64_t address = allocation.range.begin;
    const bool isFresh = !allocation.internal && !allocation.imported &&
                         allocation.kind != Allocation::Kind::Registered &&
                         allocation.kind != Allocation::Kind::Mapped;
    Region region = {.kind = allocation.internal   ? Region::Kind::Internal
                             : allocation.imported ? Region::Kind::Mapped
                                                   : kindOf(allocation.kind),
                     .range = allocation.range,
                     .storage = allocation.isHostVisible() ? reinterpret_cast<std::byte*>(address)
                                                           : memory.storageOf(address),
                     .context = allocation.context,
                     .isHostVisible = allocation.isHostVisible(),
                     .isOwned = isFresh && !allocation.heldByGraph};
    if (!allocation.internal) region.site = region.madeAt = state_.stacks.here();
    try {
      region.createShadow(!isFresh);
    } catch (const std::bad_alloc&) {
      report("the checker has no memory for the shadow of an allocation of " +
             counted(allocation.range.bytes, "byte") +
             ", which is 13 times as large; check a smaller input");
      std::abort();
    }
    state_.regions.add(std::move(region));
    hasHostVisibleMemory_ |= allocation.isHostVisible();
    state_.deviceRange = memory.space().deviceRange();
    const bool watchesAll = allocation.kind == Allocation::Kind::Registered ||
                            state_.hostChecks.watchedBytes == UINT64_MAX;
    state_.hostChecks.watchedBegin = watchesAll ? 0 : state_.deviceRange.begin;
    state_.hostChecks.watchedBytes = watchesAll ? UINT64_MAX : state_.deviceRange.bytes;
  }

  void freed(const Allocation& allocation) override {
    const std::lock_guard lock(state_.mutex);
    Region* region = state_.regions.at(allocation.range.begin);
    if (region == nullptr) return;
    if (region->kind == Region::Kind::Heap) state_.heapBytes -= region->range.bytes;
    if (region->freedAt == nullptr && !allocation.internal) region->freedAt = state_.stacks.here();
    region->retire();
  }

  void freeRequested(uint64_t address, Allocation::Kind kind) override {
    if (kind == Allocation::Kind::Registered) return;
    const std::lock_guard lock(state_.mutex);
    Region* region = state_.regions.at(address);
    const CallStack* site = state_.stacks.here();
    auto finding = describeBadFree(region, address, kindOf(kind),
                                   kind == Allocation::Kind::Pinned ? "cudaFreeHost" : "cudaFree");
    if (!finding) {
      region->freedAt = site;
      return;
    }
    finding->fault.trail = trailOf(site);
    state_.findings.add(Kind::InvalidFree, site, [&] { return *finding; });
  }

  void resetting(const cpu::Context& context) override {
    const std::lock_guard lock(state_.mutex);
    state_.streams.hostAwaits(context);
    reportLeaks(state_, &context);
  }

  uint64_t gapAfter(uint64_t bytes) override {
    if (!retiresAddresses()) return 0;
    const uint64_t gap = std::max(bytes, kLeastGap);
    ++isolatedAllocations_;
    isolatedBytes_ += bytes + gap;
    return gap;
  }

  bool retiresAddresses() const override {
    return isolatedAllocations_ < kMaxIsolatedAllocations &&
           isolatedBytes_ < state_.system.memory.space().deviceRange().bytes / 2;
  }

  void hostFaulted(uint64_t address) override {
    const std::lock_guard lock(state_.mutex);
    reportDevicePointer(state_, address, state_.stacks.interrupted(), "accesses", 1);
    state_.wasStopped = true;
    conclude(state_);
  }

  void exiting() override {
    const auto deadline = cpu::Clock::now() + kPatienceAtExit;
    while (countQueued(0) > 0 && cpu::Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    const std::lock_guard deviceLock(state_.system.scheduler.mutex());
    const std::lock_guard lock(state_.mutex);
    for (const cpu::Device& device : state_.system.devices) {
      if (device.primary->printed.empty() || printer_ == nullptr || state_.wasStopped) continue;
      device.primary->expectsOutput = false;
      state_.findings.add(Kind::LostResult, printer_, [&] {
        return Finding{
            {trailOf(printer_->site), "the program ends without waiting for kernel " +
                                          printer_->kernel + ", so what that prints is lost"},
            "call cudaDeviceSynchronize() before the program ends"};
      });
    }
    conclude(state_);
  }

 private:
  template <class Work>
  void hostAwaits(const Work& work) {
    const std::lock_guard lock(state_.mutex);
    state_.streams.hostAwaits(work);
  }

  uint64_t countQueued(int change) {
    const std::lock_guard lock(state_.mutex);
    return state_.queuedCommands += change;
  }

  std::optional<cpu::CopyPlan> planOf(const cpu::Command& command) const {
    if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&command))
      return planCopy(state_.system, *copy);
    if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&command))
      return planFill(state_.system, *fill);
    return std::nullopt;
  }

  Kernel& kernelOf(const std::shared_ptr<cpu::Function>& function) {
    const auto [entry, isNew] = kernels_.try_emplace(function.get(), function);
    Kernel& kernel = entry->second;
    if (!isNew) return kernel;
    kernel.name = withoutSignature(function->displayName());
    for (const Site& site : kernel.sites.all()) {
      const ptx::Mnemonic& mnemonic = *site.instruction->mnemonic;
      kernel.mayWait |= mayWait(mnemonic);
      kernel.usesTextures |= mnemonic.form != nullptr && mnemonic.form->kind == ptx::Kind::Texture;
    }
    const cpu::Module& module = *function->module;
    for (size_t i = 0; i < module.variables.size(); ++i) {
      Region* region = state_.regions.at(module.variables[i]);
      if (region != nullptr && region->variable.empty())
        region->variable = variableName(module.source.variables[i].name);
    }
    return kernel;
  }

  Producer& producerOf(const Kernel& kernel, const CallStack* site) {
    Producer*& producer = producerOf_[{&kernel, site}];
    if (producer == nullptr) producer = &state_.producers.emplace_back(Producer{site, kernel.name});
    return *producer;
  }

  bool reportDeadlock(const Block& block, const std::string& what) {
    if (block.waitingSite == Block::kNoSite) return false;
    state_.findings.add(Kind::Barrier, &block, [&] {
      return Finding{
          {block.sites().trailOf(block.waitingSite),
           "kernel " + block.launch->kernel->name + " " + what},
          "threads wait here for others, which wait elsewhere, have ended or cannot start",
          {block.launch->origin()}};
    });
    return state_.findings.options().wants(Kind::Barrier);
  }

  State state_;
  std::map<const cpu::Function*, Kernel> kernels_;
  std::map<std::pair<const Kernel*, const CallStack*>, Producer*> producerOf_;
  std::map<const cpu::Grid*, Launch*> launchOf_;
  std::map<std::thread::id, Issue> issues_;
  const Producer* printer_ = nullptr;
  uint64_t isolatedAllocations_ = 0, isolatedBytes_ = 0;
  bool hasHostVisibleMemory_ = false;
  const bool showsProgress_ = isatty(STDERR_FILENO) != 0;
  cpu::Clock::time_point nextProgress_ = cpu::Clock::now() + kProgressPeriod;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it needs only one node of a map.
const cpu::ObserverKind kChecker("check",
                                 [](cpu::System& system) -> std::unique_ptr<cpu::Observer> {
                                   return std::make_unique<Checker>(system);
                                 });

}  // namespace

State& state() { return *theState; }

std::string Launch::nameThread(uint32_t thread) const {
  const Record record = {.thread = thread};
  const auto text = [](uint32_t index, abi::Dim3 shape) {
    return shape.volume() == shape.x ? std::to_string(index)
                                     : cpu::toText(cpu::threadAt(index, shape));
  };
  return "thread " + text(record.threadInBlock(), block) + " of block " +
         text(record.block(), grid) + " of kernel " + kernel->name;
}

}  // namespace lockstep::check
