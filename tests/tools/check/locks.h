#pragma once

__device__ inline void lock(int* word) {
  while (atomicCAS(word, 0, 1) != 0) {}
  __threadfence();
}

__device__ inline void unlock(int* word) {
  __threadfence();
  atomicExch(word, 0);
}
