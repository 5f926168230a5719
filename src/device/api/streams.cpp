// Streams, events and host functions.
#include <unistd.h>
#include <algorithm>

#include "device/api/api.h"
#include "device/base/observer.h"
#include "device/streams/shared_event.h"
#include "gpus/model.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

/// An event that was recorded in a capture stands for work that has not been launched.
Event& outsideCapture(Event& event) {
  const auto& capture = event.point.capture;
  if (capture && !capture->ended) capture->invalidate(CUDA_ERROR_CAPTURED_EVENT);
  require(!capture);
  return event;
}

Clock::duration timeBetween(const Moment& first, const Moment& second) {
  if (simulatedGpu() != nullptr && first.simulatedTime && second.simulatedTime)
    return *second.simulatedTime - *first.simulatedTime;
  static bool hasHinted = toolModule() != nullptr || isatty(STDERR_FILENO) == 0;
  if (!std::exchange(hasHinted, true)) {
    report(tr("these times are the CPU's. For a GPU's, use `lockstep run --simulate h100`"));
  }
  return second.time - first.time;
}

}  // namespace

void Api::cuStreamCreate(CUstream* stream, unsigned flags) {
  cuStreamCreateWithPriority(stream, flags, 0);
}

void Api::cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  require(stream != nullptr && flags <= CU_STREAM_NON_BLOCKING);
  const auto made = system_.createStream(current(), flags);
  made->priority = std::clamp(priority, gpus::kGreatestPriority, 0);
  *stream = system_.streams.add(made);
}

void Api::cuStreamDestroy(CUstream stream) {
  const auto doomed = system_.streams.remove(stream);
  doomed->destroyed = true;
  system_.retireHandle(doomed);
  if (const auto capture = doomed->point.capture; capture && capture->origin == doomed) {
    if (capture->ownsGraph) withdraw(system_, *capture->graph);
    endCapture(system_, *capture);
  }
  std::erase_if(doomed->context->streams,
                [](const auto& other) { return other->destroyed && !isPending(other->last); });
}

void Api::cuStreamGetFlags(CUstream stream, unsigned* flags) {
  at(flags) = uncapturedStreamAt(stream)->flags;
}

void Api::cuStreamGetPriority(CUstream stream, int* priority) {
  at(priority) = streamAt(stream)->priority;
}

void Api::cuStreamGetId(CUstream stream, unsigned long long* id) {
  at(id) = uncapturedStreamAt(stream)->id;
}

void Api::cuStreamGetCtx(CUstream stream, CUcontext* context) {
  at(context) = system_.contexts.handleOf(streamAt(stream)->context);
}

void Api::cuStreamGetDevice(CUstream stream, CUdevice* device) {
  at(device) = uncapturedStreamAt(stream)->context->device->ordinal;
}

void Api::cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                               const CUstreamAttrValue* value) {
  Stream& queue = *streamAt(stream);
  switch (attribute) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      queue.accessPolicy = at(value).accessPolicyWindow;
      break;
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: queue.syncPolicy = at(value).syncPolicy; break;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
      queue.priority = std::clamp(at(value).priority, gpus::kGreatestPriority, 0);
      break;
    default: fail(CUDA_ERROR_INVALID_VALUE);
  }
}

void Api::cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute,
                               CUstreamAttrValue* value) {
  const Stream& queue = *streamAt(stream);
  switch (attribute) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      at(value).accessPolicyWindow = queue.accessPolicy;
      break;
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY: at(value).syncPolicy = queue.syncPolicy; break;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: at(value).priority = queue.priority; break;
    default: fail(CUDA_ERROR_INVALID_VALUE);
  }
}

void Api::cuStreamCopyAttributes(CUstream to, CUstream from) {
  const auto source = streamAt(from), target = streamAt(to);
  require(source->context == target->context);
  target->accessPolicy = source->accessPolicy;
  target->syncPolicy = source->syncPolicy;
  target->priority = source->priority;
}

void Api::cuStreamQuery(CUstream stream) {
  const auto queue = streamAt(stream);
  refuseOutsideCapture(*queue);
  const bool isLegacy = queue == queue->context->legacyStream;
  const bool isDone = isLegacy ? isIdle(*queue) : !isPending(queue->last);
  answerQuery(*queue->context, isDone && observer().hasEnded(queue.get()));
  observer().waited(queue.get());
}

