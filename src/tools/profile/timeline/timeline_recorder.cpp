#include "tools/profile/timeline/timeline_recorder.h"

#include <dlfcn.h>
#include <cstring>

#include "support/demangle.h"

namespace lockstep::profile {
namespace {

constexpr int kMaxFrames = 32;
constexpr size_t kMaxOutstanding = 4096;
constexpr size_t kMaxRememberedCopies = 65536;
/// Smaller copies are mostly flags and results, which a program must fetch to learn them.
constexpr uint64_t kLeastComparedBytes = 1024;
constexpr uint64_t kComparedPiece = 256 * 1024;

}  // namespace

TimelineRecorder::TimelineRecorder(const driver::Driver& real) : real(real) {
  char name[256] = "a GPU";
  if (real.kind != driver::Kind::Gpu) {
    void* profiler = dlopen("liblockstep-profile.so", RTLD_LAZY | RTLD_NOLOAD);
    if (void* find = profiler != nullptr ? dlsym(profiler, "lockstepPredictor") : nullptr)
      predictor_ = reinterpret_cast<decltype(&lockstepPredictor)>(find)();
    return;
  }
  real.cuDeviceGetName(name, sizeof name, 0);
  timeline_.measuredOn = name;
}

double TimelineRecorder::now() const {
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  return std::chrono::duration<double, std::micro>(elapsed).count();
}

CUevent TimelineRecorder::mark(CUstream stream) const {
  CUevent event = nullptr;
  if (real.cuEventCreate(&event, 0) == CUDA_SUCCESS) real.cuEventRecord(event, stream);
  return event;
}

TimelineRecorder::Origin TimelineRecorder::originOfContext(CUstream stream) {
  CUcontext context = nullptr;
  real.cuCtxGetCurrent(&context);
  const std::lock_guard lock(mutex_);
  Origin& origin = origins_[context];
  if (origin.event == nullptr) {
    origin.event = mark(stream);
    real.cuEventSynchronize(origin.event);
    origin.time = now();
  }
  return origin;
}

bool TimelineRecorder::changesNothing(const Operation& operation) {
  if (operation.host == nullptr || operation.bytes < kLeastComparedBytes) return false;
  {
    const std::lock_guard lock(mutex_);
    if (!copied_.contains({operation.host, operation.device, operation.bytes})) return false;
  }
  // Reading back waits for the same work as the blocking copy itself would.
  std::vector<char> piece(std::min(operation.bytes, kComparedPiece));
  for (uint64_t at = 0; at < operation.bytes; at += piece.size()) {
    const size_t bytes = std::min<uint64_t>(piece.size(), operation.bytes - at);
    if (real.cuMemcpyDtoH(piece.data(), operation.device + at, bytes) != CUDA_SUCCESS ||
        std::memcmp(piece.data(), static_cast<const char*>(operation.host) + at, bytes) != 0) {
      return false;
    }
  }
  return true;
}

uint32_t TimelineRecorder::callFor(const Operation& operation, lines::CallStack stack) {
  uint32_t stream = 0;
  if (operation.stream != nullptr && operation.stream != CU_STREAM_LEGACY) {
    unsigned long long id = 0;
    real.cuStreamGetId(operation.stream, &id);
    stream = streams_.try_emplace(id, streams_.size() + 1).first->second;
  }
  const auto [found, isNew] = calls_.try_emplace(
      {stack, operation.action, operation.name, stream, operation.pageable}, calls_.size());
  if (isNew) {
    timeline_.calls.push_back({operation.action, kernelName(operation.name), stream,
                               operation.blocking, operation.pageable});
    stacks_.push_back(std::move(stack));
  }
  return found->second;
}

CUresult TimelineRecorder::record(const Operation& operation,
                                  const std::function<CUresult()>& call) {
  if (predictor_ == nullptr) return makeAndNote(operation, call);
  CUresult result = CUDA_SUCCESS;
  predictor_->aside([&] { result = makeAndNote(operation, call); });
  return result;
}

CUresult TimelineRecorder::makeAndNote(const Operation& operation,
                                       const std::function<CUresult()>& call) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (real.cuStreamIsCapturing(operation.stream, &capture) != CUDA_SUCCESS ||
      capture != CU_STREAM_CAPTURE_STATUS_NONE) {
    return call();
  }
  lines::CallStack stack = lines::currentCallStack(kMaxFrames);
  const bool unchanged = changesNothing(operation);
  const bool measures = real.kind == driver::Kind::Gpu;
  const bool onHost = operation.action == Action::Wait && operation.blocking;

