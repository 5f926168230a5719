// Each case has one fault within a kernel. The comment on its line names the kind.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include "cases.h"
#include "locks.h"

namespace cg = cooperative_groups;

struct Bucket {
  int items[4];
  int count;
};
KERNEL(member_of_a_shared_struct, 1, 5) {
  __shared__ Bucket bucket;
  bucket.items[threadIdx.x] = 1;  // out-of-bounds
}
KERNEL(member_of_a_global_struct, 1, 5) {
  reinterpret_cast<Bucket*>(data)[1].items[threadIdx.x] = 1;  // out-of-bounds
}
KERNEL(column_of_a_tile, 1, 8) {
  __shared__ int tile[4][8];
  tile[data[0] + 1][threadIdx.x + 1] = 1;  // out-of-bounds
}
template <int kSize>
__device__ int lastOf(int index) {
  int table[kSize] = {};
  return table[index - 1];  // out-of-bounds
}
KERNEL(before_a_local_array, 1, 1) { data[0] = lastOf<6>(data[0]); }
__device__ int firstTable[32], secondTable[32];
KERNEL(into_next_device_variable, 1, 33) {
  data[threadIdx.x] = firstTable[threadIdx.x] + secondTable[0];  // out-of-bounds
}
KERNEL(one_lane_of_a_later_warp, 4, 64) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  atomicAdd(&data[i == 200 ? -1 : i], 1);  // out-of-bounds
}
KERNEL(past_a_heap_block, 1, 1) {
  int* block = new int[3];
  block[3] = 1;  // out-of-bounds
}
KERNEL(second_part_of_dynamic_shared, 1, 32, 128 + 64) {
  extern __shared__ int parts[];
  float* second = reinterpret_cast<float*>(parts + 32);
  second[threadIdx.x] = 1;  // out-of-bounds
}

KERNEL(ints_after_chars, 1, 1, 64) {
  extern __shared__ char bytes[];
  *reinterpret_cast<int*>(bytes + 3 + data[0]) = 1;  // misaligned
}
KERNEL(vector_in_a_later_warp, 1, 64) {
  const int2 pair = *reinterpret_cast<int2*>(data + 2 * threadIdx.x + threadIdx.x / 40);  // misaligned
  data[192 + threadIdx.x] = pair.x;
}
KERNEL(vector_from_a_padded_tile, 1, 2) {
  __shared__ float tile[2][5];
  *reinterpret_cast<float4*>(&tile[threadIdx.x][0]) = make_float4(1, 2, 3, 4);  // misaligned
}
KERNEL(local_bytes_as_a_double, 1, 1) {
  alignas(8) char buffer[16] = {};
  data[0] = *reinterpret_cast<double*>(buffer + 4 + data[0]);  // misaligned
}

KERNEL(heap_freed_by_every_thread, 1, 2) {
  __shared__ void* block;
  if (threadIdx.x == 0) block = malloc(8);
  __syncthreads();
  free(block);  // invalid-free
}
KERNEL(kernel_frees_the_hosts_allocation, 1, 1) {
  free(data);  // invalid-free
}

struct Sums {
  int count;
  float total;
};
KERNEL(member_never_set, 1, 1) {
  Sums sums;
  sums.count = 1;
  data[0] = sums.total / sums.count;  // uninitialized
}
KERNEL(through_a_shuffle, 1, 32) {
  int value;
  if (threadIdx.x == 1) value = 7;
  data[threadIdx.x] = __shfl_sync(~0u, value, 0) + 1;  // uninitialized
}
KERNEL(printed, 1, 1) {
  __shared__ int unset;
  printf("%d\n", unset);  // uninitialized
}
KERNEL(as_an_index, 1, 32, 128) {
  extern __shared__ int order[];
  if (threadIdx.x < 31) order[threadIdx.x] = 0;
  data[threadIdx.x] = data[128 + order[threadIdx.x] % 32];  // uninitialized
}
KERNEL(shared_of_the_block_before, 2, 32) {
  __shared__ int kept[32];
  if (blockIdx.x == 0) kept[threadIdx.x] = 1;
  data[blockIdx.x * 32 + threadIdx.x] = kept[threadIdx.x] * 3;  // uninitialized
}
KERNEL(fresh_heap_block, 1, 1) {
  int* block = static_cast<int*>(malloc(8));
  data[0] = block[1] + 1;  // uninitialized
}
KERNEL(shared_maximum_never_cleared, 1, 32) {
  __shared__ int most;
  atomicMax(&most, threadIdx.x);  // uninitialized
}

