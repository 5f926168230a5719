// Registers and instructions that C++ cannot name, for x86-64 and AArch64.
#pragma once

#include <ucontext.h>

#include <cfenv>
#include <csignal>
#include <cstdint>

namespace lockstep {

/// For each turn of a loop that waits for another core.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

/// For a scope, the thread rounds to nearest and keeps subnormals.
class DefaultFloatingPoint {
#if defined(__x86_64__)
 public:
  DefaultFloatingPoint() { __builtin_ia32_ldmxcsr(kDefault); }
  ~DefaultFloatingPoint() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  static constexpr unsigned kDefault = 0x1f80;
  unsigned saved_ = __builtin_ia32_stmxcsr();
#else
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

/// Until the end of the DefaultFloatingPoint.
inline void flushSubnormals() {
#if defined(__x86_64__)
  constexpr unsigned kFlushResultsAndInputs = 0x8040;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | kFlushResultsAndInputs);
#else
  constexpr uint64_t kFlushToZero = 1 << 24;
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | kFlushToZero));
#endif
}

/// Where a signal has interrupted a thread, from its handler's third argument.
struct Interruption {
  uint64_t instruction, stackPointer;

  explicit Interruption(const void* machineState) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(machineState)->uc_mcontext;
#if defined(__x86_64__)
    instruction = registers.gregs[REG_RIP];
    stackPointer = registers.gregs[REG_RSP];
#else
    instruction = registers.pc;
    stackPointer = registers.sp;
#endif
  }
};

/// What faulty code raises. A compiler's trap is an illegal instruction on x86, but a breakpoint on
/// Arm.
#if defined(__x86_64__)
constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
#else
constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
#endif

/// An x86 does not tell the address of a fault if no memory could have it.
inline bool hidesAddress(const siginfo_t& fault) { return fault.si_code == SI_KERNEL; }

}  // namespace lockstep
