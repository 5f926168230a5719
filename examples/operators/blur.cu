// A blur of 9 by 9 pixels, first down the columns and then along the rows, each rounded to bytes.
// The pixels at the edges repeat beyond them.
//
//     lockstep run -O3 blur.cu -- --input photo.png --output blurred.png
#include "common/ladder.h"
#include "common/png.h"

using Image = Matrix<Pixel>;
constexpr int kRadius = 4, kTaps = 2 * kRadius + 1;
constexpr int kThreads = 256;

// A row of Pascal's triangle is close to a Gaussian. This one sums to 256.
__host__ __device__ constexpr unsigned weight(int tap) {
  constexpr unsigned kWeights[kTaps] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
  return kWeights[tap];
}

__host__ __device__ Pixel nearest(const Image& image, int row, int col) {
  return image(min(max(row, 0), image.rows - 1), min(max(col, 0), image.cols - 1));
}

// The weighted mean of pixel(0) ... pixel(8), channel by channel.
template <class PixelAt>
__device__ Pixel mix(PixelAt pixel) {
  unsigned sums[4] = {128, 128, 128, 128};
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) {
    const Pixel value = pixel(tap);
    for (int i = 0; i < 4; ++i) sums[i] += weight(tap) * (value >> 8 * i & 0xff);
  }
  return sums[0] >> 8 | sums[1] >> 8 << 8 | sums[2] >> 8 << 16 | sums[3] >> 8 << 24;
}

// Step 1. A thread for each pixel reads all 81 that it depends on.
__global__ void direct(Image in, Image out) {
  const int row = blockIdx.x, col = blockIdx.y * kThreads + threadIdx.x;
  const auto meanOfColumn = [&](int x) {
    return mix([&](int y) { return nearest(in, row + y - kRadius, col + x - kRadius); });
  };
  storeIfInside(out, row, col, mix(meanOfColumn));
}

// Step 2. Nine threads computed each column's mean. Compute it once, into an image between two
// launches: 18 reads, not 81. That is what "separable" buys.
template <int kDown, int kAcross>
__global__ void onePass(Image in, Image out) {
  const int row = blockIdx.x, col = blockIdx.y * kThreads + threadIdx.x;
  const auto neighbour = [&](int tap) {
    return nearest(in, row + (tap - kRadius) * kDown, col + (tap - kRadius) * kAcross);
  };
  storeIfInside(out, row, col, mix(neighbour));
}

// A channel's sum fits in 16 bits, so one multiplication can serve two channels of a word.
template <class PixelAt>
__device__ Pixel mixInPairs(PixelAt pixel) {
  constexpr unsigned kEvenBytes = 0x00ff00ff;
  unsigned even = 0x00800080, odd = 0x00800080;
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) {
    even += weight(tap) * (pixel(tap) & kEvenBytes);
    odd += weight(tap) * (pixel(tap) >> 8 & kEvenBytes);
  }
  return (even >> 8 & kEvenBytes) | (odd & ~kEvenBytes);
}

// Step 3. Both passes in one launch, with the image between them in shared memory, so that global
// memory is read and written once. Going down, a thread keeps a column in registers. Going across,
// it makes 4 pixels from 12. The block's outer columns are only its rim.
//
// Step 4 is the same kernel with mixInPairs, since arithmetic has become the limit.
constexpr int kTileRows = 16, kTileCols = kThreads - 2 * kRadius;

template <bool kInPairs>
__global__ void __launch_bounds__(kThreads) fused(Image in, Image out) {
  const auto mean = [](auto pixel) { return kInPairs ? mixInPairs(pixel) : mix(pixel); };
  __shared__ __align__(16) Pixel between[kTileRows][kThreads];
  const int top = blockIdx.y * kTileRows, left = blockIdx.x * kTileCols, t = threadIdx.x;

  Pixel column[kTileRows + 2 * kRadius];
#pragma unroll
  for (int y = 0; y < kTileRows + 2 * kRadius; ++y) {
    column[y] = nearest(in, top + y - kRadius, left + t - kRadius);
  }
#pragma unroll
  for (int y = 0; y < kTileRows; ++y) {
    between[y][t] = mean([&](int tap) { return column[y + tap]; });
  }
  __syncthreads();

  // The threads regroup as 4 rows of 64.
  const int x = t % (kThreads / 4) * 4;
  if (x >= kTileCols) return;
  for (int y = t / (kThreads / 4); y < kTileRows; y += 4) {
    alignas(16) Pixel line[4 + 2 * kRadius], results[4];
#pragma unroll
    for (int i = 0; i < 4 + 2 * kRadius; i += 4) as<uint4>(line[i]) = as<uint4>(between[y][x + i]);
#pragma unroll
    for (int i = 0; i < 4; ++i) results[i] = mean([&](int tap) { return line[i + tap]; });
    storeIfInside(out, top + y, left + x, as<uint4>(results));
  }
}

void passOnHost(const Buffer<Pixel>& in, const Buffer<Pixel>& out, int down, int across) {
  out.compute([&](int row, int col) {
    unsigned char channels[4];
    for (int i = 0; i < 4; ++i) {
      unsigned sum = 0;
      for (int at = -kRadius; at <= kRadius; ++at) {
        const Pixel pixel = nearest(in.host, row + at * down, col + at * across);
        sum += weight(at + kRadius) * (pixel >> 8 * i & 0xff);
      }
      channels[i] = (sum + 128) / 256;
    }
    return channels[0] | channels[1] << 8 | channels[2] << 16 | Pixel(channels[3]) << 24;
  });
}

int main(int argc, char** argv) {
  Options options(argc, argv, {{"ROWS", 128, 8192}, {"COLUMNS", 1024, 8192}}, true);
  const Image file = options.input != nullptr ? readPng(options.input) : Image{};
  if (file.data != nullptr) options.sizes = {file.rows, file.cols};
  const int rows = options.sizes[0], cols = options.sizes[1];
  const Buffer<Pixel> in(rows, cols), between(rows, cols), out(rows, cols);
  in.fill([&](int row, int col) { return file.data ? file(row, col) : randomBits(row, col); });
  std::free(file.data);
  passOnHost(in, between, 1, 0);
  passOnHost(between, out, 0, 1);

  Ladder ladder(options, out, bytesMoved(8.0 * rows * cols));
  const dim3 pixels(rows, ceilDiv(cols, kThreads));
  ladder.copyAsPeer();
  ladder.step("direct", [&] { direct<<<pixels, kThreads>>>(in.device, out.device); });
  ladder.step("separate", [&] {
    onePass<1, 0><<<pixels, kThreads>>>(in.device, between.device);
    onePass<0, 1><<<pixels, kThreads>>>(between.device, out.device);
  });
  const dim3 tiles(ceilDiv(cols, kTileCols), ceilDiv(rows, kTileRows));
  ladder.step("fused", [&] { fused<false><<<tiles, kThreads>>>(in.device, out.device); });
  ladder.step("inPairs", [&] { fused<true><<<tiles, kThreads>>>(in.device, out.device); });
  if (options.output != nullptr && ladder.exitStatus() == EXIT_SUCCESS) {
    writePng(options.output, ladder.result());
  }
  return ladder.exitStatus();
}
