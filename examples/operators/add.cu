// Vector addition: sum = a + b. One addition for 12 bytes, so only memory matters.
#include "common/ladder.h"

constexpr int kThreads = 256;

// Step 1. Divide the work as for a CPU: each thread takes a run of neighbours. But the 32 threads
// of a warp load together, and their addresses are a run apart. Memory is read in sectors of 32
// bytes, so each load fetches 32 sectors and uses an eighth of each.
constexpr int kRun = 32;

__global__ void runs(const float* a, const float* b, float* sum, int count) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * kRun;
  for (int i = first; i < min(first + kRun, count); ++i) sum[i] = a[i] + b[i];
}

// Step 2. Neighbouring threads take neighbouring elements, and a warp's load is 4 full sectors.
__global__ void coalesced(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i];
}

// Step 3. Memory answers after hundreds of cycles, so its speed depends on how many bytes are on
// their way at once. A float4 asks for four times as many with one instruction.
__global__ void wide(const float* a, const float* b, float* sum, int count) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (i + 4 <= count) {
    const float4 x = as<const float4>(a[i]), y = as<const float4>(b[i]);
    as<float4>(sum[i]) = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
  } else {
    for (int last = i; last < count; ++last) sum[last] = a[last] + b[last];
  }
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"COUNT", 1 << 18, 1 << 26}});
  const int count = options.sizes[0];
  const Buffer<float> a(count), b(count), sum(count);
  a.randomise(randomFloat, 1);
  b.randomise(randomFloat, 2);
  sum.compute([&](int, int i) { return a[i] + b[i]; });

  Ladder ladder(options, sum, bytesMoved(12.0 * count));
  const auto step = [&](const char* name, auto kernel, int perThread) {
    ladder.step(name, [&] {
      const int blocks = ceilDiv(count, kThreads * perThread);
      kernel<<<blocks, kThreads>>>(a.device.data, b.device.data, sum.device.data, count);
    });
  };
  ladder.copyAsPeer();
  step("runs", runs, kRun);
  step("coalesced", coalesced, 1);
  step("wide", wide, 4);
  return ladder.exitStatus();
}
