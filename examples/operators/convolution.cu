// 2-D convolution with 5 by 5 weights, as neural networks define it: the weights are not mirrored.
// Beyond its edges the image is zero.
#include "common/ladder.h"

constexpr int kRadius = 2, kTaps = 2 * kRadius + 1;
constexpr int kBlockCols = 32, kBlockRows = 8, kThreads = kBlockCols * kBlockRows;

// Passed by value, the weights lie in constant memory, which serves a whole warp at once.
struct Weights {
  float at[kTaps][kTaps];
};

// Step 1. A thread for each result, with 25 loads and 25 tests for the edge.
__global__ void naive(Matrix<float> in, Matrix<float> out, Weights weights) {
  const int row = blockIdx.y * kBlockRows + threadIdx.y;
  const int col = blockIdx.x * kBlockCols + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int y = 0; y < kTaps; ++y) {
#pragma unroll
    for (int x = 0; x < kTaps; ++x) {
      sum += weights.at[y][x] * loadOrZero<float>(in, row + y - kRadius, col + x - kRadius);
    }
  }
  storeIfInside(out, row, col, sum);
}

// Step 2. The block loads its tile once, with the rim that it needs, and tests for the edge only
// then. This is the classic remedy, and on an H100 it gains nothing: each multiplication still
// needs a load, and shared memory is the same hardware as the cache that served step 1.
__global__ void tiled(Matrix<float> in, Matrix<float> out, Weights weights) {
  constexpr int kRows = kBlockRows + 2 * kRadius, kCols = kBlockCols + 2 * kRadius;
  __shared__ float tile[kRows][kCols];
  const int top = blockIdx.y * kBlockRows, left = blockIdx.x * kBlockCols;
  for (int i = threadIdx.y * kBlockCols + threadIdx.x; i < kRows * kCols; i += kThreads) {
    const int y = i / kCols, x = i % kCols;
    tile[y][x] = loadOrZero<float>(in, top + y - kRadius, left + x - kRadius);
  }
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int y = 0; y < kTaps; ++y) {
#pragma unroll
    for (int x = 0; x < kTaps; ++x) {
      sum += weights.at[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
    }
  }
  storeIfInside(out, top + threadIdx.y, left + threadIdx.x, sum);
}

// Step 3. Registers are faster still. A thread computes a patch 4 wide and kPatchRows high. It
// loads each row of 8 inputs once, and adds it to all the results that it touches. The cache serves
// what neighbouring threads both load, so shared memory and the barrier can go.
constexpr int kPatchRows = 4;

// An ordinary load: with __ldg here too, the kernel is 2% slower on an H100.
__device__ float2 rimOrZero(const Matrix<float>& in, int row, int col) {
  return in.contains(row, col) ? as<float2>(in(row, col)) : float2{};
}

__global__ void __launch_bounds__(kThreads)
    patches(Matrix<float> in, Matrix<float> out, Weights weights) {
  static_assert(kRadius == 2, "the rim is one float2");
  const int top = (blockIdx.y * kBlockRows + threadIdx.y) * kPatchRows;
  const int left = (blockIdx.x * kBlockCols + threadIdx.x) * 4;
  alignas(16) float sums[kPatchRows][4] = {};
#pragma unroll
  for (int y = 0; y < kPatchRows + 2 * kRadius; ++y) {
    const int row = top + y - kRadius;
    const float2 before = rimOrZero(in, row, left - 2);
    const float4 own = loadOrZero<float4>(in, row, left);
    const float2 after = rimOrZero(in, row, left + 4);
    const float line[] = {before.x, before.y, own.x, own.y, own.z, own.w, after.x, after.y};
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
      if (y - tap < 0 || y - tap >= kPatchRows) continue;
#pragma unroll
      for (int x = 0; x < kTaps; ++x) {
        for (int i = 0; i < 4; ++i) sums[y - tap][i] += weights.at[tap][x] * line[i + x];
      }
    }
  }
#pragma unroll
  for (int y = 0; y < kPatchRows; ++y) storeIfInside(out, top + y, left, as<float4>(sums[y]));
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"ROWS", 512, 8192}, {"COLUMNS", 512, 8192}});
  const int rows = options.sizes[0], cols = options.sizes[1];
  const Buffer<float> in(rows, cols), out(rows, cols);
  in.randomise(randomFloat, 1);
  Weights weights;
  for (int i = 0; i < kTaps * kTaps; ++i) weights.at[i / kTaps][i % kTaps] = randomFloat(2, i);
  out.compute([&](int row, int col) {
    double sum = 0;
    for (int y = 0; y < kTaps; ++y) {
      for (int x = 0; x < kTaps; ++x) {
        const int r = row + y - kRadius, c = col + x - kRadius;
        if (in.host.contains(r, c)) sum += double(weights.at[y][x]) * in.host(r, c);
      }
    }
    return sum;
  });

  Ladder ladder(options, out, bytesMoved(8.0 * rows * cols), {1e-5});
  const auto step = [&](const char* name, auto kernel, int patchRows, int patchCols) {
    const dim3 grid(ceilDiv(cols, kBlockCols * patchCols), ceilDiv(rows, kBlockRows * patchRows));
    const dim3 block(kBlockCols, kBlockRows);
    ladder.step(name, [&] { kernel<<<grid, block>>>(in.device, out.device, weights); });
  };
  ladder.copyAsPeer();
  step("naive", naive, 1, 1);
  step("tiled", tiled, 1, 1);
  step("patches", patches, kPatchRows, 4);
  return ladder.exitStatus();
}
