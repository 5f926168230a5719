#include "device/commands/command.h"

#include "device/base/observer.h"
#include "device/commands/branch.h"
#include "device/commands/dispatcher.h"
#include "device/execution/grid.h"
#include "device/streams/shared_event.h"
#include "device/units/copy_plan.h"
#include "device/units/library_task.h"

namespace lockstep::device {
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
  HostCall(Scheduler& scheduler, Context& context, std::function<void(CUresult)> call)
      : scheduler_(scheduler), context_(context), call_(std::move(call)) {}

  uint64_t unclaimed() const override { return call_ ? 1 : 0; }
  bool callsHost() const override { return true; }

  void run(Seat&) override {
    {
      const std::lock_guard lock(scheduler_.mutex());
      flushOutput(context_);
    }
    std::exchange(call_, nullptr)(context_.fault);
  }

 private:
  Scheduler& scheduler_;
  Context& context_;
  std::function<void(CUresult)> call_;
};

/// Turns one command into tasks.
struct Executor {
  Dispatcher& dispatcher;
  Stream& stream;
  bool inGraph = false;
  Seat* seat = nullptr;  ///< If set, each task runs at once instead of entering the stream.

  void add(const TaskPtr& task) const {
    seat != nullptr ? dispatcher.scheduler.runNested(task, *seat)
                    : enqueue(dispatcher.scheduler, stream, task);
  }

  void perform(Command command, const Node* node = nullptr) const {
    const auto visit = [this](Command&& work) { std::visit(*this, std::move(work)); };
    observer().enqueue({stream, node, [this](const TaskPtr& task) { add(task); }, visit},
                       std::move(command));
  }

  void operator()(Nothing) const {}

  void operator()(Launch launch) const {
    require(!launch.function->module->unloaded && launch.function->module->context->active,
            CUDA_ERROR_INVALID_HANDLE);
    add(Grid::create(dispatcher, std::move(launch)));
  }

  void operator()(const CUDA_MEMCPY3D& copy) const { transfer(dispatcher.copies.plan(copy)); }
  void operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const {
    transfer(dispatcher.copies.plan(fill));
  }

  void operator()(const CUDA_HOST_NODE_PARAMS& function) const { (*this)(callbackFor(function)); }

  void operator()(Callback callback) const {
    add(std::make_shared<HostCall>(dispatcher.scheduler, *stream.context,
                                   std::move(callback.call)));
  }

  void operator()(const RecordEvent& record) const {
    const auto moment = record.event->moment =
        record.event->shared ? record.event->shared->record() : std::make_shared<Moment>();
    record.event->point = {};
    moment->simulate = record.simulate;
    add(moment);
  }

  void operator()(const WaitForEvent& wait) const {
    const auto task = std::make_shared<Task>();
    Scheduler::order(latestMoment(dispatcher.scheduler, *wait.event), task);
    add(task);
  }

  /// CUDA does not promise that a graph's branches overlap, and each node has all the cores.
  void operator()(const RunGraph& run) const {
    for (const auto& node : run.graph->inOrder()) {
      if (!node->enabled) continue;
      Executor{dispatcher, stream, true, seat}.perform(node->command, node.get());
    }
  }

  void operator()(const Branch& branch) const {
    add(createBranchTask(dispatcher, *stream.context, branch));
  }

  void operator()(const WordSteps& words) const {
    add(createWordTask(dispatcher.memory, *stream.context, words));
  }

  void operator()(const Allocate& allocate) const {
    at(allocate.memory->allocation()).isLive = true;
    inOrder([memory = allocate.memory] {
      if (Allocation* allocation = memory->allocation()) allocation->inUse = true;
    });
  }

  void operator()(const Free& free) const {
    Allocation* allocation = dispatcher.memory.find(free.address);
    require(allocation != nullptr && std::exchange(allocation->isLive, false));
    inOrder([&memory = dispatcher.memory, address = free.address, id = allocation->id] {
      if (Allocation* now = memory.find(address); now != nullptr && now->id == id)
        release(memory, *now);
    });
  }

  void operator()(abi::LibraryCall call) const {
    add(createLibraryTask(dispatcher.memory, dispatcher.scheduler, *stream.context,
                          std::move(call)));
  }

  void inOrder(std::function<void()> action) const {
    add(std::make_shared<Action>(std::move(action)));
  }

  void transfer(const CopyPlan& plan) const {
    require(inGraph || !plan.touchesIdleGraphMemory);
    Context& context = *stream.context;
    const uint64_t bytes = plan.transfer.extent.bytes();
    if (bytes <= kInlineBytes && (seat != nullptr || isIdle(stream))) {
      if (context.fault == CUDA_SUCCESS) plan.transfer.perform({0, bytes});
      return;
    }
    const auto task = std::make_shared<TransferTask>(
        plan.transfer, dispatcher.scheduler.seatCount(), context.fault);
    // The program may reuse pageable memory as soon as the call returns.
    const bool fromPageable = !inGraph && plan.fromPageable;
    const bool waits = (!inGraph && plan.toPageable) || (fromPageable && bytes > kStagedBytes);
    if (fromPageable && !waits) task->stageSource();
    add(task);
    if (waits) dispatcher.scheduler.wait(task);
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

std::optional<CopyPlan> planOf(const CopyPlanner& copies, const Command& command) {
  if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&command)) return copies.plan(*copy);
  if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&command)) return copies.plan(*fill);
  return std::nullopt;
}

void validate(Dispatcher& dispatcher, const Command& command) {
  observer().requested(command);
  std::visit(Match{[&](const Launch& launch) { launch.validate(dispatcher.processorCount()); },
                   [&](const CUDA_MEMCPY3D& copy) { dispatcher.copies.plan(copy); },
                   [&](const CUDA_MEMSET_NODE_PARAMS& fill) { dispatcher.copies.plan(fill); },
                   [&](const CUDA_HOST_NODE_PARAMS& call) { require(call.fn != nullptr); },
                   [&](const Free& free) {
                     dispatcher.refusals.freeable(free.address, {Allocation::Kind::Device});
                   },
                   [&](const WordSteps& words) { validate(dispatcher.memory, words); },
                   [](const auto&) {}},
             command);
}

void issue(Dispatcher& dispatcher, Stream& stream, Command command) {
  validate(dispatcher, command);
  if (stream.point.capture) return captureCommand(dispatcher, stream, std::move(command));
  execute(dispatcher, stream, std::move(command));
}

void execute(Dispatcher& dispatcher, Stream& stream, Command command) {
  refuseImplicitCapture(stream);
  Executor{dispatcher, stream}.perform(std::move(command));
}

void executeNow(Dispatcher& dispatcher, Stream& stream, Command command, Seat& seat) {
  Executor{dispatcher, stream, true, &seat}.perform(std::move(command));
}

std::span<std::shared_ptr<Graph>> childrenOf(Command& command) {
  if (auto* child = std::get_if<RunGraph>(&command)) return {&child->graph, 1};
  if (auto* branch = std::get_if<Branch>(&command)) return branch->bodies;
  return {};
}

Callback callbackFor(const CUDA_HOST_NODE_PARAMS& function) {
  return {[function](CUresult fault) {
    if (fault == CUDA_SUCCESS) function.fn(function.userData);
  }};
}

}  // namespace lockstep::device
