// Half-precision GEMM on tensor cores: c = a b, with sums in FP32. Build it with -arch=sm_80.
// Tensor cores multiply so fast that the whole ladder is about feeding them.
#include <cuda_pipeline.h>

#include "common/gemm.h"
#include "common/tensor_cores.h"

// A block is 2 by 2 warps.
constexpr int kThreads = 128;

// Step 1. A warp computes 16 by 8 results, and each lane fetches its parts of the operands from
// global memory: 8 loads for one mma.
__global__ void fragments(Matrix<half> a, Matrix<half> b, Matrix<half> c) {
  const int warp = threadIdx.x / 32, line = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2;
  const int top = blockIdx.y * 32 + warp / 2 * 16, left = blockIdx.x * 16 + warp % 2 * 8;
  float sums[4] = {};
  for (int start = 0; start < a.cols; start += 16) {
    unsigned ofA[4], ofB[2];
    for (int i = 0; i < 4; ++i) {
      ofA[i] = loadOrZero<unsigned>(a, top + line + i % 2 * 8, start + pair + i / 2 * 8);
    }
    for (int i = 0; i < 2; ++i) {
      const auto bits = [&](int k) { return loadOrZero<unsigned short>(b, k, left + line); };
      ofB[i] = bits(start + pair + 8 * i) | unsigned(bits(start + pair + 8 * i + 1)) << 16;
    }
    mma(sums, ofA, ofB[0], ofB[1]);
  }
  storeSums(c, top, left, sums);
}

// A tile in shared memory, in pieces of 8 halves. ldmatrix reads the same piece of 8 rows, but the
// banks repeat every 8 pieces, so those lie in the same few banks. The swizzle permutes the pieces
// of each row differently, which spreads them over all the banks.
template <int kRows, int kCols, bool kSwizzle>
struct Tile {
  static constexpr int kPieces = kCols / 8, kRowsAtOnce = kThreads / kPieces;
  alignas(128) half rows[kRows][kCols];

  __device__ half* piece(unsigned row, unsigned col) {
    const unsigned key = kPieces == 4 ? row / 2 % 4 : row % 8;  // Two short rows span the banks.
    return &rows[row][kSwizzle ? col ^ key * 8 : col];
  }

  // cp.async copies to shared memory in the background, without passing through registers. Only a
  // tile at the matrix's edge pays for tests.
  __forceinline__ __device__ void startCopy(const Matrix<half>& from, int top, int left) {
    const int y = threadIdx.x / kPieces, x = threadIdx.x % kPieces * 8;
    if (from.contains(top + kRows - 1, left + kCols - 1)) {
      const half* first = &from(top + y, left + x);
#pragma unroll
      for (int down = 0; down < kRows; down += kRowsAtOnce) {
        __pipeline_memcpy_async(piece(y + down, x), first + down * from.pitch, 16);
      }
      return;
    }
#pragma unroll 1
    for (int row = y; row < kRows; row += kRowsAtOnce) {
      if (from.contains(top + row, left + x)) {
        __pipeline_memcpy_async(piece(row, x), &from(top + row, left + x), 16);
      } else {
        as<uint4>(*piece(row, x)) = {};
      }
    }
  }
};

// What a block of kSize by kSize results needs for 32 steps along K.
constexpr int kDepth = 32;

template <int kSize, bool kSwizzle>
struct Slice {
  Tile<kSize, kDepth, kSwizzle> a;
  Tile<kDepth, kSize, kSwizzle> b;

  // Makes one batch of copies, to be waited for. Beyond the end of K it is empty.
  __forceinline__ __device__ void startCopy(const Matrix<half>& fromA, const Matrix<half>& fromB,
                                            int start) {
    if (start < fromA.cols) {
      a.startCopy(fromA, blockIdx.y * kSize, start);
      b.startCopy(fromB, start, blockIdx.x * kSize);
    }
    __pipeline_commit();
  }
};

// A warp's quarter of those results, in squares of 16 by 16.
template <int kSize>
struct Quarter {
  static constexpr int kSquares = kSize / 32;
  struct Operands {
    unsigned a[kSquares][4], b[kSquares][4];
  };
  float sums[kSquares][2 * kSquares][4] = {};
  int y = threadIdx.x / 64 * (kSize / 2), x = threadIdx.x / 32 % 2 * (kSize / 2);

