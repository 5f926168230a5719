// Combining one value from each thread of a warp or a block.
#pragma once

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;

struct Add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

/// Lanes swap registers with the lane 16, 8, 4, 2 and 1 away. Each ends with the result.
template <class T, class Combine>
__device__ T warpReduce(T value, Combine combine) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

/// Every thread of a block of whole warps calls this, and gets the result. `neutral` is the value
/// that changes no result. Two calls with the same types need a barrier between them, as they use
/// the same shared memory.
template <class T, class Combine>
__device__ T blockReduce(T value, Combine combine, T neutral) {
  __shared__ T ofWarp[kWarp];
  const int lane = threadIdx.x % kWarp, warps = blockDim.x / kWarp;
  value = warpReduce(value, combine);
  if (lane == 0) ofWarp[threadIdx.x / kWarp] = value;
  __syncthreads();
  return warpReduce(lane < warps ? ofWarp[lane] : neutral, combine);
}
