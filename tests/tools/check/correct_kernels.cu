// The twins of faulty_kernels.cu: each is near a fault, but has none.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include "cases.h"
#include "locks.h"

namespace cg = cooperative_groups;

struct Open {
  int count;
  int items[1];
};
KERNEL(open_ended_member, 1, 8) { reinterpret_cast<Open*>(data)->items[threadIdx.x] = 1; }
KERNEL(tile_as_one_row, 1, 32) {
  __shared__ int tile[4][8];
  int own[2][2];
  tile[0][threadIdx.x] = 1;
  for (int i = 0; i < 4; ++i) own[0][i] = i;
  int sum = own[1][1];
  __syncthreads();
  const int width = 8 + data[255];
  for (const int* at = tile[1]; at != &tile[1][width]; ++at) sum += *at;
  data[threadIdx.x] = sum;
}
KERNEL(casts_into_plain_arrays, 1, 2) {
  __shared__ char odd[3], bytes[16];
  __shared__ float tile[2][8];
  odd[threadIdx.x] = 1;
  *reinterpret_cast<double*>(bytes + 8 * threadIdx.x) = 1;
  *reinterpret_cast<float4*>(&tile[threadIdx.x][4]) = make_float4(1, 2, 3, 4);
  int unaligned;
  memcpy(&unaligned, bytes + 8 * threadIdx.x + 1, sizeof unaligned);
  data[threadIdx.x] = unaligned + odd[threadIdx.x] + tile[threadIdx.x][5];
}
KERNEL(broadcast_of_one_lanes_value, 1, 32) {
  int value;
  if (threadIdx.x == 0) value = 7;
  data[threadIdx.x] = __shfl_sync(~0u, value, 0) + 1;
}
KERNEL(reduction_in_half_a_warp, 1, 32) {
  int sum = threadIdx.x;
  if (threadIdx.x < 16) {
    for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(0xffff, sum, step);
  }
  if (threadIdx.x == 0) data[0] = sum;
}
KERNEL(short_last_warp, 1, 40) {
  __shared__ int values[40];
  values[threadIdx.x] = 1;
  __syncwarp();
  data[threadIdx.x] = values[threadIdx.x ^ 1];
}
KERNEL(groups, 2, 64) {
  __shared__ int values[64];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  cg::memcpy_async(block, values, data + 128, sizeof values);
  cg::wait(block);
  values[threadIdx.x] += 1;
  tile.sync();
  int sum = cg::reduce(tile, values[threadIdx.x ^ 7], cg::plus<int>());
  if (threadIdx.x % 3 == 0) sum += cg::reduce(cg::coalesced_threads(), sum, cg::plus<int>());
  data[blockIdx.x * 64 + threadIdx.x] = sum;
}
KERNEL(a_lock_for_each_bucket, 4, 40) {
  lock(data + threadIdx.x);
  data[64 + threadIdx.x] += 1;
  unlock(data + threadIdx.x);
}
KERNEL(nested_locks, 3, 2) {
  lock(data);
  lock(data + 1 + threadIdx.x);
  data[8] += 1;
  unlock(data);
  data[9 + threadIdx.x] += 1;
  unlock(data + 1 + threadIdx.x);
}
KERNEL(one_thread_locks_for_its_block, 4, 64) {
  if (threadIdx.x == 0) lock(data);
  __syncthreads();
  data[1 + threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) unlock(data);
}
KERNEL(flags_passed_along, 4, 1) {
  if (blockIdx.x == 0) data[8] = 5;
  if (blockIdx.x > 0) {
    while (atomicAdd(data + blockIdx.x - 1, 0) == 0) {}
  }
  __threadfence();
  if (blockIdx.x == 3) data[9] = data[8];
  atomicExch(data + blockIdx.x, 1);
}
KERNEL(last_block_clears_the_counter, 4, 64) {
  __shared__ bool isLast;
  if (threadIdx.x == 0) data[1 + blockIdx.x] = 1;
  __threadfence();
  if (threadIdx.x == 0) isLast = atomicAdd(data, 1) == gridDim.x - 1;
  __syncthreads();
  if (isLast && threadIdx.x < 4) data[8 + threadIdx.x] = data[1 + threadIdx.x];
  if (isLast && threadIdx.x == 0) data[0] = 0;
}
KERNEL(lock_in_shared_memory, 2, 64) {
  __shared__ int word, sum;
  if (threadIdx.x == 0) word = sum = 0;
  __syncthreads();
  while (atomicCAS(&word, 0, 1) != 0) {}
  __threadfence_block();
  sum += 1;
  __threadfence_block();
  atomicExch(&word, 0);
  __syncthreads();
  data[blockIdx.x] = sum;
}
KERNEL(two_stages_in_flight, 1, 64) {
  __shared__ int staged[2][64];
  int sum = 0;
  for (int round = 0; round <= 3; ++round) {
    if (round < 3)
      __pipeline_memcpy_async(&staged[round % 2][threadIdx.x], &data[64 * round + threadIdx.x], 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (round > 0) sum += staged[(round - 1) % 2][63 - threadIdx.x];
    __syncthreads();
  }
  data[threadIdx.x] = sum;
}
KERNEL(copy_with_zero_fill, 1, 8) {
  __shared__ int4 staged[8];
  __pipeline_memcpy_async(&staged[threadIdx.x], data + 4 * threadIdx.x, 16, 12);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  data[64 + threadIdx.x] = staged[threadIdx.x].x + staged[threadIdx.x].w;
}
KERNEL(bytes_and_halves_of_shared_words, 2, 64) {
  reinterpret_cast<char*>(data)[2 * threadIdx.x + blockIdx.x] += 1;
  reinterpret_cast<short*>(data + 64)[2 * threadIdx.x + blockIdx.x] += 1;
}
KERNEL(named_barrier_for_two_warps, 1, 96) {
  __shared__ int values[64];
  if (threadIdx.x >= 64) return;
  values[threadIdx.x] = 1;
  asm volatile("bar.sync 1, 64;");
  data[threadIdx.x] = values[63 - threadIdx.x];
}
KERNEL(loop_ended_by_a_vote, 1, 64) {
  int left = threadIdx.x % 5;
  while (__syncthreads_or(left > 0)) data[threadIdx.x] += left-- > 0;
}
KERNEL(fence_on_the_other_side_of_a_barrier, 2, 64) {
  if (blockIdx.x == 0) data[1 + threadIdx.x] = 5;
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.x == 0) __threadfence(), atomicExch(data, 1);
  if (threadIdx.x == 0 && blockIdx.x == 1) {
    while (*static_cast<volatile int*>(data) == 0) {}
    __threadfence();
  }
  __syncthreads();
  if (blockIdx.x == 1) data[100 + threadIdx.x] = data[64 - threadIdx.x];
}
KERNEL(volatile_flag_raised_by_all, 4, 64) { *static_cast<volatile int*>(data) = 1; }
KERNEL(hash_that_wraps, 1, 32) { data[threadIdx.x] = (data[threadIdx.x] + 50000U) * 2654435761U; }
KERNEL(mask_of_lower_lanes, 1, 32) { data[threadIdx.x] = (1 << threadIdx.x) - 1; }
