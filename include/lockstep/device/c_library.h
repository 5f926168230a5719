// The part of the C library that kernels may call. The device itself provides vprintf, which clang
// turns printf into, as well as malloc, free and __assertfail.
#pragma once

#include "lockstep/device/support.h"

extern "C" {
__attribute__((device, format(printf, 1, 2))) int printf(const char* format, ...);
__attribute__((device, malloc)) void* malloc(size_t bytes) noexcept;
__attribute__((device)) void free(void* memory) noexcept;
__attribute__((device)) void __assertfail(const char* condition, const char* file, unsigned line,
                                          const char* function, size_t characterBytes);
}

/// What glibc's assert macro calls.
LOCKSTEP_DEVICE void __assert_fail(const char* condition, const char* file, unsigned line,
                                   const char* function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

LOCKSTEP_DEVICE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
LOCKSTEP_DEVICE void* memset(void* to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}

LOCKSTEP_DEVICE long clock() { return __nvvm_read_ptx_sreg_clock64(); }

LOCKSTEP_DEVICE long long llabs(long long x) { return x < 0 ? 0ull - x : x; }
LOCKSTEP_DEVICE long labs(long x) { return llabs(x); }
LOCKSTEP_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
LOCKSTEP_DEVICE long abs(long x) { return llabs(x); }
LOCKSTEP_DEVICE long long abs(long long x) { return llabs(x); }

namespace std {
using ::abs;
using ::clock;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std