  template <bool kSwizzle>
  __forceinline__ __device__ Operands load(Slice<kSize, kSwizzle>& slice, int k) const {
    const int row = threadIdx.x % 16, col = threadIdx.x % 32 / 16 * 8;
    Operands loaded;
#pragma unroll
    for (int i = 0; i < kSquares; ++i) {
      loadSquare(loaded.a[i], slice.a.piece(y + 16 * i + row, k + col));
      loadSquareTransposed(loaded.b[i], slice.b.piece(k + row, x + 16 * i + col));
    }
    return loaded;
  }

  __forceinline__ __device__ void accumulate(const Operands& operands) {
#pragma unroll
    for (int i = 0; i < kSquares; ++i) {
#pragma unroll
      for (int j = 0; j < kSquares; ++j) {
        mma(sums[i][2 * j], operands.a[i], operands.b[j][0], operands.b[j][1]);
        mma(sums[i][2 * j + 1], operands.a[i], operands.b[j][2], operands.b[j][3]);
      }
    }
  }

  __forceinline__ __device__ void store(const Matrix<half>& c) const {
#pragma unroll
    for (int i = 0; i < kSquares; ++i) {
#pragma unroll
      for (int j = 0; j < 2 * kSquares; ++j) {
        storeSums(c, blockIdx.y * kSize + y + 16 * i, blockIdx.x * kSize + x + 8 * j, sums[i][j]);
      }
    }
  }
};

// Step 2. Tiles in shared memory, from which 4 ldmatrix feed 8 mma. Step 3 adds the swizzle.
template <bool kSwizzle>
__global__ void tiled(Matrix<half> a, Matrix<half> b, Matrix<half> c) {
  __shared__ Slice<64, kSwizzle> slice;
  Quarter<64> quarter;
  for (int start = 0; start < a.cols; start += kDepth) {
    slice.startCopy(a, b, start);
    __pipeline_wait_prior(0);
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < kDepth; k += 16) quarter.accumulate(quarter.load(slice, k));
    __syncthreads();
  }
  quarter.store(c);
}

// Step 4. With four times the results, 8 ldmatrix feed 32 mma. They take so many registers that few
// warps fit, so each must hide its own waits: copies run three slices ahead of the arithmetic, and
// ldmatrix one step.
constexpr int kStages = 4;
using Stage = Slice<128, true>;

__global__ void __launch_bounds__(kThreads, 2)
    pipelined(Matrix<half> a, Matrix<half> b, Matrix<half> c) {
  extern __shared__ Stage stages[];
  const auto waitForOldestCopy = [] {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();
  };
#pragma unroll 1
  for (int i = 0; i < kStages - 1; ++i) stages[i].startCopy(a, b, i * kDepth);
  waitForOldestCopy();

  Quarter<128> quarter;
  auto operands = quarter.load(stages[0], 0);
  for (int start = 0, current = 0, spare = kStages - 1; start < a.cols; start += kDepth) {
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) {
      if (k + 16 == kDepth) {
        waitForOldestCopy();  // After its barrier, no warp reads the current slice any more.
        spare = current;
        current = (current + 1) % kStages;
      }
      const auto next = quarter.load(stages[current], (k + 16) % kDepth);
      quarter.accumulate(operands);
      operands = next;
      if (k == 0) stages[spare].startCopy(a, b, start + (kStages - 1) * kDepth);
    }
  }
  quarter.store(c);
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"M", 256, 4096}, {"N", 256, 4096}, {"K", 128, 4096}});
  const int m = options.sizes[0], n = options.sizes[1], k = options.sizes[2];
  const Buffer<half> a(m, k), b(k, n), c(m, n);
  a.randomise(randomFloat, 1);
  b.randomise(randomFloat, 2);
  multiplyOnHost(a.host, b.host, c.host);

  // The sums are FP32's, and rounding them to half may go either way.
  Ladder ladder(options, c, operations(2.0 * m * n * k), {1e-6 * k, 1.0 / 1024});
#ifdef WITH_PEERS
  cublasAsPeer(ladder, a.device, b.device, c.device, CUDA_R_16F);
#endif
  const auto step = [&](const char* name, auto kernel, int tileRows, int tileCols, int shared = 0) {
    const dim3 grid(ceilDiv(n, tileCols), ceilDiv(m, tileRows));
    ladder.step(name, [&] { kernel<<<grid, kThreads, shared>>>(a.device, b.device, c.device); });
  };
  step("fragments", fragments, 32, 16);
  step("tiled", tiled<false>, 64, 64);
  step("swizzled", tiled<true>, 64, 64);
  // A block gets more than 48 KiB of shared memory only on request.
  constexpr int kBytes = kStages * sizeof(Stage);
  check(cudaFuncSetAttribute(pipelined, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  step("pipelined", pipelined, 128, 128, kBytes);
  return ladder.exitStatus();
}