  Measurement measurement;
  if (measures && !onHost) {
    measurement.origin = originOfContext(operation.stream);
    measurement.begin = mark(operation.stream);
  }
  const double start = now();
  CUresult result = CUDA_SUCCESS;
  const auto make = [&] { result = call(); };
  auto outcome = predictor_ != nullptr ? predictor_->follow(make) : (make(), nullptr);
  const double end = now();
  if (result != CUDA_SUCCESS) {
    if (measurement.begin != nullptr) real.cuEventDestroy(measurement.begin);
    return result;
  }
  if (measurement.begin != nullptr) measurement.end = mark(operation.stream);

  const std::lock_guard lock(mutex_);
  measurement.call = callFor(operation, std::move(stack));
  measurement.event = timeline_.events.size();
  Call& totals = timeline_.calls[measurement.call];
  totals.count += 1;
  totals.bytes += operation.bytes;
  totals.unchangedCount += unchanged;
  totals.unchangedBytes += unchanged ? operation.bytes : 0;
  if (measurement.event < Timeline::kMaxEvents) {
    timeline_.events.push_back({measurement.call, operation.bytes});
  }
  if (operation.host != nullptr && copied_.size() < kMaxRememberedCopies) {
    copied_.insert({operation.host, operation.device, operation.bytes});
  }
  if (measures && onHost) note(measurement.call, measurement.event, start, end - start);
  if (measurement.end != nullptr) outstanding_.push_back(measurement);
  if (outcome)
    pending_.push_back(
        {std::move(outcome), operation.traffic, measurement.call, measurement.event});
  collect(kMaxOutstanding);
  takePending(false);
  return result;
}

void TimelineRecorder::takePending(bool isAll) {
  for (; !pending_.empty(); pending_.pop_front()) {
    const auto& [outcome, traffic, call, event] = pending_.front();
    if (!isAll && outcome.use_count() > 1) return;
    std::atomic_thread_fence(std::memory_order_acquire);
    note(call, event, outcome->start, std::max(outcome->end - outcome->start, 0.0));
    if (!traffic) continue;
    const uint64_t bytes = traffic->read + traffic->written;
    timeline_.calls[call].bytes += bytes;
    timeline_.calls[call].writtenBytes += traffic->written;
    if (event < timeline_.events.size()) timeline_.events[event].bytes = bytes;
  }
}

void TimelineRecorder::note(uint32_t call, size_t event, double start, double duration) {
  Call& totals = timeline_.calls[call];
  (predictor_ != nullptr ? totals.predictedMicroseconds : totals.microseconds) += duration;
  if (event >= timeline_.events.size()) return;
  timeline_.events[event].start = start;
  timeline_.events[event].duration = duration;
}

void TimelineRecorder::collect(size_t keep) {
  for (; outstanding_.size() > keep; outstanding_.pop_front()) {
    const auto& [origin, begin, end, call, event] = outstanding_.front();
    float start = 0, duration = 0;
    if (real.cuEventSynchronize(end) == CUDA_SUCCESS &&
        real.cuEventElapsedTime(&start, origin.event, begin) == CUDA_SUCCESS &&
        real.cuEventElapsedTime(&duration, begin, end) == CUDA_SUCCESS) {
      note(call, event, origin.time + start * 1e3, duration * 1e3);
    }
    real.cuEventDestroy(begin);
    real.cuEventDestroy(end);
  }
}

void TimelineRecorder::settle() {
  const std::lock_guard lock(mutex_);
  collect(0);
  for (const auto& [context, origin] : origins_) real.cuEventDestroy(origin.event);
  origins_.clear();
}

Timeline TimelineRecorder::finish() {
  settle();
  const std::lock_guard lock(mutex_);
  takePending(true);
  Timeline timeline = timeline_;
  std::map<const void*, std::vector<lines::Frame>> located;  // Most stacks share their outer calls.
  for (size_t i = 0; i < stacks_.size(); ++i) {
    for (const void* address : stacks_[i]) {
      const auto [entry, isNew] = located.try_emplace(address);
      if (isNew) entry->second = lines::framesBefore(address, lines::Search::Executable);
      for (const lines::Frame& frame : entry->second)
        timeline.calls[i].callers.push_back({frame.file, frame.line});
    }
  }
  return timeline;
}

}  // namespace lockstep::profile
