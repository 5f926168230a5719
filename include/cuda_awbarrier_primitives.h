// Barriers in shared memory, at which a thread arrives first and waits later. The C++ interface,
// cuda::barrier, is in <cuda/barrier>.
#pragma once
#pragma GCC system_header

#ifdef __CUDA__

typedef unsigned long __mbarrier_t;
typedef unsigned long __mbarrier_token_t;

LOCKSTEP_DEVICE unsigned __mbarrier_maximum_count() { return (1 << 20) - 1; }

LOCKSTEP_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned arrivals)
    LOCKSTEP_NEEDS_ARCH(80) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(arrivals) : "memory");
}
LOCKSTEP_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) LOCKSTEP_NEEDS_ARCH(80) {
  asm volatile("mbarrier.inval.b64 [%0];" ::"l"(barrier) : "memory");
}

#define LOCKSTEP_ARRIVE(name, instruction)                                                 \
  LOCKSTEP_DEVICE __mbarrier_token_t name(__mbarrier_t* barrier) LOCKSTEP_NEEDS_ARCH(80) { \
    __mbarrier_token_t token;                                                              \
    asm volatile(instruction ".b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory");    \
    return token;                                                                          \
  }
LOCKSTEP_ARRIVE(__mbarrier_arrive, "mbarrier.arrive")
LOCKSTEP_ARRIVE(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
#undef LOCKSTEP_ARRIVE

// Each tells whether a phase is complete. `operands` follow the barrier's address, from %2 on.
#define LOCKSTEP_ASK(name, arch, parameters, instruction, operands, ...)           \
  LOCKSTEP_DEVICE bool name parameters LOCKSTEP_NEEDS_ARCH(arch) {                 \
    unsigned complete;                                                             \
    asm volatile("{ .reg .pred p; mbarrier." instruction ".b64 p, [%1], " operands \
                 "; selp.u32 %0, 1, 0, p; }"                                       \
                 : "=r"(complete)                                                  \
                 : "l"(barrier), __VA_ARGS__                                       \
                 : "memory");                                                      \
    return complete;                                                               \
  }
// clang-format off
LOCKSTEP_ASK(__mbarrier_test_wait, 80, (__mbarrier_t* barrier, __mbarrier_token_t token),
    "test_wait", "%2", "l"(token))
LOCKSTEP_ASK(__mbarrier_test_wait_parity, 80, (__mbarrier_t* barrier, bool parity),
    "test_wait.parity", "%2", "r"(unsigned(parity)))
LOCKSTEP_ASK(__mbarrier_try_wait, 90,
    (__mbarrier_t* barrier, __mbarrier_token_t token, unsigned nanoseconds),
    "try_wait", "%2, %3", "l"(token), "r"(nanoseconds))
LOCKSTEP_ASK(__mbarrier_try_wait_parity, 90,
    (__mbarrier_t* barrier, bool parity, unsigned nanoseconds),
    "try_wait.parity", "%2, %3", "r"(unsigned(parity)), "r"(nanoseconds))
// clang-format on
#undef LOCKSTEP_ASK

#endif
