#include "device/execution/trap.h"

#include <unistd.h>

#include <array>
#include <cinttypes>
#include <csetjmp>
#include <csignal>
#include <cstdio>

#include "device/base/observer.h"
#include "support/language.h"
#include "support/platform/processor.h"

namespace lockstep::device {
namespace {

struct Guard {
  sigjmp_buf exit;
  Guard* outer;
};

// A signal handler can be given no arguments.
thread_local Guard* innermostGuard = nullptr;
thread_local Trap raisedTrap;
Range guardedDeviceRange;
std::array<struct sigaction, NSIG> previousHandlers;
std::array<char, 512> hostFaultFormat;

Trap trapFor(int signal, const siginfo_t& info, uint64_t pc) {
  if (signal != SIGSEGV && signal != SIGBUS) {
    return {CUDA_ERROR_ILLEGAL_INSTRUCTION, N_("reached code that must never run"), pc};
  }
  if (hidesAddress(info)) {
    return {CUDA_ERROR_ILLEGAL_ADDRESS,
            N_("used an address that nothing can have: is a pointer uninitialised or overwritten?"),
            pc};
  }
  return {CUDA_ERROR_ILLEGAL_ADDRESS, N_("accessed {0}"), pc,
          reinterpret_cast<uint64_t>(info.si_addr)};
}

/// A signal handler cannot convert encodings, so this is done beforehand.
void prepareHostFaultFormat() {
  const std::string message =
      tr("host code accessed {0}, which is device memory or has been freed: copy the data with "
         "cudaMemcpy, or allocate it with cudaMallocManaged",
         "0x%" PRIx64);
  forTerminal("lockstep: " + message + "\n")
      .copy(hostFaultFormat.data(), hostFaultFormat.size() - 1);
}

void explainHostFault(uint64_t address) {
  char line[sizeof hostFaultFormat + 16];
  const int length = std::snprintf(line, sizeof line, hostFaultFormat.data(), address);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line, length);
}

void handleSignal(int signal, siginfo_t* info, void* machineState) {
  const bool fromProcessor = info->si_code > 0;
  if (fromProcessor && innermostGuard != nullptr) {
    raiseTrap(trapFor(signal, *info, Interruption(machineState).instruction));
  }
  const auto address = reinterpret_cast<uint64_t>(info->si_addr);
  if (fromProcessor && signal == SIGSEGV && guardedDeviceRange.contains(address)) {
    observer().hostFaulted(address);
    explainHostFault(address);
  }
  const struct sigaction& previous = previousHandlers[signal];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // The instruction runs again and faults for good, so a core dump shows the true place.
    sigaction(signal, &previous, nullptr);
    if (!fromProcessor) raise(signal);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, machineState);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace

void installTrapHandlers(Range deviceRange) {
  guardedDeviceRange = deviceRange;
  prepareHostFaultFormat();
  struct sigaction action = {};
  action.sa_sigaction = handleSignal;
  // With the signal left unblocked, the jump out need not restore a mask, nor each guard save one.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (const int signal : kFaultSignals) {
    sigaction(signal, &action, &previousHandlers[signal]);
  }
}

std::optional<Trap> runGuarded(void (*body)(const void*), const void* argument) {
  // The host thread that helps with a kernel may have its own rounding mode, or flush denormals.
  const DefaultFloatingPoint floatingPoint;
  Guard guard;
  guard.outer = std::exchange(innermostGuard, &guard);
  if (sigsetjmp(guard.exit, 0) != 0) {
    innermostGuard = guard.outer;
    return raisedTrap;
  }
  body(argument);
  innermostGuard = guard.outer;
  return std::nullopt;
}

void raiseTrap(const Trap& trap) {
  raisedTrap = trap;
  siglongjmp(innermostGuard->exit, 1);
}

}  // namespace lockstep::device
