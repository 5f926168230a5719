// Reduction: the sum of a vector. The elements are unsigned, so the sum is exact (modulo 2^32) in
// any order, and one lost element shows.
#ifdef WITH_PEERS
#include <cub/device/device_reduce.cuh>
#endif

#include "common/cub_peer.h"
#include "common/reduce.h"

constexpr int kThreads = 256;

// Step 1. Every thread adds its element to the total. Atomics on one address take turns. (NVIDIA's
// assembler sums within each warp first, or this would be far slower still.)
__global__ void atomic(const unsigned* in, unsigned* total, int count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) atomicAdd(total, in[i]);
}

// Step 2. A block sums its elements as a tree in shared memory, and needs one atomic. But the
// threads that work are spread ever more thinly over all the warps, and a warp takes as long for
// one lane as for 32.
__global__ void interleaved(const unsigned* in, unsigned* total, int count) {
  __shared__ unsigned sums[kThreads];
  const int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  sums[t] = i < count ? in[i] : 0;
  for (int distance = 1; distance < kThreads; distance *= 2) {
    __syncthreads();
    if (t % (2 * distance) == 0) sums[t] += sums[t + distance];
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

// Step 3. The lanes of a warp can read each other's registers (see common/reduce.h). That leaves
// one barrier of eight, but gains little while a block has only 256 elements to show for its wait
// for memory and its atomic.
__global__ void shuffled(const unsigned* in, unsigned* total, int count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const unsigned sum = blockReduce(i < count ? in[i] : 0, Add(), 0u);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

// Step 4. The cheapest addition is within a thread. Each first sums many elements, from wide loads
// that are all on their way at once, and the tree's cost no longer counts.
constexpr int kPerThread = 16;

__global__ void wide(const unsigned* in, unsigned* total, int count) {
  const int first = blockIdx.x * kThreads * kPerThread;
  unsigned sum = 0;
  if (first + kThreads * kPerThread <= count) {
#pragma unroll
    for (int load = 0; load < kPerThread / 4; ++load) {
      const uint4 four = as<const uint4>(in[first + (load * kThreads + threadIdx.x) * 4]);
      sum += four.x + four.y + four.z + four.w;
    }
  } else {
    for (int i = first + threadIdx.x; i < count; i += kThreads) sum += in[i];
  }
  sum = blockReduce(sum, Add(), 0u);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"COUNT", 1 << 18, 1 << 26}});
  const int count = options.sizes[0];
  const Buffer<unsigned> in(count), total(1);
  in.randomise(randomBits, 1);
  for (int i = 0; i < count; ++i) total[0] += in[i];

  Ladder ladder(options, total, bytesMoved(4.0 * count));
#ifdef WITH_PEERS
  cubAsPeer(ladder, [&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.device.data, total.device.data, count);
  });
#endif
  const auto step = [&](const char* name, auto kernel, int perThread) {
    ladder.step(name, [&] {
      total.clearOnDevice();
      const int blocks = ceilDiv(count, kThreads * perThread);
      kernel<<<blocks, kThreads>>>(in.device.data, total.device.data, count);
    });
  };
  step("atomic", atomic, 1);
  step("interleaved", interleaved, 1);
  step("shuffled", shuffled, 1);
  step("wide", wide, kPerThread);
  return ladder.exitStatus();
}
