#include "tools/debug/stacks.h"

#include <ucontext.h>

#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <utility>

namespace lockstep::debug {

Session session;

static_assert(offsetof(Session, current) == 0 && offsetof(Session, scheduler) == 8 &&
                  offsetof(Session, inStep) == 16 && offsetof(Thread, registers) == 0,
              "the assembly below knows these");

// Saves the registers at (%rdi), as they will be after this call.
#define SAVE_REGISTERS                                                              \
  "mov (%rsp), %rax; mov %rax, 0(%rdi); lea 8(%rsp), %rax; mov %rax, 8(%rdi);"      \
  "mov %rbp, 16(%rdi); mov %rbx, 24(%rdi); mov %r12, 32(%rdi); mov %r13, 40(%rdi);" \
  "mov %r14, 48(%rdi); mov %r15, 56(%rdi);"
#define RESUME_REGISTERS                                                            \
  "mov 16(%rsi), %rbp; mov 24(%rsi), %rbx; mov 32(%rsi), %r12; mov 40(%rsi), %r13;" \
  "mov 48(%rsi), %r14; mov 56(%rsi), %r15; mov 8(%rsi), %rsp; jmp *0(%rsi);"
#define CURRENT_THREAD "mov lockstep_debug_session(%rip), %rdi;"
#define PAUSE \
  CURRENT_THREAD "mov lockstep_debug_session+8(%rip), %rsi;" SAVE_REGISTERS RESUME_REGISTERS

[[gnu::naked]] void switchStacks(Registers*, const Registers*) {
  asm(SAVE_REGISTERS RESUME_REGISTERS);
}

[[gnu::naked]] void pause() { asm(PAUSE); }

[[gnu::naked]] void pauseIfInStep() {
  asm("cmpl $0, lockstep_debug_session+16(%rip); jne 1f; ret; 1:" PAUSE);
}

[[gnu::naked]] void notePlace() { asm(CURRENT_THREAD SAVE_REGISTERS "ret"); }

Registers startAt(uint64_t function, uint64_t top) {
  const uint64_t returnAddress = (top & ~uint64_t{15}) - sizeof(uint64_t);
  *reinterpret_cast<uint64_t*>(returnAddress) = 0;
  return {.rip = function, .rsp = returnAddress};
}

namespace {

// Only the return from a handler changes all registers and delivers a pending signal in one step.
// So a first signal, which gdb passes on in silence, sets up the one that the user sees.
constexpr int kQuietSignal = SIGPROF;

struct {
  Registers place;
  int signal;
  struct sigaction quietAction;
  sigjmp_buf back;
} request;

void enterPlace(int, siginfo_t*, void* state) {
  sigaction(kQuietSignal, &request.quietAction, nullptr);
  auto& interrupted = *static_cast<ucontext_t*>(state);
  const Registers& place = request.place;
  for (const auto& [index, value] : {std::pair(REG_RIP, place.rip),
                                     {REG_RSP, place.rsp},
                                     {REG_RBP, place.rbp},
                                     {REG_RBX, place.rbx},
                                     {REG_R12, place.r12},
                                     {REG_R13, place.r13},
                                     {REG_R14, place.r14},
                                     {REG_R15, place.r15}}) {
    interrupted.uc_mcontext.gregs[index] = static_cast<greg_t>(value);
  }
  sigdelset(&interrupted.uc_sigmask, request.signal);
  raise(request.signal);
}

}  // namespace

void signalAt(const Registers& place, int signal) {
  request.place = place;
  request.signal = signal;
  struct sigaction leave = {}, enter = {}, before = {};
  leave.sa_handler = [](int) { siglongjmp(request.back, 1); };
  enter.sa_sigaction = enterPlace;
  enter.sa_flags = SA_SIGINFO;
  sigfillset(&enter.sa_mask);
  // gdb keeps an interruption to itself, so the program's handler can stay.
  sigaction(signal, signal != SIGINT ? &leave : nullptr, &before);
  if (sigsetjmp(request.back, 1) == 0) {
    sigaction(kQuietSignal, &enter, &request.quietAction);
    raise(kQuietSignal);
  }
  sigaction(signal, &before, nullptr);
}

}  // namespace lockstep::debug
