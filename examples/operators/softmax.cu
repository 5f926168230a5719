// Softmax of each row: exp(x - max) / sum of exp(x - max). Taking off the row's maximum changes
// nothing in exact arithmetic, and keeps exp from overflowing.
#include <cfloat>

#include "common/ladder.h"
#include "common/reduce.h"

constexpr int kThreads = 256;

// Step 1. A thread for each row. The threads of a warp are a whole row apart in memory.
__global__ void threadPerRow(Matrix<float> in, Matrix<float> out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= in.rows) return;
  float most = -FLT_MAX, sum = 0;
  for (int col = 0; col < in.cols; ++col) most = fmaxf(most, in(row, col));
  for (int col = 0; col < in.cols; ++col) sum += expf(in(row, col) - most);
  for (int col = 0; col < in.cols; ++col) out(row, col) = expf(in(row, col) - most) / sum;
}

// Step 2. A block for each row, so that a warp reads neighbours. The row is still read 3 times.
__global__ void blockPerRow(Matrix<float> in, Matrix<float> out) {
  const int row = blockIdx.x, first = threadIdx.x;
  float most = -FLT_MAX, sum = 0;
  for (int col = first; col < in.cols; col += kThreads) most = fmaxf(most, in(row, col));
  most = blockReduce(most, Max(), -FLT_MAX);
  for (int col = first; col < in.cols; col += kThreads) sum += expf(in(row, col) - most);
  sum = blockReduce(sum, Add(), 0.0f);
  for (int col = first; col < in.cols; col += kThreads) {
    out(row, col) = expf(in(row, col) - most) / sum;
  }
}

// Step 3. Read the row once, in float4s, and keep it in the block's registers. An array stays in
// registers only if every index is a constant, so the loops have a fixed length and are unrolled,
// and the block's size follows the row's instead. A row too long for any block is left to step 2.
constexpr int kPerThread = 16, kMostThreads = 1024;

__global__ void __launch_bounds__(kMostThreads) inRegisters(Matrix<float> in, Matrix<float> out) {
  const int row = blockIdx.x;
  const auto column = [](int i) -> int { return (i / 4 * blockDim.x + threadIdx.x) * 4 + i % 4; };
  alignas(16) float x[kPerThread];
#pragma unroll
  for (int i = 0; i < kPerThread; i += 4) as<float4>(x[i]) = loadOrZero<float4>(in, row, column(i));

  float most = -FLT_MAX, sum = 0;
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    if (column(i) >= in.cols) x[i] = -INFINITY;
    most = fmaxf(most, x[i]);
  }
  most = blockReduce(most, Max(), -FLT_MAX);
#pragma unroll
  for (float& value : x) {
    value = expf(value - most);
    sum += value;
  }
  const float scale = 1 / blockReduce(sum, Add(), 0.0f);
#pragma unroll
  for (float& value : x) value *= scale;
#pragma unroll
  for (int i = 0; i < kPerThread; i += 4) storeIfInside(out, row, column(i), as<float4>(x[i]));
}

void softmaxOnHost(const float* in, float* out, int count) {
  const double most = *std::max_element(in, in + count);
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += std::exp(in[i] - most);
  for (int i = 0; i < count; ++i) out[i] = std::exp(in[i] - most) / sum;
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"ROWS", 128, 16384}, {"COLUMNS", 1024, 4096}});
  const int rows = options.sizes[0], cols = options.sizes[1];
  const Buffer<float> in(rows, cols), out(rows, cols);
  // Rows near -100 and 100 would underflow and overflow without the maximum.
  in.fill([](int row, int col) { return 100 * (row % 3 - 1) + 4 * randomFloat(row, col); });
  parallelFor(rows, [&](int row) { softmaxOnHost(&in.host(row, 0), &out.host(row, 0), cols); });

  // The rounding of a sum in one thread grows with its length.
  Ladder ladder(options, out, bytesMoved(8.0 * rows * cols), {0, 1e-5 + 1e-8 * cols});
  ladder.copyAsPeer();
  ladder.step("threadPerRow",
              [&] { threadPerRow<<<ceilDiv(rows, kWarp), kWarp>>>(in.device, out.device); });
  ladder.step("blockPerRow", [&] { blockPerRow<<<rows, kThreads>>>(in.device, out.device); });
  ladder.step("inRegisters", [&] {
    const int threads = ceilDiv(cols, kPerThread * kWarp) * kWarp;
    if (threads <= kMostThreads) {
      inRegisters<<<rows, threads>>>(in.device, out.device);
    } else {
      blockPerRow<<<rows, kThreads>>>(in.device, out.device);
    }
  });
  return ladder.exitStatus();
}
