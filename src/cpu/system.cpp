#include "cpu/system.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "cpu/kernel/trap.h"
#include "cpu/observer.h"
#include "support/environment.h"
#include "support/language.h"

namespace lockstep::cpu {
namespace {

constexpr int kMaxThreads = 4096;
constexpr int kMaxDevices = 64;

/// A stream holds at most twice this many tasks; a GPU's queue blocks at about the same depth.
constexpr uint64_t kTasksPerCheckpoint = 1024;

/// As on a GPU, the list ends at the first entry that names no device.
std::vector<int> visibleDevices(int count) {
  std::vector<int> visible;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) {
    for (int index = 0; index < count; ++index) visible.push_back(index);
    return visible;
  }
  for (std::string_view rest = list; !rest.empty();) {
    std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    entry.remove_prefix(std::min(entry.size(), entry.find_first_not_of(' ')));
    int index = -1;
    std::from_chars(entry.data(), entry.data() + entry.size(), index);
    if (index < 0 || index >= count) break;
    if (std::ranges::count(visible, index) != 0) return {};
    visible.push_back(index);
  }
  return visible;
}

/// Calls `visit` with the last task of each stream that `stream` must follow, itself included.
template <class Visit>
void forEachPredecessor(const Stream& stream, Visit visit) {
  const Context& context = *stream.context;
  visit(stream.last);
  if (&stream == context.legacyStream.get()) {
    for (const auto& other : context.streams) {
      if (other->ordersWithLegacy()) visit(other->last);
    }
  } else if (stream.ordersWithLegacy() && context.legacyStream) {
    visit(context.legacyStream->last);
  }
}

uint32_t seatsFor(System& system) {
  startObserver(system);
  const uint32_t wanted =
      environmentNumber("LOCKSTEP_THREADS", 1, kMaxThreads).value_or(usableCpus());
  return observer() != nullptr ? observer()->seats(wanted) : wanted;
}

bool hasPendingWork(const Context& context) {
  return isPending(context.legacyStream->last) ||
         std::ranges::any_of(context.streams,
                             [](const auto& stream) { return isPending(stream->last); });
}

}  // namespace

void flushOutput(Context& context) {
  if (context.expectsOutput) context.expectsOutput = hasPendingWork(context);
  if (context.printed.empty()) return;
  std::fwrite(context.printed.data(), 1, context.printed.size(), stdout);
  std::fflush(stdout);
  context.printed.clear();
}

System::System()
    : launchesBlock(environmentText("CUDA_LAUNCH_BLOCKING") == "1"), scheduler(seatsFor(*this)) {
  const int count = environmentNumber("LOCKSTEP_DEVICES", 1, kMaxDevices).value_or(1);
  for (const int index : visibleDevices(count)) {
    Device& device = devices.emplace_back();
    device.ordinal = devices.size() - 1;
    device.physicalIndex = index;
    // A program that fills the device must leave the host room to run.
    device.memory.limit = physicalBytes / 4 * 3 / count / kHugePageBytes * kHugePageBytes;
    device.primary = &createContext(device);
    device.pool = device.defaultPool = std::make_shared<MemoryPool>();
    device.pool->device = &device;
    pools.add(device.pool);
  }
  installTrapHandlers(memory.space().deviceRange());
}

Context& System::createContext(Device& device) {
  const auto context = std::make_shared<Context>();
  context->device = &device;
  contexts.add(context);
  return *context;
}

void System::activate(Context& context) {
  if (std::exchange(context.active, true)) return;
  context.legacyStream = std::make_shared<Stream>(Stream{.context = &context, .id = ++lastId});
  context.id = lastId;
}

void System::drainAll() {
  const auto isBusy = [](const Context& context) {
    return context.active && hasPendingWork(context);
  };
  while (Context* busy = contexts.findIf(isBusy)) drain(*busy);
}

void System::deactivate(Context& context) {
  while (context.active && hasPendingWork(context)) drain(context);
  if (!context.active) return;
  flushOutput(context);
  if (observer() != nullptr) observer()->resetting(context);
  const auto isOwned = [&](const auto& object) { return object.context == &context; };
  for (const auto& capture : std::vector(captures)) {
    if (capture->origin->context == &context) endCapture(*this, *capture);
  }
  streams.removeIf(isOwned);
  events.removeIf(isOwned);
  functions.removeIf([&](const Function& function) { return isOwned(*function.module); });
  modules.removeIf(isOwned);
  arrays.removeIf(isOwned);
  mipmaps.removeIf(isOwned);
  textures.removeAllOf(context);
  memory.freeAllOf(context);
  static_cast<ContextState&>(context) = {};
  context.fault = CUDA_SUCCESS;
  context.active = false;
  context.id = 0;
}

uint64_t System::allocateInternal(Context& context, uint64_t bytes, bool zeroed) {
  const Allocation request = {.range = {0, bytes},
                              .context = &context,
                              .budget = &context.device->memory,
                              .internal = true};
  return memory.allocate(request, zeroed).range.begin;
}

Allocation& System::freeable(uint64_t address, std::initializer_list<Allocation::Kind> kinds) {
  Allocation* allocation = memory.find(address);
  if (allocation == nullptr || allocation->range.begin != address || allocation->internal ||
      std::ranges::count(kinds, allocation->kind) == 0) {
    refusals.refuseFree(address);
  }
  return *allocation;
}

std::shared_ptr<Stream> System::createStream(Context& context, unsigned flags) {
  return context.streams.emplace_back(
      std::make_shared<Stream>(Stream{.context = &context, .flags = flags, .id = ++lastId}));
}

void System::enqueue(Stream& stream, const TaskPtr& task) {
  forEachPredecessor(stream, [&](const TaskPtr& earlier) { Scheduler::order(earlier, task); });
  stream.last = task;
  scheduler.submit(task, &stream);
  if (++stream.taskCount % kTasksPerCheckpoint == 0)
    scheduler.wait(std::exchange(stream.checkpoint, task));
}

bool System::isIdle(const Stream& stream) const {
  bool idle = true;
  forEachPredecessor(stream, [&](const TaskPtr& earlier) { idle &= !isPending(earlier); });
  return idle;
}

void System::drain(Stream& stream) {
  if (&stream == stream.context->legacyStream.get() && !stream.context->streams.empty()) {
    enqueue(stream, std::make_shared<Task>());
  }
  scheduler.wait(stream.last);
  if (observer() != nullptr) observer()->waited(stream);
}

void System::drain(Context& context) {
  std::vector<TaskPtr> pending;
  for (const auto& stream : context.streams) {
    if (isPending(stream->last)) pending.push_back(stream->last);
  }
  scheduler.wait(context.legacyStream->last);
  for (TaskPtr& task : pending) scheduler.wait(std::move(task));
  if (observer() != nullptr) observer()->waited(context);
}

void System::observe(Context& context) {
  flushOutput(context);
  context.stickyError = context.fault;
  require(context.stickyError == CUDA_SUCCESS, context.stickyError);
}

void System::shutDown() {
  if (observer() != nullptr) observer()->exiting();
  scheduler.stop();
  if (!scheduler.mutex().tryLockBriefly()) return;
  const std::lock_guard lock(scheduler.mutex(), std::adopt_lock);
  if (std::ranges::any_of(devices,
                          [](const Device& device) { return device.primary->expectsOutput; })) {
    report(
        tr("the program ended without waiting for a kernel that calls printf, so any output is "
           "lost, as on a GPU: call cudaDeviceSynchronize() before it ends"));
  }
}

}  // namespace lockstep::cpu
