// Cooperative groups: tiles narrower and wider than a warp, scattered lanes, partitions, and
// copies.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cstdio>

namespace cg = cooperative_groups;

const int kThreads = 256, kRows = 48;

struct Recorder {
  int* cell;
  __device__ Recorder& operator<<(long long value) {
    *cell = value;
    cell += kThreads;
    return *this;
  }
};

struct Span {
  int low, high;
  short count;
};

template <class Group = cg::thread_group>
__device__ int sumThroughShared(Group group, int* scratch, int value) {
  int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    scratch[rank] = value;
    group.sync();
    if (rank < half) value += scratch[rank + half];
    cg::sync(group);
  }
  return rank == 0 ? value : -1;
}

__global__ void tiles(int* out) {
  __shared__ int scratch[kThreads];
  __shared__ cg::block_tile_memory<kThreads> memory;
  cg::thread_block block = cg::this_thread_block(memory);
  int i = block.thread_rank(), v = i * 37 % 101;
  Recorder record{out + i};
  record << sumThroughShared<cg::thread_group>(block, scratch, v)
         << sumThroughShared(cg::tiled_partition(block, 16), scratch + i / 16 * 16, v);

  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto four = cg::tiled_partition<4>(warp);
  auto join = [](Span a, Span b) {
    return Span{min(a.low, b.low), max(a.high, b.high), short(a.count + b.count)};
  };
  Span span = cg::reduce(four, Span{v, v, 1}, join);
  record << warp.meta_group_rank() * 100 + warp.meta_group_size()
         << span.low * 1000 + span.high + span.count
         << four.shfl_up(v, 1) + four.shfl_xor(v, 2) * 1000 << four.match_any(v % 2)
         << four.any(v < 9) + 2 * four.all(v > 9) << cg::inclusive_scan(warp, v, cg::greater<int>())
         << cg::exclusive_scan(four, v, cg::bit_xor<int>())
         << __float_as_int(cg::reduce(warp, 1.0f / (v + 1), cg::plus<float>()))
         << cg::invoke_one_broadcast(four, [&] { return i / 4; });

  auto wide = cg::tiled_partition<128>(block);
  auto pair = cg::tiled_partition<64>(wide);
  record << wide.thread_rank() * 100 + pair.meta_group_rank() * 10 + pair.meta_group_size()
         << cg::reduce(wide, v, cg::plus<int>()) << cg::inclusive_scan(pair, v)
         << cg::exclusive_scan(wide, v) << wide.shfl(v, 77)
         << pair.any(i == 70) + 2 * pair.all(i != 3);
  block.sync();
  record << sumThroughShared(pair, scratch + i / 64 * 64, v);
}

__global__ void scattered(int* out) {
  int i = threadIdx.x, v = i * 37 % 101;
  Recorder record{out + i};
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  cg::coalesced_group part = cg::binary_partition(warp, v % 3 == 0);
  cg::coalesced_group same = cg::labeled_partition(part, v % 4);
  cg::coalesced_group four = cg::tiled_partition(part, 4);
  record << part.size() * 100 + part.thread_rank()
         << part.meta_group_rank() * 10 + part.meta_group_size()
         << same.meta_group_rank() * 10 + same.meta_group_size()
         << four.meta_group_rank() * 10 + four.meta_group_size()
         << four.size() * 10 + four.thread_rank() << part.ballot(v & 4) << part.match_any(v % 5)
         << part.shfl(v, 2) << part.shfl_up(v, 2) * (part.thread_rank() >= 2)
         << part.shfl_down(v, 3) * (part.thread_rank() + 3 < part.size())
         << cg::reduce(same, v, cg::less<int>()) << cg::exclusive_scan(part, v);
  warp.sync();
  if (v % 2) record << cg::coalesced_threads().size();
}

__global__ void copies(int* out) {
  __shared__ __align__(16) int staged[kThreads], padded[kThreads][2];
  cg::thread_block block = cg::this_thread_block();
  int i = block.thread_rank();
  Recorder record{out + i};
  record << i * i;
  staged[i] = -1;
  block.sync();
  cg::memcpy_async(block, staged, out + 1, 100 * sizeof(int));
  cg::memcpy_async(block, staged + 128, 64, out, 200);
  cg::wait(block);
  __pipeline_memcpy_async(padded[i], out + i / 2 * 2, 8, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  record << staged[i] << padded[i][0] + padded[i][1];
}

void report(const char* name, void (*kernel)(int*), dim3 block) {
  static int rows[kRows][kThreads];
  int* out;
  cudaMalloc(&out, sizeof rows);
  cudaMemset(out, 0, sizeof rows);
  kernel<<<1, block>>>(out);
  printf("%s: %s\n", name,
         cudaGetErrorName(cudaMemcpy(rows, out, sizeof rows, cudaMemcpyDeviceToHost)));
  for (auto& row : rows) {
    unsigned sum = 0;
    for (int value : row) sum = sum * 31 + value;
    if (sum != 0) printf("%d %d %d %d checksum %08x\n", row[0], row[1], row[70], row[255], sum);
  }
}

int main() {
  report("tiles", tiles, dim3(16, 8, 2));
  report("scattered", scattered, kThreads);
  report("copies", copies, kThreads);
}
