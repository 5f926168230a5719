// Asynchronous copies from global to shared memory. Before sm_80 they finish at once.
#pragma once
#pragma GCC system_header

#include "cuda_awbarrier_primitives.h"

#ifdef __CUDA__

/// `bytes` is 4, 8 or 16, and both addresses are aligned to it. The last `zeros` bytes are cleared
/// instead of copied.
LOCKSTEP_DEVICE void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes,
                                             size_t zeros = 0) {
#if __CUDA_ARCH__ >= 800
#define LOCKSTEP_COPY(size, level)                                          \
  case size:                                                                \
    asm volatile("cp.async." level ".shared.global [%0], [%1], " #size      \
                 ", %2;" ::"r"(unsigned(__cvta_generic_to_shared(shared))), \
                 "l"(global), "r"(unsigned(size - zeros))                   \
                 : "memory");                                               \
    break;
  switch (bytes) {
    LOCKSTEP_COPY(4, "ca")
    LOCKSTEP_COPY(8, "ca")
    LOCKSTEP_COPY(16, "cg")
    default: __trap();
  }
#undef LOCKSTEP_COPY
#else
  memcpy(__builtin_assume_aligned(shared, 4), __builtin_assume_aligned(global, 4), bytes - zeros);
  memset((char*)shared + bytes - zeros, 0, zeros);
#endif
}

LOCKSTEP_DEVICE void __pipeline_commit() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// The barrier's current phase also waits for this thread's copies so far.
LOCKSTEP_DEVICE void __pipeline_arrive_on(__mbarrier_t* barrier) LOCKSTEP_NEEDS_ARCH(80) {
  asm volatile("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(barrier) : "memory");
}

/// Waits for all but the latest `pending` batches. PTX needs a constant; waiting for more is safe.
LOCKSTEP_DEVICE void __pipeline_wait_prior([[maybe_unused]] size_t pending) {
#if __CUDA_ARCH__ >= 800
#define LOCKSTEP_WAIT(count)            \
  if (min(pending, size_t(4)) == count) \
    asm volatile("cp.async.wait_group " #count ";" ::: "memory");
  LOCKSTEP_WAIT(4)
  LOCKSTEP_WAIT(3)
  LOCKSTEP_WAIT(2)
  LOCKSTEP_WAIT(1)
  LOCKSTEP_WAIT(0)
#undef LOCKSTEP_WAIT
#endif
}

#endif