KERNEL(in_place_across_blocks, 2, 64) {
  const int i = blockIdx.x * 64 + threadIdx.x, next = data[i + 1];
  __syncthreads();
  data[i] = next + 1;  // race
}
KERNEL(broadcast_overwritten, 1, 64) {
  __shared__ int pivot;
  if (threadIdx.x == 0) pivot = 1;
  __syncthreads();
  data[threadIdx.x] = pivot;
  if (threadIdx.x == 63) pivot = 2;  // race
}
KERNEL(broadcast_overwritten_within_a_warp, 1, 32) {
  for (int round = 0; round < 2; ++round) {
    __syncthreads();
    data[1 + threadIdx.x] = data[0];
  }
  if (threadIdx.x == 31) data[0] = 2;  // race
}
KERNEL(syncwarp_between_warps, 1, 64) {
  __shared__ int values[64];
  values[threadIdx.x] = 1;
  __syncwarp();
  data[threadIdx.x] = values[63 - threadIdx.x];  // race
}
KERNEL(tile_sync_for_the_whole_block, 1, 32) {
  __shared__ int values[32];
  values[threadIdx.x] = 1;
  cg::tiled_partition<8>(cg::this_thread_block()).sync();
  data[threadIdx.x] = values[threadIdx.x ^ 8];  // race
}
KERNEL(plain_read_of_a_counter, 2, 64) {
  atomicAdd(data, 1);
  __syncthreads();
  if (blockIdx.x == 1) data[1 + threadIdx.x] = data[0];  // race
}
KERNEL(atomics_after_a_plain_read, 3, 64) {
  if (blockIdx.x == 1) data[1 + threadIdx.x] = data[0];
  if (blockIdx.x != 1) atomicAdd(data + (blockIdx.x == 0 ? 99 : 0), 1);  // race
}
KERNEL(block_atomics_of_two_blocks, 2, 1) {
  atomicAdd_block(data, 1);  // race
}
KERNEL(wide_over_narrow, 1, 64) {
  if (threadIdx.x < 32) reinterpret_cast<int4*>(data)[threadIdx.x] = make_int4(1, 2, 3, 4);
  if (threadIdx.x == 40) data[200] = reinterpret_cast<char*>(data)[77];  // race
}
KERNEL(neighbouring_bytes_read, 1, 64) {
  __shared__ char letters[64];
  letters[threadIdx.x] = threadIdx.x;
  data[threadIdx.x] = letters[threadIdx.x ^ 1];  // race
}
struct Bits {
  unsigned low : 4, high : 4;
};
KERNEL(bit_fields_of_one_byte, 1, 2) {
  Bits& bits = *reinterpret_cast<Bits*>(data);
  threadIdx.x == 0 ? bits.low = 1 : bits.high = 2;  // race
}
KERNEL(two_locks_for_one_sum, 2, 1) {
  lock(data + blockIdx.x);
  data[8] += 1;  // race
  unlock(data + blockIdx.x);
}
KERNEL(another_lock_released_later, 3, 1) {
  int* own = data + (blockIdx.x == 0 ? 0 : 1);
  lock(own);
  if (blockIdx.x != 1) data[8] += 1;  // race
  unlock(own);
}
KERNEL(write_after_unlocking, 2, 1) {
  lock(data);
  const int seen = data[1];
  unlock(data);
  data[1] = seen + 1;  // race
}
KERNEL(block_fence_for_another_block, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 5;
    __threadfence_block();
    atomicExch(data, 1);
  } else {
    while (atomicAdd(data, 0) == 0) {}
    data[2] = data[1];  // race
  }
}
KERNEL(copy_not_waited_for, 1, 32) {
  __shared__ int staged[32];
  __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  data[32 + threadIdx.x] = staged[threadIdx.x];  // race
}
KERNEL(one_stage_too_few_waited_for, 1, 32) {
  __shared__ int staged[2][32];
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&staged[stage][threadIdx.x], &data[threadIdx.x], 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  data[32 + threadIdx.x] = staged[1][threadIdx.x];  // race
}
KERNEL(barrier_before_the_wait, 1, 64) {
  __shared__ int staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  if (threadIdx.x >= 32) data[64 + threadIdx.x] = staged[threadIdx.x - 32];  // race
}

KERNEL(a_barrier_in_each_arm, 1, 64) {
  if (threadIdx.x % 2) {
    data[threadIdx.x] = 1;
    __syncthreads();  // barrier
  } else {
    __syncthreads();
    data[threadIdx.x] = 2;
  }
}
KERNEL(loop_counts_differ, 1, 64) {
  for (int i = threadIdx.x; i < 100; i += 64) {
    data[i] += 1;
    __syncthreads();  // barrier
  }
  data[128 + threadIdx.x] = 1;
}
KERNEL(group_sync_in_a_branch, 1, 64) {
  if (threadIdx.x < 40) cg::this_thread_block().sync();  // barrier
  data[threadIdx.x] = 1;
}
KERNEL(full_mask_in_a_branch, 1, 32) {
  int votes = 0;
  if (threadIdx.x < 12) votes = __ballot_sync(~0u, 1);  // barrier
  data[threadIdx.x] = votes;
}
KERNEL(source_outside_the_mask, 1, 32) {
  if (threadIdx.x < 16) data[threadIdx.x] = __shfl_sync(0xffff, 1, 20);  // barrier
}
KERNEL(lock_never_released, 2, 1) {
  while (atomicCAS(data, 0, 1) != 0) {}  // barrier
}
KERNEL(flag_set_after_the_barrier, 1, 64) {
  if (threadIdx.x == 0) {
    while (atomicAdd(data, 0) == 0) {}  // barrier
  }
  __syncthreads();
  atomicExch(data, 1);
}
