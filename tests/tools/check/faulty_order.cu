// Each case lacks some order that PTX's memory model asks for. The comment on its line names the kind.
#include "cases.h"
#include "locks.h"

KERNEL(volatile_counter, 4, 1) {
  volatile int* count = data;
  *count = *count + 1;  // race
}
KERNEL(volatile_winner, 4, 1) {
  volatile int* winner = data;
  *winner = blockIdx.x + 1;  // race
}
KERNEL(tested_and_then_set, 4, 1) {
  volatile int* taken = data + 1;
  if (*taken != 0) return;
  *taken = 1;  // race
}
KERNEL(no_fence_after_the_flag, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 5;
    __threadfence();
    atomicExch(data, 1);
  } else {
    while (atomicOr(data, 0) == 0) {}
    data[2] = data[1];  // race
  }
}
KERNEL(fence_for_one_block_only, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 5;
    __threadfence_block();
    atomicExch(data, 1);
  } else {
    while (atomicOr(data, 0) == 0) {}
    __threadfence();
    data[2] = data[1];  // race
  }
}
KERNEL(fence_of_a_bystander, 2, 64) {
  if (blockIdx.x == 0) {
    if (threadIdx.x == 0) data[1] = 5;
    if (threadIdx.x == 32) __threadfence();
    if (threadIdx.x == 32) atomicExch(data, 1);
  } else if (threadIdx.x == 0) {
    while (atomicOr(data, 0) == 0) {}
    __threadfence();
    data[2] = data[1];  // race
  }
}
KERNEL(written_after_unlocking, 2, 1) {
  lock(data);
  data[1] += 1;
  unlock(data);
  if (blockIdx.x == 1) data[1] = 0;  // race
}
KERNEL(first_holder_forgets_its_fence, 2, 1) {
  while (atomicCAS(data, 0, 1) != 0) {}
  if (blockIdx.x == 1) __threadfence();
  data[1] += 1;  // race
  unlock(data);
}
KERNEL(maximum_looked_at_first, 2, 1) {
  for (int value = 1; value < 3; ++value) {
    if (data[0] < 2) atomicMax(data, 2);  // race
  }
}
KERNEL(barrier_for_half_of_a_block, 1, 64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  if (threadIdx.x < 32) __syncthreads();  // barrier
  if (threadIdx.x == 0) data[0] = tile[0];
}
