// Copies of consecutive bytes, to and from variables too, and fills.
#pragma once

#include "runtime/order.h"

namespace lockstep::runtime {

void copyBytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Order order);
void copyBetweenDevices(CUdeviceptr to, int toDevice, CUdeviceptr from, int fromDevice,
                        size_t bytes, Order order);

void getSymbolAddress(CUdeviceptr* address, const void* symbol);
void getSymbolSize(size_t* bytes, const void* symbol);

/// The address of part of a variable, if a copy of this kind may write or read that part.
void* symbolTarget(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind);
void* symbolSource(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind);

void fillBytes(CUdeviceptr to, int value, size_t bytes, Order order);
void fillPlane(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height, Order order);
void fillVolume(cudaPitchedPtr to, int value, cudaExtent extent, Order order);

}  // namespace lockstep::runtime
