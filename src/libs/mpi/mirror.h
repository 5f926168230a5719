#pragma once

#include <cuda.h>

#include <memory>
#include <optional>

#include "libs/mpi/layout.h"

namespace lockstep::mpi {

/// Something that has been explained, and that the call passes to MPI's error handler.
struct Failure {
  int code;
};

/// False until the program has used CUDA. Asking a driver would start it, and so fix the choice of
/// devices before the program has had its say.
bool mayHaveDeviceMemory();

/// Host memory that stands in for a span of a buffer on the device, with the same gaps.
class Mirror {
 public:
  /// Empty if the host can reach the buffer itself.
  static std::optional<Mirror> of(const void* buffer, Span span);

  /// What MPI gets in place of the buffer.
  void* standIn() const { return reinterpret_cast<void*>(host_); }

  /// Like a CUDA-aware MPI, these wait for no stream of the program's. They throw Failure.
  void download(const std::vector<Rows>& rows) const { copy(rows, false); }
  void upload(const std::vector<Rows>& rows) const { copy(rows, true); }

 private:
  Mirror(CUdeviceptr device, CUcontext context, Span span);

  void copy(const std::vector<Rows>& rows, bool toDevice) const;

  CUdeviceptr device_;
  CUcontext context_;
  std::unique_ptr<char[]> storage_;
  uintptr_t host_;
};

bool isOnDevice(const void* address);

}  // namespace lockstep::mpi
