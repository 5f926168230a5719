#include "device/api/api.h"
#include "support/language.h"

#include <sched.h>

namespace lockstep::device {
namespace {

Context& usable(Context& context) {
  require(context.stickyError == CUDA_SUCCESS, context.stickyError);
  require(!Scheduler::isInHostFunction(), CUDA_ERROR_NOT_PERMITTED);
  return context;
}

}  // namespace

Device& Api::deviceAt(CUdevice ordinal) const {
  static bool hasHinted = false;
  if (ordinal == 1 && system_.devices.size() == 1 && !std::exchange(hasHinted, true)) {
    report(tr(
        "the program asked for a second device, but there is one; LOCKSTEP_DEVICES=2 gives two"));
  }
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

void Api::refuseOutsideCapture(const Stream& stream) const {
  refuseAnyCapture(stream);
  refuseDuringCapture();
}

std::shared_ptr<Stream> Api::uncapturedStreamAt(CUstream handle) const {
  auto stream = streamAt(handle);
  refuseAnyCapture(*stream);
  return stream;
}

void Api::finish(Stream& stream) {
  refuseAnyCapture(stream);
  drain(system_.scheduler, stream);
  observe(*stream.context);
}

void Api::finish(Context& context) {
  drain(system_.scheduler, usable(context));
  observe(context);
}

void Api::answerQuery(Context& context, bool done) {
  if (done || context.fault != CUDA_SUCCESS) return observe(context);
  {
    // The program is probably polling, and a worker needs the core more.
    const Unlocked unlocked(system_.scheduler.mutex());
    sched_yield();
  }
  fail(CUDA_ERROR_NOT_READY);
}

}  // namespace lockstep::device
