// SGEMM: c = a b in FP32, where a is M by K and b is K by N. There is arithmetic enough for each
// byte. The ladder is about using each loaded value many times, so that the multipliers never wait.
#include "common/gemm.h"

// Step 1. A thread for each result: two loads from global memory for each multiply-add.
__global__ void naive(Matrix<float> a, Matrix<float> b, Matrix<float> c) {
  const int row = blockIdx.y * 32 + threadIdx.y, col = blockIdx.x * 32 + threadIdx.x;
  if (!c.contains(row, col)) return;
  float sum = 0;
  for (int k = 0; k < a.cols; ++k) sum += a(row, k) * b(k, col);
  c(row, col) = sum;
}

// Step 2. The block loads a tile of a and one of b into shared memory, and uses each value 32
// times. But a multiply-add still needs two values from there.
__global__ void tiled(Matrix<float> a, Matrix<float> b, Matrix<float> c) {
  __shared__ float aTile[32][32], bTile[32][32];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, col = blockIdx.x * 32 + x;
  float sum = 0;
  for (int start = 0; start < a.cols; start += 32) {
    aTile[y][x] = loadOrZero<float>(a, row, start + x);
    bTile[y][x] = loadOrZero<float>(b, start + y, col);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) sum += aTile[y][k] * bTile[k][x];
    __syncthreads();
  }
  storeIfInside(c, row, col, sum);
}

// In steps 3 and 4 a block computes 128 by 128 results, and goes along K in slices of 16.
constexpr int kTile = 128, kDepth = 16, kThreads = 256;

// a is stored transposed, so that a thread's values for one k are neighbours in both arrays. The
// padding halves the bank conflicts of that transposition.
struct alignas(16) Slice {
  float a[kDepth][kTile + 4], b[kDepth][kTile];
};

// A thread's share of a slice, on its way from global to shared memory.
struct InTransit {
  float4 ofA[2], ofB[2];
  int aRow = threadIdx.x / 4, aCol = threadIdx.x % 4 * 4;
  int bRow = threadIdx.x / 32, bCol = threadIdx.x % 32 * 4;

  __forceinline__ __device__ void load(const Matrix<float>& a, const Matrix<float>& b, int start) {
    const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
    for (int i = 0; i < 2; ++i) ofA[i] = loadOrZero<float4>(a, top + aRow + 64 * i, start + aCol);
    for (int i = 0; i < 2; ++i) ofB[i] = loadOrZero<float4>(b, start + bRow + 8 * i, left + bCol);
  }

  __forceinline__ __device__ void store(Slice& slice) const {
    for (int i = 0; i < 2; ++i) {
      const float values[] = {ofA[i].x, ofA[i].y, ofA[i].z, ofA[i].w};
      for (int k = 0; k < 4; ++k) slice.a[aCol + k][aRow + 64 * i] = values[k];
    }
    for (int i = 0; i < 2; ++i) as<float4>(slice.b[bRow + 8 * i][bCol]) = ofB[i];
  }
};

// A thread's 8 by 8 results, as four squares of 4 by 4 that are 16 rows and 32 columns apart. A
// warp's lanes lie 4 by 8 within 32 by 64 results, in an order that lets each float4 load from
// shared memory take only two turns.
struct Patch {
  alignas(16) float sums[8][8] = {};
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int y = warp / 2 * 32 + (lane / 16 * 2 + lane % 2) * 4, x = warp % 2 * 64 + lane / 2 % 8 * 4;

  __forceinline__ __device__ void accumulate(Slice& slice) {
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      alignas(16) float a[8], b[8];
      for (int i = 0; i < 2; ++i) as<float4>(a[4 * i]) = as<float4>(slice.a[k][y + 16 * i]);
      for (int i = 0; i < 2; ++i) as<float4>(b[4 * i]) = as<float4>(slice.b[k][x + 32 * i]);
#pragma unroll
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += a[i / 8] * b[i % 8];
    }
  }

  __forceinline__ __device__ void store(const Matrix<float>& c) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int row = blockIdx.y * kTile + y + i / 4 * 16 + i % 4, col = blockIdx.x * kTile + x;
      storeIfInside(c, row, col, as<float4>(sums[i][0]));
      storeIfInside(c, row, col + 32, as<float4>(sums[i][4]));
    }
  }
};

// Step 3. With a patch of results in registers, 4 loads from shared memory feed 64 multiply-adds.
// The bounds hold a thread to 128 registers, so that two blocks fit on a multiprocessor.
__global__ void __launch_bounds__(kThreads, 2)
    patches(Matrix<float> a, Matrix<float> b, Matrix<float> c) {
  __shared__ Slice slice;
  InTransit share;
  Patch patch;
  for (int start = 0; start < a.cols; start += kDepth) {
    share.load(a, b, start);
    share.store(slice);
    __syncthreads();
    patch.accumulate(slice);
    __syncthreads();
  }
  patch.store(c);
}

// Step 4. A thread waits for a load only when it uses the value. So load the next slice before the
// arithmetic, and store it afterwards, into a second buffer. That also saves a barrier.
__global__ void __launch_bounds__(kThreads, 2)
    overlapped(Matrix<float> a, Matrix<float> b, Matrix<float> c) {
  __shared__ Slice slices[2];
  InTransit share;
  Patch patch;
  share.load(a, b, 0);
  share.store(slices[0]);
  __syncthreads();
  for (int start = 0, current = 0; start < a.cols; start += kDepth, current ^= 1) {
    share.load(a, b, start + kDepth);
    patch.accumulate(slices[current]);
    share.store(slices[current ^ 1]);
    __syncthreads();
  }
  patch.store(c);
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"M", 256, 4096}, {"N", 256, 4096}, {"K", 128, 4096}});
  const int m = options.sizes[0], n = options.sizes[1], k = options.sizes[2];
  const Buffer<float> a(m, k), b(k, n), c(m, n);
  a.randomise(randomFloat, 1);
  b.randomise(randomFloat, 2);
  multiplyOnHost(a.host, b.host, c.host);

  // Tight enough to fail a product whose inputs were rounded to TF32.
  Ladder ladder(options, c, operations(2.0 * m * n * k), {3e-7 * k});
#ifdef WITH_PEERS
  cublasAsPeer(ladder, a.device, b.device, c.device, CUDA_R_32F);
#endif
  const auto step = [&](const char* name, auto kernel, int tile, dim3 block) {
    const dim3 grid(ceilDiv(n, tile), ceilDiv(m, tile));
    ladder.step(name, [&] { kernel<<<grid, block>>>(a.device, b.device, c.device); });
  };
  step("naive", naive, 32, dim3(32, 32));
  step("tiled", tiled, 32, dim3(32, 32));
  step("patches", patches, kTile, kThreads);
  step("overlapped", overlapped, kTile, kThreads);
  return ladder.exitStatus();
}
