// What the runtime's own driver calls must know of stream capture.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

/// Whether work for `stream` would go into a graph, or be refused.
inline bool isCaptured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return initialisedDriver().cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// While this lives, the thread's calls do not spoil a capture that some stream is in.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver::load().cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver::load().cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace lockstep::runtime
