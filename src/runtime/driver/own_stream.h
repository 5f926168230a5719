// The blocking copies and fills, for programs whose default stream is each thread's own.
#pragma once

#include <cuda.h>

#include <type_traits>

namespace lockstep::driver {

/// Whether the host could see what a transfer does with this argument. `calls` is a Driver, or has
/// the same members.
template <class Calls, class Argument>
bool involvesHost(const Calls& calls, Argument argument) {
  if constexpr (std::is_same_v<Argument, CUdeviceptr>) {
    unsigned type = 0, isManaged = 0;
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void* answers[] = {&type, &isManaged};
    calls.cuPointerGetAttributes(2, questions, answers, argument);
    return type != CU_MEMORYTYPE_DEVICE || isManaged != 0;
  } else if constexpr (requires { argument->srcMemoryType; }) {
    const auto side = [&](CUmemorytype type, CUdeviceptr address) {
      return type == CU_MEMORYTYPE_HOST ||
             (type != CU_MEMORYTYPE_ARRAY && involvesHost(calls, address));
    };
    return side(argument->srcMemoryType, argument->srcDevice) ||
           side(argument->dstMemoryType, argument->dstDevice);
  } else {
    return std::is_void_v<std::remove_pointer_t<Argument>>;
  }
}

/// Like the calls on the legacy stream, this waits only if the host could see the difference.
template <class Calls, class Async, class... Arguments>
CUresult transferInOwnStream(const Calls& calls, Async async, Arguments... arguments) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  calls.cuStreamIsCapturing(CU_STREAM_PER_THREAD, &status);
  // A capture refuses the wait, as it must refuse this call.
  if (status != CU_STREAM_CAPTURE_STATUS_NONE)
    return calls.cuStreamSynchronize(CU_STREAM_PER_THREAD);
  CUresult result = async(arguments..., CU_STREAM_PER_THREAD);
  if (result != CUDA_SUCCESS || !(involvesHost(calls, arguments) || ...)) return result;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  calls.cuThreadExchangeStreamCaptureMode(&mode);
  result = calls.cuStreamSynchronize(CU_STREAM_PER_THREAD);
  calls.cuThreadExchangeStreamCaptureMode(&mode);
  return result;
}

}  // namespace lockstep::driver
