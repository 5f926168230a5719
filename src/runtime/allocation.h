// Device, managed and pinned memory. Unlike the driver, these accept zero bytes.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

void allocate(CUdeviceptr* address, size_t bytes);
void allocatePitched(CUdeviceptr* address, size_t* pitch, size_t width, size_t height);
void allocateVolume(cudaPitchedPtr* volume, cudaExtent extent);
void allocateManaged(CUdeviceptr* address, size_t bytes, unsigned flags);

void allocatePinned(void** pointer, size_t bytes, unsigned flags);

void describePointer(cudaPointerAttributes* attributes, const void* pointer);
void describeRange(void** values, const size_t* valueBytes, const CUmem_range_attribute* attributes,
                   size_t count, CUdeviceptr address, size_t bytes);

}  // namespace lockstep::runtime
