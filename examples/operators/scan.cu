// Inclusive scan: out[i] = in[0] + ... + in[i], of unsigned elements, so modulo 2^32.
#ifdef WITH_PEERS
#include <cub/device/device_scan.cuh>
#endif

#include "common/cub_peer.h"
#include "common/reduce.h"

constexpr int kThreads = 256;

// Step 1. Add to each element the one 1 before it, then 2, 4, 8 ... before it. That is a launch,
// and a pass over all the memory, for each doubling.
__global__ void addEarlier(const unsigned* in, unsigned* out, int count, int distance) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

void doubling(const unsigned* in, unsigned* out, unsigned* spare, int count) {
  int passes = 1;
  while (1 << passes < count) ++passes;
  for (int pass = 0; pass < passes; ++pass) {
    unsigned* target = (passes - pass) % 2 == 1 ? out : spare;
    addEarlier<<<ceilDiv(count, kThreads), kThreads>>>(in, target, count, 1 << pass);
    in = target;
  }
}

// The same doubling among the registers of a warp.
__device__ unsigned warpScan(unsigned value) {
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % kWarp >= distance) value += earlier;
  }
  return value;
}

struct WarpSums {
  unsigned earlier, all;
};

// Sums the totals of the block's warps, each of which its last lane passes.
__device__ WarpSums sumWarps(unsigned total) {
  __shared__ unsigned totals[kWarp];
  const int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  if (lane == kWarp - 1) totals[warp] = total;
  __syncthreads();
  const unsigned mine = lane < blockDim.x / kWarp ? totals[lane] : 0, sum = warpScan(mine);
  return {__shfl_sync(kAllLanes, sum - mine, warp), __shfl_sync(kAllLanes, sum, kWarp - 1)};
}

// Step 2. Each block scans a tile. The tiles' totals are scanned in the same way, and added to the
// tiles after them. The data is read and written twice.
__global__ void scanTiles(const unsigned* in, unsigned* out, unsigned* totals, int count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const unsigned sum = warpScan(i < count ? in[i] : 0);
  const WarpSums warps = sumWarps(sum);
  if (i < count) out[i] = warps.earlier + sum;
  if (threadIdx.x == 0) totals[blockIdx.x] = warps.all;
}

__global__ void addTotals(unsigned* out, const unsigned* totals, int count) {
  const int i = (blockIdx.x + 1) * kThreads + threadIdx.x;
  if (i < count) out[i] += totals[blockIdx.x];
}

void twoPasses(const unsigned* in, unsigned* out, unsigned* totals, int count) {
  const int tiles = ceilDiv(count, kThreads);
  scanTiles<<<tiles, kThreads>>>(in, out, totals, count);
  if (tiles == 1) return;
  twoPasses(totals, totals, totals + tiles, tiles);
  addTotals<<<tiles - 1, kThreads>>>(out, totals, count);
}

// Step 3. One pass, by Merrill and Garland's "decoupled look-back". A block posts its tile's total
// as soon as it has it. Then it adds up the posts of earlier tiles, back to one that already
// includes everything before it, and posts such a sum itself. A post's kind and sum are one word,
// so a reader sees both or neither.
using Post = unsigned long long;
constexpr Post kNotYet = 0, kOwnTile = 1ULL << 32, kFromStart = 2ULL << 32;

// One warp calls this, and gets the sum of all earlier tiles. It reads 32 posts at a time.
__device__ unsigned lookBack(volatile Post* posts, int tile, unsigned total) {
  const int lane = threadIdx.x;
  if (lane == 0) posts[tile] = kOwnTile | total;
  __nanosleep(500);  // Gives the tiles just before time to post, which spares some polling.
  unsigned earlier = 0, complete = 0;
  for (int other = tile - 1 - lane; complete == 0; other -= kWarp) {
    Post post = kFromStart;  // Before the first tile, the sum is 0.
    do {
      if (other >= 0) post = posts[other];
    } while (__any_sync(kAllLanes, post == kNotYet));
    complete = __ballot_sync(kAllLanes, post >= kFromStart);
    if (complete == 0 || lane < __ffs(complete)) earlier += unsigned(post);
  }
  earlier = warpReduce(earlier, Add());
  if (lane == 0) posts[tile] = kFromStart | (earlier + total);
  return earlier;
}

