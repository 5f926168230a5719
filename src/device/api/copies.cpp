// Copies and fills. Each call is a special case of a box.
#include "device/api/api.h"
#include "device/base/observer.h"
#include "device/units/copy_plan.h"

namespace lockstep::device {
namespace {

constexpr CUmemorytype kDevice = CU_MEMORYTYPE_DEVICE, kAny = CU_MEMORYTYPE_UNIFIED;

CUDA_MEMCPY3D line(CUmemorytype toType, CUdeviceptr to, CUmemorytype fromType, CUdeviceptr from,
                   size_t bytes) {
  return {.srcMemoryType = fromType,
          .srcDevice = from,
          .dstMemoryType = toType,
          .dstDevice = to,
          .WidthInBytes = bytes,
          .Height = 1,
          .Depth = 1};
}

CUDA_MEMCPY3D upload(CUdeviceptr to, const void* from, size_t bytes) {
  return line(kDevice, to, kAny, reinterpret_cast<CUdeviceptr>(from), bytes);
}

CUDA_MEMCPY3D download(void* to, CUdeviceptr from, size_t bytes) {
  return line(kAny, reinterpret_cast<CUdeviceptr>(to), kDevice, from, bytes);
}

CUDA_MEMCPY3D plane(const CUDA_MEMCPY2D& copy) {
  return {.srcXInBytes = copy.srcXInBytes,
          .srcY = copy.srcY,
          .srcMemoryType = copy.srcMemoryType,
          .srcHost = copy.srcHost,
          .srcDevice = copy.srcDevice,
          .srcArray = copy.srcArray,
          .srcPitch = copy.srcPitch,
          .dstXInBytes = copy.dstXInBytes,
          .dstY = copy.dstY,
          .dstMemoryType = copy.dstMemoryType,
          .dstHost = copy.dstHost,
          .dstDevice = copy.dstDevice,
          .dstArray = copy.dstArray,
          .dstPitch = copy.dstPitch,
          .WidthInBytes = copy.WidthInBytes,
          .Height = copy.Height,
          .Depth = 1};
}

CUDA_MEMCPY3D upload(CUarray to, size_t offset, const void* from, size_t bytes) {
  return plane({.srcMemoryType = CU_MEMORYTYPE_HOST,
                .srcHost = from,
                .dstXInBytes = offset,
                .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                .dstArray = to,
                .WidthInBytes = bytes,
                .Height = 1});
}

CUDA_MEMCPY3D download(void* to, CUarray from, size_t offset, size_t bytes) {
  return plane({.srcXInBytes = offset,
                .srcMemoryType = CU_MEMORYTYPE_ARRAY,
                .srcArray = from,
                .dstMemoryType = CU_MEMORYTYPE_HOST,
                .dstHost = to,
                .WidthInBytes = bytes,
                .Height = 1});
}

template <class Element>
CUDA_MEMSET_NODE_PARAMS fill(CUdeviceptr to, Element value, size_t width, size_t rows = 1,
                             size_t pitch = 0) {
  return {to, pitch, value, sizeof value, width, rows};
}

}  // namespace

/// As on a GPU, the call waits only if the host could see the difference.
void Api::transferNow(const Command& command) {
  const auto stream = streamAt(CU_STREAM_LEGACY);
  observer().requested(command);
  const CopyPlan plan = planOf(system_.copies, command).value();
  if (plan.transfer.extent.bytes() == 0) return;
  execute(system_, *stream, command);
  if (plan.touchesHost) finish(*stream);
}

void Api::cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  transferNow(line(kAny, to, kAny, from, bytes));
}

void Api::cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  issue(system_, *streamAt(stream), line(kAny, to, kAny, from, bytes));
}

void Api::cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  transferNow(upload(to, from, bytes));
}

void Api::cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  issue(system_, *streamAt(stream), upload(to, from, bytes));
}

void Api::cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  transferNow(download(to, from, bytes));
}

void Api::cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  issue(system_, *streamAt(stream), download(to, from, bytes));
}

void Api::cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  transferNow(line(kDevice, to, kDevice, from, bytes));
}

void Api::cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  issue(system_, *streamAt(stream), line(kDevice, to, kDevice, from, bytes));
}

void Api::cuMemcpyPeer(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext,
                       size_t bytes) {
  // This copy is ordered with the work of all three contexts.
  finish(contextAt(toContext));
  finish(contextAt(fromContext));
  cuMemcpyDtoD(to, from, bytes);
  finish(*streamAt(CU_STREAM_LEGACY));
}

void Api::cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from,
                            CUcontext fromContext, size_t bytes, CUstream stream) {
  contextAt(toContext);
  contextAt(fromContext);
  cuMemcpyDtoDAsync(to, from, bytes, stream);
}

void Api::cuMemcpy2D(const CUDA_MEMCPY2D* copy) { transferNow(plane(at(copy))); }

void Api::cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  issue(system_, *streamAt(stream), plane(at(copy)));
}

void Api::cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { cuMemcpy2D(copy); }

void Api::cuMemcpy3D(const CUDA_MEMCPY3D* copy) { transferNow(at(copy)); }

void Api::cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  issue(system_, *streamAt(stream), at(copy));
}

void Api::cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes) {
  transferNow(upload(to, offset, from, bytes));
}

void Api::cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes,
                            CUstream stream) {
  issue(system_, *streamAt(stream), upload(to, offset, from, bytes));
}

void Api::cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes) {
  transferNow(download(to, from, offset, bytes));
}

void Api::cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  issue(system_, *streamAt(stream), download(to, from, offset, bytes));
}

#define LOCKSTEP_DEFINE_FILLS(bits, Element)                                                       \
  void Api::cuMemsetD##bits(CUdeviceptr to, Element value, size_t count) {                         \
    transferNow(fill(to, value, count));                                                           \
  }                                                                                                \
  void Api::cuMemsetD##bits##Async(CUdeviceptr to, Element value, size_t count, CUstream stream) { \
    issue(system_, *streamAt(stream), fill(to, value, count));                                     \
  }                                                                                                \
  void Api::cuMemsetD2D##bits(CUdeviceptr to, size_t pitch, Element value, size_t width,           \
                              size_t rows) {                                                       \
    transferNow(fill(to, value, width, rows, pitch));                                              \
  }                                                                                                \
  void Api::cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Element value, size_t width,    \
                                     size_t rows, CUstream stream) {                               \
    issue(system_, *streamAt(stream), fill(to, value, width, rows, pitch));                        \
  }

LOCKSTEP_DEFINE_FILLS(8, unsigned char)
LOCKSTEP_DEFINE_FILLS(16, unsigned short)
LOCKSTEP_DEFINE_FILLS(32, unsigned)

}  // namespace lockstep::device
