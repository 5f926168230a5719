// Histogram: how often each of the 256 values occurs among some bytes.
#ifdef WITH_PEERS
#include <cub/device/device_histogram.cuh>
#endif

#include "common/cub_peer.h"

using Byte = unsigned char;
constexpr int kBins = 256;
constexpr int kThreads = 1024;

// Step 1. An atomic in global memory for each byte. The whole GPU queues at 256 addresses.
__global__ void global(const Byte* in, unsigned* bins, int count) {
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads) {
    atomicAdd(&bins[in[i]], 1);
  }
}

// Steps 2 and 3 count in a histogram of the block's own, in shared memory, where atomics are fast.
// `countMyShare` gets it empty, and it is added to the global one at the end.
template <class Count>
__device__ void withPrivateBins(unsigned* bins, Count countMyShare) {
  __shared__ unsigned mine[kBins];
  if (threadIdx.x < kBins) mine[threadIdx.x] = 0;
  __syncthreads();
  countMyShare(mine);
  __syncthreads();
  if (threadIdx.x < kBins) atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}

// Step 2. The grid is just large enough to fill the GPU, so that few histograms are to be added.
// Now the loads are the limit: a warp asks for only 32 bytes at a time.
__global__ void shared(const Byte* in, unsigned* bins, int count) {
  withPrivateBins(bins, [&](unsigned* mine) {
    for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads) {
      atomicAdd(&mine[in[i]], 1);
    }
  });
}

// Calls visit(byte) for this thread's share of the input, which it loads 16 bytes at a time.
template <class Visit>
__device__ void forMyBytes(const Byte* in, int count, Visit visit) {
  const int thread = blockIdx.x * kThreads + threadIdx.x, whole = count / 16 * 16;
  for (int i = thread * 16; i < whole; i += gridDim.x * kThreads * 16) {
    const uint4 loaded = __ldg(&as<const uint4>(in[i]));
    const unsigned words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int byte = 0; byte < 16; ++byte) visit(words[byte / 4] >> byte % 4 * 8 & 0xff);
  }
  if (whole + thread < count) visit(in[whole + thread]);
}

// Step 3. Wide loads. The limit moves to the banks of shared memory: among 32 random bins, three or
// four usually share a bank, and take turns.
__global__ void wide(const Byte* in, unsigned* bins, int count) {
  withPrivateBins(bins, [&](unsigned* mine) {
    forMyBytes(in, count, [&](unsigned byte) { atomicAdd(&mine[byte], 1); });
  });
}

// Step 4. Keep 32 histograms, one in each bank, and let each lane count in its own. No data can
// make two lanes of a warp meet.
__global__ void bankPerLane(const Byte* in, unsigned* bins, int count) {
  __shared__ unsigned mine[kBins][32];
  const int t = threadIdx.x, lane = t % 32;
  for (int bin = t / 32; bin < kBins; bin += kThreads / 32) mine[bin][lane] = 0;
  __syncthreads();
  forMyBytes(in, count, [&](unsigned byte) { atomicAdd(&mine[byte][lane], 1); });
  __syncthreads();
  if (t >= kBins) return;
  unsigned sum = 0;
  for (int i = 0; i < 32; ++i) sum += mine[t][(lane + i) % 32];  // Each lane starts at its bank.
  atomicAdd(&bins[t], sum);
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"COUNT", 1 << 20, 1 << 28}});
  const int count = options.sizes[0];
  const Buffer<Byte> in(count);
  const Buffer<unsigned> bins(kBins);
  in.randomise(randomBits, 1);
  for (int i = 0; i < count; ++i) ++bins[in[i]];

  Ladder ladder(options, bins, bytesMoved(count));
#ifdef WITH_PEERS
  cubAsPeer(ladder, [&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.device.data, bins.device.data,
                                               kBins + 1, 0, kBins, count);
  });
#endif
  // Two blocks fill each of an H100's 132 multiprocessors.
  const int blocks = std::min(2 * 132, ceilDiv(count, 16 * kThreads));
  const auto step = [&](const char* name, auto kernel) {
    ladder.step(name, [&] {
      bins.clearOnDevice();
      kernel<<<blocks, kThreads>>>(in.device.data, bins.device.data, count);
    });
  };
  step("global", global);
  step("shared", shared);
  step("wide", wide);
  step("bankPerLane", bankPerLane);
  return ladder.exitStatus();
}
