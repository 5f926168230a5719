#include "cpu/command.h"

#include "cpu/graph/branch.h"
#include "cpu/kernel/grid.h"
#include "cpu/library_task.h"
#include "cpu/memory/copy_plan.h"
#include "cpu/observer.h"
#include "cpu/shared_event.h"
#include "cpu/system.h"

namespace lockstep::cpu {
namespace {

/// A copy this small takes less time than handing it to another thread.
constexpr uint64_t kInlineBytes = 64 * kKiB;
/// A copy from pageable memory returns at once if it is this small, and else when it is done.
constexpr uint64_t kStagedBytes = 256 * kKiB;

template <class... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};

class HostCall : public Task {
 public:
  HostCall(System& system, Context& context, std::function<void(CUresult)> call)
      : system_(system), context_(context), call_(std::move(call)) {}

  uint64_t unclaimed() const override { return call_ ? 1 : 0; }
  bool callsHost() const override { return true; }

  void run(Seat&) override {
    {
      const std::lock_guard lock(system_.scheduler.mutex());
      flushOutput(context_);
    }
    std::exchange(call_, nullptr)(context_.fault);
  }

 private:
  System& system_;
  Context& context_;
  std::function<void(CUresult)> call_;
};

/// Turns one command into tasks.
struct Executor {
  System& system;
  Stream& stream;
  bool inGraph = false;
  Seat* seat = nullptr;  ///< If set, each task runs at once instead of entering the stream.

  void add(const TaskPtr& task) const {
    seat != nullptr ? system.scheduler.runNested(task, *seat) : system.enqueue(stream, task);
  }

  void perform(Command command) const {
    Observer* const watcher = observer();
    if (watcher == nullptr) return std::visit(*this, std::move(command));
    const Observer::AddTask addTask = [this](const TaskPtr& task) { add(task); };
    watcher->beforeCommand(stream, command, addTask);
    std::visit(*this, command);
    watcher->afterCommand(stream, command, addTask);
  }

  void operator()(Nothing) const {}

  void operator()(Launch launch) const {
    require(!launch.function->module->unloaded && launch.function->module->context->active,
            CUDA_ERROR_INVALID_HANDLE);
    add(Grid::create(system, std::move(launch)));
  }

  void operator()(const CUDA_MEMCPY3D& copy) const { transfer(planCopy(system, copy)); }
  void operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const { transfer(planFill(system, fill)); }

  void operator()(const CUDA_HOST_NODE_PARAMS& call) const {
    enqueueHostCall(system, stream, [call](CUresult fault) {
      if (fault == CUDA_SUCCESS) call.fn(call.userData);
    });
  }

  void operator()(const RecordEvent& record) const {
    const auto moment = record.event->moment =
        record.event->shared ? record.event->shared->record() : std::make_shared<Moment>();
    record.event->point = {};
    add(moment);
  }

  void operator()(const WaitForEvent& wait) const {
    const auto task = std::make_shared<Task>();
    Scheduler::order(latestMoment(system, *wait.event), task);
    add(task);
  }

  /// CUDA does not promise that a graph's branches overlap, and each node has all the cores.
  void operator()(const RunGraph& run) const {
    for (const auto& node : run.graph->inOrder()) {
      if (!node->enabled) continue;
      if (observer() != nullptr) observer()->beforeNode(*node);
      Executor{system, stream, true, seat}.perform(node->command);
    }
  }

  void operator()(const Branch& branch) const {
    add(createBranchTask(system, *stream.context, branch));
  }

  void operator()(const WordSteps& words) const {
    add(createWordTask(system.memory, *stream.context, words));
  }

  void operator()(const Allocate& allocate) const {
    at(allocate.memory->allocation()).isLive = true;
    inOrder([memory = allocate.memory] {
      if (Allocation* allocation = memory->allocation()) allocation->inUse = true;
    });
  }

  void operator()(const Free& free) const {
    Allocation* allocation = system.memory.find(free.address);
    require(allocation != nullptr && std::exchange(allocation->isLive, false));
    inOrder([&memory = system.memory, address = free.address, id = allocation->id] {
      if (Allocation* now = memory.find(address); now != nullptr && now->id == id)
        release(memory, *now);
    });
  }

