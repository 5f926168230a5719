#include "runtime/allocation.h"

#include <iterator>

namespace lockstep::runtime {

void allocate(CUdeviceptr* address, size_t bytes) {
  const Driver& driver = driverInContext();
  *required(address) = 0;
  if (bytes != 0) check(driver.cuMemAlloc(address, bytes));
}

void allocatePitched(CUdeviceptr* address, size_t* pitch, size_t width, size_t height) {
  constexpr unsigned kElementBytes = 4;
  const Driver& driver = driverInContext();
  *required(address) = 0;
  *required(pitch) = 0;
  if (width == 0 || height == 0) return;
  check(driver.cuMemAllocPitch(address, pitch, width, height, kElementBytes));
}

void allocateVolume(cudaPitchedPtr* volume, cudaExtent extent) {
  require(volume != nullptr);
  size_t rows = 0, pitch = 0;
  require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
  CUdeviceptr address = 0;
  allocatePitched(&address, &pitch, extent.width, rows);
  *volume = {toPointer(address), pitch, extent.width, extent.height};
}

void allocateManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  const Driver& driver = driverInContext();
  *required(address) = 0;
  if (bytes != 0) check(driver.cuMemAllocManaged(address, bytes, flags));
}

void allocatePinned(void** pointer, size_t bytes, unsigned flags) {
  const Driver& driver = driverInContext();
  *required(pointer) = nullptr;
  if (bytes != 0) check(driver.cuMemHostAlloc(pointer, bytes, flags));
}

void describePointer(cudaPointerAttributes* attributes, const void* pointer) {
  *required(attributes) = {};
  unsigned type = 0, managed = 0;
  CUpointer_attribute questions[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
      CU_POINTER_ATTRIBUTE_HOST_POINTER};
  void* answers[] = {&type, &managed, &attributes->device,
                     static_cast<void*>(&attributes->devicePointer),
                     static_cast<void*>(&attributes->hostPointer)};
  check(driverInContext().cuPointerGetAttributes(std::size(questions), questions, answers,
                                                 toAddress(pointer)));
  attributes->type = managed != 0 ? cudaMemoryTypeManaged : static_cast<cudaMemoryType>(type);
  if (attributes->type == cudaMemoryTypeUnregistered) {
    *attributes = {.device = cudaInvalidDeviceId, .hostPointer = const_cast<void*>(pointer)};
  }
}

void describeRange(void** values, const size_t* valueBytes, const CUmem_range_attribute* attributes,
                   size_t count, CUdeviceptr address, size_t bytes) {
  require(values != nullptr && valueBytes != nullptr && attributes != nullptr && count != 0);
  for (size_t i = 0; i < count; ++i) {
    check(driverInContext().cuMemRangeGetAttribute(values[i], valueBytes[i], attributes[i], address,
                                                   bytes));
  }
}

}  // namespace lockstep::runtime
