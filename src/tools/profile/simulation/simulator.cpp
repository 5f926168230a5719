#include "tools/profile/simulation/simulator.h"

#include <llvm/Support/SaveAndRestore.h>
#include "abi/services.h"
#include "support/language.h"
#include "tools/profile/kernels/bulk_requests.h"
#include "tools/profile/kernels/hooks.h"

namespace lockstep::profile {
namespace {

using abi::BlockContext;
using device::Command;

constexpr Time kQuestion = std::chrono::nanoseconds(300);

/// What a thread's call has under way. It is trivial, because exit handlers make calls too.
struct Caller {
  device::TaskPtr* lastTask = nullptr;
  const std::shared_ptr<GraphRun>* graph = nullptr;
  const std::shared_ptr<Prediction>* launch = nullptr;
  const std::shared_ptr<Predictor::Outcome>* outcome = nullptr;
  bool isAside = false;
};

thread_local Caller caller;

double microsecondsOf(Time time) { return time.count() / 1e3; }

void onRun(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t run) {
  if (BlockTrace* trace = LaunchWatch::traceOf(*block); trace != nullptr && lanes != 0)
    trace->endRun(thread, run);
}

void onAccess(const BlockContext* block, uint32_t thread, uint32_t lanes, uint32_t site,
              uint32_t kind, const abi::LaneShape* shape, const uint64_t* leaders) {
  if (BlockTrace* trace = LaunchWatch::traceOf(*block); trace != nullptr && lanes != 0)
    trace->access(thread, site, {std::bit_cast<RequestKind>(kind), lanes, shape, leaders});
}

uint64_t readCycles(const BlockContext* block) {
  device::gridOf(*block).hasReadClock.store(true, std::memory_order_relaxed);
  return LaunchWatch::of(*block).cycles(*block);
}

uint64_t readNanoseconds(const BlockContext* block) {
  return readCycles(block) * (1e9 / device::gpu().hertz);
}

}  // namespace

extern "C" Predictor* lockstepPredictor() { return Simulator::instance; }

Simulator::Simulator(device::Hardware& hardware, const gpus::Model& gpu, bool reports)
    : Observer({.reportsWhenInterrupted = reports, .runsWholeWarps = true}),
      hardware_(hardware),
      gpu_{gpu} {
  instance = this;
  if (device::simulatedGpu() == nullptr) return;
  report(gpu.measured != nullptr
             ? tr("times are predicted for the {0}, not measured", gpu.title)
             : tr("times are predicted for the {0} from its data sheet, and are uncalibrated",
                  gpu.title));
}

std::shared_ptr<lower::Hooks> Simulator::hooksFor(const device::Function& kernel, uint32_t) {
  return hooksFollowing(Plan(kernel.module->source, kernel.layout));
}

void* Simulator::findSymbol(std::string_view name) const {
  if (name.ends_with(kRunService) || name.ends_with(kBranchService))
    return reinterpret_cast<void*>(onRun);
  if (name.ends_with(kAccessService)) return reinterpret_cast<void*>(onAccess);
  if (name.ends_with(kBulkService)) return reinterpret_cast<void*>(onBulkCopy<onAccess>);
  if (name == "holdClock")
    return reinterpret_cast<void*>(
        +[](bool holds) { holds ? instance->clock_.stop() : instance->clock_.start(); });
  if (device::simulatedGpu() == nullptr || !name.starts_with(abi::kServicePrefix)) return nullptr;
  if (name.ends_with("_cycles")) return reinterpret_cast<void*>(readCycles);
  return name.ends_with("_nanoseconds") ? reinterpret_cast<void*>(readNanoseconds) : nullptr;
}

void Simulator::callBegins(Purpose) {
  clock_.stop();
  if (device::simulatedGpu() == nullptr) return;
  // This module, the device and its C++ library keep the real time.
  redirectClocks([](clockid_t clock, Time real) { return instance->clock_.view(clock, real); },
                 {device::toolModule(), reinterpret_cast<void*>(device::startThread),
                  reinterpret_cast<void*>(device::Clock::now)});
}

void Simulator::callEnds() {
  if (const std::unique_ptr<device::TaskPtr> last{std::exchange(caller.lastTask, nullptr)}) {
    const std::lock_guard lock(hardware_.scheduler.mutex());
    if (waitingForProgram_ == 0) hardware_.scheduler.wait(*last);
  }
  clock_.start();
}

const KernelModel& Simulator::modelOf(const std::shared_ptr<device::Function>& kernel) {
  return kernels_.try_emplace(kernel.get(), kernel, gpu_).first->second;
}

bool Simulator::mayWaitForProgram(const Command& command) {
  if (const auto* launch = std::get_if<device::Launch>(&command)) {
    const Assembly& assembly = modelOf(launch->function).assembly;
    return assembly.seesOtherBlocks || assembly.talksToHost;
  }
  if (const auto* wait = std::get_if<device::WaitForEvent>(&command))
    return wait->event->shared != nullptr;
  if (const auto* call = std::get_if<abi::LibraryCall>(&command)) return call->waitsForOthers;
  return std::holds_alternative<device::Callback>(command) ||
         std::holds_alternative<device::WordSteps>(command) ||
         std::holds_alternative<device::Branch>(command);
}

Jobs::Priced Simulator::price(Command& command, int device) {
  if (const auto plan = planOf(hardware_.copies, command)) return jobs_.transfer(*plan, device);
  if (auto* call = std::get_if<abi::LibraryCall>(&command)) return jobs_.libraryCall(*call, device);
  if (std::holds_alternative<device::Callback>(command) ||
      std::holds_alternative<CUDA_HOST_NODE_PARAMS>(command)) {
    return jobs_.hostFunction(command);
  }
  if (std::holds_alternative<device::RecordEvent>(command))
    return {timing_.eventCall, [this] { return Job{.seconds = timing_.leastEvent}; }};
  return {std::chrono::duration<double>(kQuestion).count()};
}

Turn Simulator::turnOf(const device::Stream& stream, const device::Node* node,
                       double secondsOfCall) {
  if (node == nullptr && stream.id != 0) clock_.spend(inSeconds(secondsOfCall));
  Turn turn(stream, clock_.now() + oneWay_);
  if (node == nullptr) return turn;
  turn.graph = *caller.graph;
  turn.node = node;
  turn.dependencies.assign(node->dependencies.begin(), node->dependencies.end());
  return turn;
}

std::function<Time()> Simulator::placing(Turn turn, JobSource source) {
  auto outcome = caller.outcome != nullptr ? *caller.outcome : nullptr;
  return [this, turn = std::move(turn), source = std::move(source), outcome = std::move(outcome)] {
    const Job job = source ? source() : Job{};
    const Time ready = streams_.readyFor(turn), length = inSeconds(job.seconds);
    Span span = {ready, ready + length};
    if (job.needs != Job::Needs::Nothing) {
      Engine& engine = engines_[{turn.context->device->ordinal, job.needs}];
      span = engine.book(ready, length, job.share);
      if (waitingForProgram_ == 0 && !turn.graph) engine.forgetBefore(turn.arrival);
    }
    streams_.end(turn, span.end);
    if (job.holdsHost && !turn.graph) clock_.waitUntil(span.end);
    if (outcome) {
      if (outcome->end < 0) outcome->start = microsecondsOf(span.start);
      *outcome = {std::min(outcome->start, microsecondsOf(span.start)),
                  std::max(outcome->end, microsecondsOf(span.end))};
    }
    return span.end;
  };
}

void Simulator::enqueueGraph(const Step& step, Command&& command) {
  const Turn turn = turnOf(step.stream, step.node, timing_.graphCall);
  const auto run = std::make_shared<GraphRun>();
  const bool isBranch = std::holds_alternative<device::Branch>(command);
  step.add(std::make_shared<device::Action>([=, this] {
    run->start = run->end = streams_.readyFor(turn) + inSeconds(timing_.leastNode);
    if (isBranch) streams_.branch = run->start;
  }));
  const llvm::SaveAndRestore within(caller.graph, &run);
  step.perform(std::move(command));
  step.add(std::make_shared<device::Action>(
      [=, this] { streams_.end(turn, isBranch ? streams_.branch : run->end); }));
}

void Simulator::enqueue(const Step& step, Command&& command) {
  if (caller.isAside && caller.outcome == nullptr) return step.perform(std::move(command));
  const auto prediction = std::make_shared<Prediction>();
  const llvm::SaveAndRestore launching(caller.launch, &prediction);
  Jobs::Priced priced = price(command, step.stream.context->device->ordinal);
  if (std::holds_alternative<device::Launch>(command)) {
    prediction->limits[Limit::Launch] =
        1e6 * (step.node != nullptr ? timing_.leastNode : timing_.leastKernel);
    priced = {timing_.launchCall, [prediction] {
                return Job{Job::Needs::Processors, prediction->limits.total() / 1e6,
                           prediction->share};
              }};
  }
  // The count falls when the last task with a copy of this has ended, or has failed to begin.
  std::shared_ptr<void> waiting;
  if (mayWaitForProgram(command)) {
    ++waitingForProgram_;
    waiting = {nullptr, [this](void*) { --waitingForProgram_; }};
  }

  std::function<Time()> place = [] { return Time(); };
  if (!childrenOf(command).empty()) {
    enqueueGraph(step, std::move(command));
  } else if (auto* record = std::get_if<device::RecordEvent>(&command)) {
    record->simulate = placing(turnOf(step.stream, step.node, priced.secondsOfCall), priced.job);
    step.perform(std::move(command));
  } else if (auto* wait = std::get_if<device::WaitForEvent>(&command)) {
    place = [this, turn = turnOf(step.stream, step.node, priced.secondsOfCall),
             moment = wait->event->moment] {
      const Time recorded = moment ? moment->simulatedTime.value_or(Time()) : Time();
      const Time end = std::max(streams_.readyFor(turn), recorded);
      return streams_.end(turn, end), end;
    };
    step.perform(std::move(command));
  } else {
    place = placing(turnOf(step.stream, step.node, priced.secondsOfCall), priced.job);
    step.perform(std::move(command));
  }
  const auto last = std::make_shared<device::Action>([place, waiting] { place(); });
  waiting = nullptr;
  step.add(last);
  if (step.node != nullptr || step.stream.id == 0) return;
  delete std::exchange(caller.lastTask, new device::TaskPtr(last));
}

void Simulator::prefetching(device::Stream& stream, Range range, int location) {
  const Jobs::Priced priced = jobs_.prefetch(range, location != CU_DEVICE_CPU);
  device::enqueue(hardware_.scheduler, stream,
                  std::make_shared<device::Action>(
                      placing(turnOf(stream, nullptr, priced.secondsOfCall), priced.job)));
}

Time Simulator::endOf(Work work) {
  if (const auto* stream = std::get_if<const device::Stream*>(&work))
    return streams_.readyFor({**stream, Time()});
  if (const auto* context = std::get_if<const device::Context*>(&work))
    return streams_.endOf(**context);
  const auto& moment = std::get<const device::Event*>(work)->moment;
  return moment ? moment->simulatedTime.value_or(Time()) : Time();
}

void Simulator::waited(Work work) {
  if (caller.isAside && caller.outcome == nullptr) return;
  clock_.spend(kQuestion);
  clock_.waitUntil(endOf(work) + oneWay_);
  streams_.forgetBefore(clock_.now() - oneWay_);
}

bool Simulator::hasEnded(Work work) {
  if (device::simulatedGpu() == nullptr || clock_.now() >= endOf(work) + oneWay_) return true;
  clock_.spend(kQuestion);
  return false;
}

void Simulator::changed(const device::Allocation& allocation, Change change) {
  if (change != Change::Made && change != Change::Freed) return;
  const bool isFreed = change == Change::Freed;
  clock_.spend(inSeconds(jobs_.secondsFor(allocation, isFreed)));
  if (allocation.kind != device::Allocation::Kind::Managed) return;
  isFreed ? memories_.managed.remove(allocation.range) : memories_.managed.add(allocation.range);
}

std::unique_ptr<LaunchWatch> Simulator::watchFor(LaunchWatch::Setting setting) {
  return std::make_unique<LaunchWatch>(std::move(setting));
}

std::unique_ptr<device::Watch> Simulator::watchLaunch(const device::Grid& grid) {
  auto result = grid.parent == nullptr ? *caller.launch : std::make_shared<Prediction>();
  if (grid.parent != nullptr) result->limits[Limit::Launch] = 1e6 * timing_.leastKernel;
  const std::chrono::duration<double> start =
      std::max(clock_.now(), streams_.endOf(grid.context()));
  return watchFor({grid, modelOf(grid.launch().function), gpu_, timing_, memories_, start.count(),
                   std::move(result)});
}

void Simulator::blockBegins(const BlockContext& block, const abi::Kernel&) {
  LaunchWatch::of(block).begin(block);
}

void Simulator::blockEnds(const BlockContext& block) { LaunchWatch::of(block).end(block); }

void Simulator::aside(const std::function<void()>& work) {
  clock_.stop();
  {
    const llvm::SaveAndRestore quiet(caller.isAside, true);
    work();
  }
  clock_.start();
}

std::shared_ptr<const Predictor::Outcome> Simulator::follow(const std::function<void()>& call) {
  const auto outcome = std::make_shared<Outcome>();
  const Time before = clock_.now();
  const llvm::SaveAndRestore following(caller.outcome, &outcome);
  call();
  const std::lock_guard lock(hardware_.scheduler.mutex());
  if (outcome.use_count() == 1 && outcome->end < 0)
    *outcome = {microsecondsOf(before), microsecondsOf(clock_.now())};
  return outcome;
}

}  // namespace lockstep::profile