  void operator()(abi::LibraryCall call) const {
    auto watch = observer() != nullptr ? observer()->watch(stream, call) : nullptr;
    add(createLibraryTask(system, *stream.context, std::move(call), std::move(watch)));
  }

  void inOrder(std::function<void()> action) const {
    add(std::make_shared<Action>(std::move(action)));
  }

  void transfer(const CopyPlan& plan) const {
    require(inGraph || !plan.touchesIdleGraphMemory);
    Context& context = *stream.context;
    const uint64_t bytes = plan.transfer.extent.bytes();
    if (bytes <= kInlineBytes && (seat != nullptr || system.isIdle(stream))) {
      if (context.fault == CUDA_SUCCESS) plan.transfer.perform({0, bytes});
      return;
    }
    const auto task =
        std::make_shared<TransferTask>(plan.transfer, system.scheduler.seatCount(), context.fault);
    // The program may reuse pageable memory as soon as the call returns.
    const bool fromPageable = !inGraph && plan.fromPageable;
    const bool waits = (!inGraph && plan.toPageable) || (fromPageable && bytes > kStagedBytes);
    if (fromPageable && !waits) task->stageSource();
    add(task);
    if (waits) system.scheduler.wait(task);
  }
};

}  // namespace

GraphMemory::GraphMemory(Memory& memory, Context& context, uint64_t bytes)
    : deviceOrdinal(context.device->ordinal), memory_(memory) {
  require(bytes != 0);
  const Allocation& allocation = memory.allocate({.range = {0, bytes},
                                                  .context = &context,
                                                  .budget = &context.device->memory,
                                                  .pool = context.device->graphMemory,
                                                  .heldByGraph = true,
                                                  .inUse = false,
                                                  .isLive = false});
  range = allocation.range;
  id_ = allocation.id;
}

GraphMemory::~GraphMemory() {
  Allocation* held = allocation();
  if (held == nullptr) return;
  held->heldByGraph = false;
  if (!held->inUse) memory_.free(range.begin);
}

Allocation* GraphMemory::allocation() const {
  Allocation* found = memory_.find(range.begin);
  return found != nullptr && found->id == id_ ? found : nullptr;
}

void release(Memory& memory, Allocation& allocation) {
  allocation.inUse = false;
  if (!allocation.heldByGraph) memory.free(allocation.range.begin);
}

void validate(System& system, const Command& command) {
  if (observer() != nullptr) observer()->requested(command);
  std::visit(
      Match{[&](const Launch& launch) { launch.validate(system.scheduler.seatCount()); },
            [&](const CUDA_MEMCPY3D& copy) { planCopy(system, copy); },
            [&](const CUDA_MEMSET_NODE_PARAMS& fill) { planFill(system, fill); },
            [&](const CUDA_HOST_NODE_PARAMS& call) { require(call.fn != nullptr); },
            [&](const Free& free) { system.freeable(free.address, {Allocation::Kind::Device}); },
            [&](const WordSteps& words) { validate(system.memory, words); }, [](const auto&) {}},
      command);
}

void issue(System& system, Stream& stream, Command command) {
  validate(system, command);
  if (stream.point.capture) return captureCommand(system, stream, std::move(command));
  execute(system, stream, std::move(command));
}

void execute(System& system, Stream& stream, Command command) {
  refuseImplicitCapture(stream);
  Executor{system, stream}.perform(std::move(command));
}

void executeNow(System& system, Stream& stream, Command command, Seat& seat) {
  Executor{system, stream, true, &seat}.perform(std::move(command));
}

std::span<std::shared_ptr<Graph>> childrenOf(Command& command) {
  if (auto* child = std::get_if<RunGraph>(&command)) return {&child->graph, 1};
  if (auto* branch = std::get_if<Branch>(&command)) return branch->bodies;
  return {};
}

void enqueueHostCall(System& system, Stream& stream, std::function<void(CUresult)> call) {
  if (observer() != nullptr) call = observer()->aroundHostFunction(stream, std::move(call));
  system.enqueue(stream, std::make_shared<HostCall>(system, *stream.context, std::move(call)));
}

}  // namespace lockstep::cpu
