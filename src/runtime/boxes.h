// Copies of one, two or three dimensions, among pitched memory and arrays. Each is first
// described as the driver's box, which a stream can then run or a graph can hold.
#pragma once

#include "runtime/order.h"

namespace lockstep::runtime {

using Box = CUDA_MEMCPY3D;

/// Where one side of a copy begins: in an array or in pitched memory. `origin.x` counts bytes.
struct Side {
  cudaArray_const_t array;
  const void* pointer;
  size_t pitch, sliceRows;
  cudaPos origin;
};

inline Side rows(const void* pointer, size_t pitch) { return {.pointer = pointer, .pitch = pitch}; }
Side within(cudaArray_const_t array, size_t x, size_t y);

Box line(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
Box plane(const Side& to, const Side& from, size_t width, size_t height, cudaMemcpyKind kind);
Box volumeBox(const cudaMemcpy3DParms* copy);
Box peerBox(const cudaMemcpy3DPeerParms* copy);

/// The inverse of volumeBox.
cudaMemcpy3DParms describeBox(const Box& box);

void copyBox(const Box* box, Order order);

/// Copies consecutive bytes to or from an array, going on in the next row at the end of each.
void copyWrapping(Side to, Side from, size_t bytes, cudaMemcpyKind kind, Order order);

}  // namespace lockstep::runtime
