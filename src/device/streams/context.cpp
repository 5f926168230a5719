#include "device/streams/context.h"

#include <algorithm>
#include <cstdio>

#include "device/base/failure.h"
#include "device/base/observer.h"

namespace lockstep::device {
namespace {

/// A stream holds at most twice this many tasks; a GPU's queue blocks at about the same depth.
constexpr uint64_t kTasksPerCheckpoint = 1024;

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

}  // namespace

bool hasPendingWork(const Context& context) {
  return isPending(context.legacyStream->last) ||
         std::ranges::any_of(context.streams,
                             [](const auto& stream) { return isPending(stream->last); });
}

void flushOutput(Context& context) {
  if (context.expectsOutput) context.expectsOutput = hasPendingWork(context);
  if (context.printed.empty()) return;
  std::fwrite(context.printed.data(), 1, context.printed.size(), stdout);
  std::fflush(stdout);
  context.printed.clear();
}

void enqueue(Scheduler& scheduler, Stream& stream, const TaskPtr& task) {
  forEachPredecessor(stream, [&](const TaskPtr& earlier) { Scheduler::order(earlier, task); });
  stream.last = task;
  scheduler.submit(task, &stream);
  if (++stream.taskCount % kTasksPerCheckpoint == 0)
    scheduler.wait(std::exchange(stream.checkpoint, task));
}

bool isIdle(const Stream& stream) {
  bool idle = true;
  forEachPredecessor(stream, [&](const TaskPtr& earlier) { idle &= !isPending(earlier); });
  return idle;
}

void drain(Scheduler& scheduler, Stream& stream) {
  if (&stream == stream.context->legacyStream.get() && !stream.context->streams.empty()) {
    enqueue(scheduler, stream, std::make_shared<Task>());
  }
  scheduler.wait(stream.last);
  observer().waited(&stream);
}

void drain(Scheduler& scheduler, Context& context) {
  std::vector<TaskPtr> pending;
  for (const auto& stream : context.streams) {
    if (isPending(stream->last)) pending.push_back(stream->last);
  }
  scheduler.wait(context.legacyStream->last);
  for (TaskPtr& task : pending) scheduler.wait(std::move(task));
  observer().waited(&context);
}

void observe(Context& context) {
  flushOutput(context);
  context.stickyError = context.fault;
  require(context.stickyError == CUDA_SUCCESS, context.stickyError);
}

uint64_t allocateInternal(Memory& memory, Context& context, uint64_t bytes) {
  const Allocation request = {.range = {0, bytes},
                              .context = &context,
                              .budget = &context.device->memory,
                              .internal = true};
  return memory.allocate(request).range.begin;
}

}  // namespace lockstep::device
