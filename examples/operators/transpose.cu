// Transpose: out(col, row) = in(row, col). A copy, but for the order of the addresses.
#include "common/ladder.h"

// Step 1. A warp reads 32 neighbours in a row, and writes them down a column: 32 sectors, not 4.
__global__ void naive(Matrix<float> in, Matrix<float> out) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (in.contains(row, col)) out(col, row) = in(row, col);
}

// Step 2, with no padding. A block turns a tile round in shared memory, so that it both reads and
// writes along rows. But shared memory has 32 banks, word i is in bank i % 32, and a bank serves
// one word at a time. A column of a tile that is 32 wide lies in one bank, and takes 32 turns.
//
// Step 3, with a padding of 1. One unused word in each row moves the next row on by a bank.
template <int kPadding>
__global__ void tiled(Matrix<float> in, Matrix<float> out) {
  __shared__ float tile[32][32 + kPadding];
  const int top = blockIdx.y * 32, left = blockIdx.x * 32, x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = loadOrZero<float>(in, top + y, left + x);
  __syncthreads();
  storeIfInside(out, left + y, top + x, tile[x][y]);
}

// Step 4. With one load for each thread, too few bytes are on their way to keep memory busy. Here a
// thread has 16 loads that do not depend on each other.
constexpr int kTile = 64, kBlockRows = 8;

__global__ void large(Matrix<float> in, Matrix<float> out) {
  __shared__ float tile[kTile][kTile + 1];
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  const auto forMyElements = [](auto visit) {
#pragma unroll
    for (int y = 0; y < kTile; y += kBlockRows) {
#pragma unroll
      for (int x = 0; x < kTile; x += 32) visit(y + threadIdx.y, x + threadIdx.x);
    }
  };
  forMyElements([&](int y, int x) { tile[y][x] = loadOrZero<float>(in, top + y, left + x); });
  __syncthreads();
  forMyElements([&](int y, int x) { storeIfInside(out, left + y, top + x, tile[x][y]); });
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"ROWS", 512, 8192}, {"COLUMNS", 512, 8192}});
  const int rows = options.sizes[0], cols = options.sizes[1];
  const Buffer<float> in(rows, cols), out(cols, rows);
  in.randomise(randomFloat, 1);
  out.compute([&](int row, int col) { return in.host(col, row); });

  Ladder ladder(options, out, bytesMoved(8.0 * rows * cols));
  const auto step = [&](const char* name, auto kernel, int tile, int blockRows) {
    const dim3 grid(ceilDiv(cols, tile), ceilDiv(rows, tile)), block(32, blockRows);
    ladder.step(name, [&] { kernel<<<grid, block>>>(in.device, out.device); });
  };
  ladder.copyAsPeer();
  step("naive", naive, 32, 32);
  step("tiled", tiled<0>, 32, 32);
  step("padded", tiled<1>, 32, 32);
  step("large", large, kTile, kBlockRows);
  return ladder.exitStatus();
}