void Api::cuStreamSynchronize(CUstream stream) {
  const auto queue = streamAt(stream);
  refuseOutsideCapture(*queue);
  finish(*queue);
}

void Api::cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  const auto queue = streamAt(stream);
  const auto awaited = system_.events.share(event);
  require(flags <= CU_EVENT_WAIT_EXTERNAL);
  if (flags == CU_EVENT_WAIT_DEFAULT && awaited->point.capture)
    return joinCapture(queue, awaited->point);
  if (flags == CU_EVENT_WAIT_DEFAULT && queue->point.capture) {
    if (awaited->moment) queue->point.capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    return;
  }
  issue(system_, *queue, WaitForEvent{awaited});
}

void Api::cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* userData,
                              unsigned flags) {
  const auto queue = streamAt(stream);
  require(callback != nullptr && flags == 0);
  refuseAnyCapture(*queue);
  execute(system_, *queue, Callback{[=](CUresult fault) { callback(stream, fault, userData); }});
}

void Api::cuLaunchHostFunc(CUstream stream, CUhostFn function, void* userData) {
  issue(system_, *streamAt(stream), CUDA_HOST_NODE_PARAMS{function, userData});
}

void Api::cuEventCreate(CUevent* event, unsigned flags) {
  const bool isShared = (flags & CU_EVENT_INTERPROCESS) != 0;
  require(flags < 2 * CU_EVENT_INTERPROCESS &&
          (!isShared || (flags & CU_EVENT_DISABLE_TIMING) != 0));
  CUevent& result = at(event);
  const auto made = std::make_shared<Event>(Event{&current(), flags});
  if (isShared) made->shared = std::make_shared<SharedEvent>();
  result = system_.events.add(made);
}

void Api::cuEventDestroy(CUevent event) {
  const auto doomed = system_.events.remove(event);
  system_.retireHandle(doomed);
}

void Api::cuEventRecord(CUevent event, CUstream stream) {
  cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

void Api::cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  const auto queue = streamAt(stream);
  const auto recorded = system_.events.share(event);
  require(flags <= CU_EVENT_RECORD_EXTERNAL);
  require(recorded->context == queue->context, CUDA_ERROR_INVALID_HANDLE);
  if (flags == CU_EVENT_RECORD_DEFAULT && queue->point.capture) {
    require(!queue->point.capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    recorded->point = queue->point;
    return;
  }
  issue(system_, *queue, RecordEvent{recorded});
}

void Api::cuEventQuery(CUevent event) {
  const Event& asked = outsideCapture(system_.events[event]);
  refuseDuringCapture();
  const bool isDone = !isPending(latestMoment(system_.scheduler, asked));
  answerQuery(*asked.context, isDone && observer().hasEnded(&asked));
  observer().waited(&asked);
}

void Api::cuEventSynchronize(CUevent event) {
  require(!Scheduler::isInHostFunction(), CUDA_ERROR_NOT_PERMITTED);
  const auto held = system_.events.share(event);
  const Event awaited = outsideCapture(*held);
  refuseDuringCapture();
  system_.scheduler.wait(latestMoment(system_.scheduler, awaited));
  observer().waited(held.get());
  observe(*awaited.context);
}

void Api::cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  const Event &first = outsideCapture(system_.events[start]),
              &second = outsideCapture(system_.events[end]);
  require(first.context->stickyError == CUDA_SUCCESS, first.context->stickyError);
  require(first.moment && second.moment && first.context == second.context &&
              ((first.flags | second.flags) & CU_EVENT_DISABLE_TIMING) == 0,
          CUDA_ERROR_INVALID_HANDLE);
  for (const Event* event : {&second, &first}) {
    observer().readsTime(*event);
    require(event->moment->isDone() && observer().hasEnded(event), CUDA_ERROR_NOT_READY);
  }
  at(milliseconds) =
      std::chrono::duration<float, std::milli>(timeBetween(*first.moment, *second.moment)).count();
}

}  // namespace lockstep::device
