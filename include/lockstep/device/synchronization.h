// Block barriers, memory fences, clocks and traps. __syncthreads itself is built into clang.
#pragma once

#include "lockstep/device/support.h"

LOCKSTEP_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
LOCKSTEP_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
LOCKSTEP_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
LOCKSTEP_DEVICE void __barrier_sync(unsigned id) { __nvvm_barrier_sync(id); }
LOCKSTEP_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  __nvvm_barrier_sync_cnt(id, threads);
}

LOCKSTEP_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
LOCKSTEP_DEVICE void __threadfence() { __nvvm_membar_gl(); }
LOCKSTEP_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

// For a kernel that may start before the previous one in its stream has ended.
LOCKSTEP_DEVICE void cudaGridDependencySynchronize() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
LOCKSTEP_DEVICE void cudaTriggerProgrammaticLaunchCompletion() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

LOCKSTEP_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
LOCKSTEP_DEVICE void __nanosleep(unsigned nanoseconds) { __nvvm_nanosleep(nanoseconds); }

LOCKSTEP_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
LOCKSTEP_DEVICE void __brkpt() { __builtin_debugtrap(); }
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))
