#include "cpu/api/api.h"

#include <sched.h>

namespace lockstep::cpu {
namespace {

Context& usable(Context& context) {
  require(context.stickyError == CUDA_SUCCESS, context.stickyError);
  require(!Scheduler::isInHostFunction(), CUDA_ERROR_NOT_PERMITTED);
  return context;
}

}  // namespace

Device& Api::deviceAt(CUdevice ordinal) const {
  require(ordinal >= 0 && ordinal < std::ssize(system_.devices), CUDA_ERROR_INVALID_DEVICE);
  return system_.devices[ordinal];
}

Context& Api::contextAt(CUcontext handle) const {
  Context& context = system_.contexts[handle];
  require(context.active, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return context;
}

Context& Api::bound() const {
  require(thread_.context != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  require(thread_.context->active, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *thread_.context;
}

Context& Api::current() const { return usable(bound()); }

std::shared_ptr<Stream> Api::streamAt(CUstream handle) const {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return current().legacyStream;
  if (handle == CU_STREAM_PER_THREAD) {
    std::shared_ptr<Stream>& stream = current().threadStreams[std::this_thread::get_id()];
    if (!stream) stream = system_.createStream(current(), CU_STREAM_DEFAULT);
    return stream;
  }
  const std::shared_ptr<Stream>& stream = system_.streams.share(handle);
  usable(*stream->context);
  return stream;
}

void Api::refuseDuringCapture() const {
  if (thread_.captureMode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const auto& capture : system_.captures) {
    const bool forbids = capture->thread == std::this_thread::get_id()
                             ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                             : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                   thread_.captureMode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (forbids) capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }
}

void Api::finish(Stream& stream) {
  if (stream.point.capture) stream.point.capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  refuseImplicitCapture(stream);
  system_.drain(stream);
  system_.observe(*stream.context);
}

void Api::finish(Context& context) {
  system_.drain(usable(context));
  system_.observe(context);
}

void Api::answerQuery(Context& context, bool done) {
  if (done || context.fault != CUDA_SUCCESS) return system_.observe(context);
  {
    // The program is probably polling, and a worker needs the core more.
    const Unlocked unlocked(system_.scheduler.mutex());
    sched_yield();
  }
  fail(CUDA_ERROR_NOT_READY);
}

}  // namespace lockstep::cpu
