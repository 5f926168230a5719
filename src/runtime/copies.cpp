#include "runtime/copies.h"

#include "runtime/registry.h"
#include "runtime/tuning/staged_copy.h"

namespace lockstep::runtime {
namespace {

Variable findVariable(const void* symbol) {
  return registry().findVariable(symbol, currentContextId());
}

/// `hostKind` is the one direction that may involve the host.
void* partOf(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
             cudaMemcpyKind hostKind) {
  if (bytes == 0) return nullptr;
  const Variable variable = findVariable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  require(kind == hostKind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return toPointer(variable.address + offset);
}

}  // namespace

void copyBytes(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Order order) {
  if (bytes == 0 || copyStaged(to, from, bytes, kind, order.stream)) return;
  const CUdeviceptr target = toAddress(to), source = toAddress(from);
  switch (kind) {
    case cudaMemcpyHostToDevice:
      return order.issue(&Driver::cuMemcpyHtoD, &Driver::cuMemcpyHtoDAsync, target, from, bytes);
    case cudaMemcpyDeviceToHost:
      return order.issue(&Driver::cuMemcpyDtoH, &Driver::cuMemcpyDtoHAsync, to, source, bytes);
    case cudaMemcpyDeviceToDevice:
      return order.issue(&Driver::cuMemcpyDtoD, &Driver::cuMemcpyDtoDAsync, target, source, bytes);
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault:
      return order.issue(&Driver::cuMemcpy, &Driver::cuMemcpyAsync, target, source, bytes);
  }
  throw Failure{cudaErrorInvalidMemcpyDirection};
}

void copyBetweenDevices(CUdeviceptr to, int toDevice, CUdeviceptr from, int fromDevice,
                        size_t bytes, Order order) {
  order.issue(&Driver::cuMemcpyPeer, &Driver::cuMemcpyPeerAsync, to, primaryContext(toDevice), from,
              primaryContext(fromDevice), bytes);
}

void getSymbolAddress(CUdeviceptr* address, const void* symbol) {
  *required(address) = findVariable(symbol).address;
}

void getSymbolSize(size_t* bytes, const void* symbol) {
  *required(bytes) = findVariable(symbol).bytes;
}

void* symbolTarget(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind) {
  return partOf(symbol, offset, bytes, kind, cudaMemcpyHostToDevice);
}

void* symbolSource(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind) {
  return partOf(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost);
}

void fillBytes(CUdeviceptr to, int value, size_t bytes, Order order) {
  if (bytes == 0) return;
  order.issue(&Driver::cuMemsetD8, &Driver::cuMemsetD8Async, to, static_cast<uint8_t>(value),
              bytes);
}

void fillPlane(CUdeviceptr to, size_t pitch, int value, size_t width, size_t height, Order order) {
  if (width == 0 || height == 0) return;
  order.issue(&Driver::cuMemsetD2D8, &Driver::cuMemsetD2D8Async, to, pitch,
              static_cast<uint8_t>(value), width, height);
}

void fillVolume(cudaPitchedPtr to, int value, cudaExtent extent, Order order) {
  const auto [width, height, depth] = extent;
  if (width == 0 || height == 0) return;
  require(depth <= 1 || height <= to.ysize);
  const CUdeviceptr first = toAddress(to.ptr);
  if (height == to.ysize) return fillPlane(first, to.pitch, value, width, height * depth, order);
  for (size_t z = 0; z < depth; ++z) {
    fillPlane(first + z * to.ysize * to.pitch, to.pitch, value, width, height, order);
  }
}

}  // namespace lockstep::runtime
