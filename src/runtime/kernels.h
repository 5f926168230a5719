// Launches, and questions about kernels. A kernel is known by the address of its host stub.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

/// The kernel in the current context, loaded if need be.
CUfunction findKernel(const void* stub);
void getKernel(CUkernel* handle, const void* stub);
void getFunction(CUfunction* function, const void* stub);

void launch(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
            CUstream stream);
void launchCooperative(const void* stub, dim3 grid, dim3 block, void** arguments,
                       size_t sharedBytes, CUstream stream);
void launchConfigured(const cudaLaunchConfig_t* config, const void* stub, void** arguments,
                      CUstream defaultStream);

/// A launch's configuration in the driver's form.
class DriverConfig {
 public:
  explicit DriverConfig(const cudaLaunchConfig_t* config, CUstream defaultStream = nullptr);
  const CUlaunchConfig* get() const { return &converted_; }

 private:
  CUlaunchConfig converted_;
};

int kernelAttribute(CUfunction kernel, CUfunction_attribute attribute);
void getKernelAttributes(cudaFuncAttributes* attributes, CUfunction kernel);
void chooseBankSize(CUfunction kernel, cudaSharedMemConfig banks);

/// The largest block size that keeps the most threads on a multiprocessor, and how many such
/// blocks fill the device. `sharedBytes(data, threads)` is a block's dynamic shared memory.
void findBestBlockSize(int* blocks, int* threads, CUfunction kernel,
                       size_t (*sharedBytes)(void*, int), void* data, int threadLimit,
                       unsigned flags);

}  // namespace lockstep::runtime