// A thread has kLoads groups of 4 elements. Step 4 raises that from 1 to 8: a block moves no data
// while it looks back, so larger tiles waste less, and the bounds leave room for 4 blocks to take
// turns.
template <int kLoads>
__global__ void __launch_bounds__(kThreads, 4)
    onePass(const unsigned* in, unsigned* out, Post* posts, unsigned* tickets, int count) {
  // Blocks may start in any order. With tickets, a block waits only for some that have started.
  __shared__ unsigned ticket, earlierTiles;
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const int tile = ticket, lane = threadIdx.x % kWarp;
  // A warp takes a run of the tile, of which each of its loads covers kStride elements.
  constexpr int kStride = 4 * kWarp, kTile = 4 * kLoads * kThreads;
  const int first = tile * kTile + threadIdx.x / kWarp * kLoads * kStride + 4 * lane;
  const bool whole = (tile + 1) * kTile <= count;

  alignas(16) unsigned x[kLoads][4];
  if (whole) {
#pragma unroll
    for (int j = 0; j < kLoads; ++j) as<uint4>(x[j]) = as<const uint4>(in[first + j * kStride]);
  } else {
#pragma unroll
    for (int j = 0; j < 4 * kLoads; ++j) {
      const int i = first + j / 4 * kStride + j % 4;
      x[j / 4][j % 4] = i < count ? in[i] : 0;
    }
  }

  unsigned run = 0;  // The sum of the warp's loads so far.
#pragma unroll
  for (auto& four : x) {
    const unsigned mine = four[0] + four[1] + four[2] + four[3], sum = warpScan(mine);
    four[0] += run + sum - mine;
    for (int i = 1; i < 4; ++i) four[i] += four[i - 1];
    run += __shfl_sync(kAllLanes, sum, kWarp - 1);
  }
  const WarpSums warps = sumWarps(run);
  if (threadIdx.x < kWarp) {
    const unsigned sum = lookBack(posts, tile, warps.all);
    if (lane == 0) earlierTiles = sum;
  }
  __syncthreads();

  const unsigned earlier = earlierTiles + warps.earlier;
#pragma unroll
  for (int j = 0; j < 4 * kLoads; ++j) x[j / 4][j % 4] += earlier;
  if (whole) {
#pragma unroll
    for (int j = 0; j < kLoads; ++j) as<uint4>(out[first + j * kStride]) = as<uint4>(x[j]);
  } else {
#pragma unroll
    for (int j = 0; j < 4 * kLoads; ++j) {
      const int i = first + j / 4 * kStride + j % 4;
      if (i < count) out[i] = x[j / 4][j % 4];
    }
  }
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"COUNT", 1 << 18, 1 << 26}});
  const int count = options.sizes[0];
  const Buffer<unsigned> in(count), out(count), spare(count);
  in.randomise(randomBits, 1);
  out[0] = in[0];
  for (int i = 1; i < count; ++i) out[i] = out[i - 1] + in[i];

  Ladder ladder(options, out, bytesMoved(8.0 * count));
  unsigned *from = in.device.data, *to = out.device.data;
#ifdef WITH_PEERS
  cubAsPeer(ladder, [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, from, to, count);
  });
#endif
  ladder.step("doubling", [&] { doubling(from, to, spare.device.data, count); });
  ladder.step("twoPasses", [&] { twoPasses(from, to, spare.device.data, count); });
  const auto step = [&](const char* name, auto kernel, int loads) {
    const int tiles = ceilDiv(count, 4 * loads * kThreads);
    const Buffer<Post> posts(tiles + 1);  // The last word counts the tickets.
    ladder.step(name, [&] {
      posts.clearOnDevice();
      Post* first = posts.device.data;
      kernel<<<tiles, kThreads>>>(from, to, first, reinterpret_cast<unsigned*>(first + tiles),
                                  count);
    });
  };
  step("onePass", onePass<1>, 1);
  step("largeTiles", onePass<8>, 8);
  return ladder.exitStatus();
}
