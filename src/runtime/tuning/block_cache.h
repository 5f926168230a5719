// Keeps freed device memory for the next cudaMalloc of the same size, since mapping and unmapping
// it take a GPU's driver a tenth of a millisecond. A program must not be able to tell. So the
// blocks go back before a call could see them, but never make a correct program wait where it would
// not have: the driver's freeing waits for the device, whose work may be waiting for the program.
#pragma once

#include <string_view>

#include "runtime/context.h"

namespace lockstep::runtime {

/// In place of the driver's calls. `bytes` is not 0.
void allocateBlock(CUdeviceptr* address, size_t bytes);
void freeBlock(CUdeviceptr address);
void getMemoryInfo(size_t* freeBytes, size_t* totalBytes);

/// A call is about to use this pointer. If it is a freed one, the driver must know that it is.
void noticePointer(const void* pointer);

/// Returns whether there was anything to give back.
bool emptyBlockCache();

/// From now on, freeing is the driver's business alone.
void stopBlockCache();

/// After these calls, freeing involves other devices or processes, or may be forbidden, or a
/// stream may have work that the default stream does not tell of.
constexpr bool stopsBlockCache(std::string_view call) {
  return call.starts_with("cudaDeviceEnablePeerAccess") ||
         call.starts_with("cudaIpcGetMemHandle") || call.starts_with("cudaStreamBeginCapture") ||
         call.starts_with("cudaStreamCreateWith");
}

}  // namespace lockstep::runtime
