#include "tools/check/host/ending.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "support/error.h"
#include "support/language.h"
#include "support/platform/processor.h"
#include "support/platform/threads.h"
#include "tools/check/host/host_events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

constexpr const char* kLimitsOfPlainBuild =
    N_("this program was not built with --check, so faults that the optimiser removed, overruns of "
       "local arrays, unread errors and the host's races with streams are not found");

/// A crash may have left the heap in any state.
constexpr unsigned kSecondsToReport = 20;

pid_t checkedProcess = 0;
uint64_t stackTop = 0;  ///< Of the main thread.

/// A handler cannot use a stack that is full. Finding a source line needs much room.
constexpr size_t kHandlerStackBytes = 8 << 20;

/// All of a stack from its pointer up exists, unless it has outgrown its limit.
bool isStackOverflow(const siginfo_t& cause, const void* machineState) {
  constexpr uint64_t kRedZoneBytes = 4096, kLargestFrameBytes = uint64_t{1} << 40;
  const uint64_t pointer = Interruption(machineState).stackPointer;
  const auto address = reinterpret_cast<uint64_t>(cause.si_addr);
  return address + kRedZoneBytes - pointer < kLargestFrameBytes && address < stackTop &&
         isMainThread();
}

void reportCrash(State& state, bool isOfStack) {
  reportAt(state, state.stacks.interrupted(), Kind::OutOfBounds, [&] {
    if (isOfStack) {
      return Finding{
          {{}, tr("host code crashes: its stack overflows")},
          tr("a large array must not be a local variable: make it static, or allocate it "
             "with malloc or std::vector. Or does a function recurse without end?")};
    }
    return Finding{
        {{}, tr("host code crashes: it accesses an invalid address")},
        tr("is a pointer unset, or an index too large? cudaMalloc needs the address of a "
           "pointer, as in cudaMalloc(&p, bytes)")};
  });
}

void onSignal(int signal, siginfo_t* cause, void* machineState) {
  std::signal(signal, SIG_DFL);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToReport);
  const std::lock_guard lock(state().mutex);
  const bool isFromProcessor = cause->si_code > 0;
  if (signal == SIGSEGV && isFromProcessor) {
    state().wasStopped = true;
    reportCrash(state(), isStackOverflow(*cause, machineState));
    conclude(state());
  } else {
    concludeAtSignal(state(), signal);
  }
  raise(signal);
}

void reportLostResult(State& state, const Producer& producer) {
  const auto report = [&](const Producer::Output& output, const char* fault, const char* advice) {
    reportAt(state, producer.site, Kind::LostResult, [&] {
      return Finding{{{}, tr(fault, producer.kernel, output.name)},
                     tr(advice),
                     {{trailOf(output.madeAt), tr("the allocation was made here")}}};
    });
  };
  constexpr const char* kCopyBack =
      N_("is a cudaMemcpy back to the host missing, or does it come too early or copy another "
         "array?");
  const auto unread = std::ranges::find(producer.outputs, false, &Producer::Output::isRead);
  if (!producer.isUsed) {
    report(producer.outputs.front(),
           N_("kernel {0} writes {1}, but nothing reads any of its results"), kCopyBack);
  } else if (producer.olderIsFetched && !producer.lastIsUsed) {
    report(*producer.lastOutput,
           N_("the last launch of kernel {0} writes {1}, but the program reads only the result of "
              "an earlier one"),
           N_("if two buffers take turns, which of them holds the result after the last swap?"));
  } else if (unread != producer.outputs.end()) {
    report(*unread, N_("kernel {0} writes {1} that nothing reads"), kCopyBack);
  }
}

}  // namespace

void reportLeaks(State& state, const device::Context* onlyOf) {
  if (state.wasStopped || state.isScript) return;
  for (const auto& [address, region] : state.regions.all()) {
    if (!region.isLive || !region.isOwned || (onlyOf != nullptr && region.context != onlyOf))
      continue;
    state.findings.add(Kind::Leak, region.site, [&] {
      return Finding{{region.origin().trail, tr("{0} of {1} is never freed", region.name(),
                                                bytesText(region.range.bytes))},
                     tr("free it on every path, and before its pointer is given another value")};
    });
  }
}

void concludeAtSignal(State& state, int signal) {
  const std::lock_guard lock(state.mutex);
  state.wasStopped = true;
  if (checkedProcess == getpid())
    report(tr("signal {0} ends the program, so the rest of it is not checked", signal));
  conclude(state);
}

void watchForCrashes() {
  checkedProcess = getpid();
  stackTop = topOfMainStack();
  static char handlerStack[kHandlerStackBytes];
  const stack_t room = {.ss_sp = handlerStack, .ss_size = sizeof handlerStack};
  sigaltstack(&room, nullptr);
  struct sigaction ours = {};
  ours.sa_sigaction = onSignal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction previous = {};
    sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_DFL) sigaction(signal, &ours, nullptr);
  }
}

void giveUp(State& state, const std::string& reason) {
  const std::lock_guard lock(state.mutex);
  state.wasStopped = true;
  std::fflush(nullptr);
  report(reason);
  conclude(state);
  _exit(EXIT_FAILURE);
}

void giveUpOnClock() {
  giveUp(state(), tr("the checker can follow 4 billion blocks, barriers, fences and warp-wide "
                     "operations in all; check a smaller input"));
}

void conclude(State& state) {
  // Neither a forked child nor a second signal makes another report.
  if (std::exchange(checkedProcess, 0) != getpid()) return;
  reportIgnoredErrors(state);
  const bool isComplete = !state.wasStopped;
  // After an error, programs give up half way.
  state.wasStopped |= state.findings.hasErrors() && !state.findings.options().isStrict;
  for (const Producer& producer : state.producers) {
    if (!state.wasStopped && !state.isScript && !producer.isExcused && !producer.outputs.empty())
      reportLostResult(state, producer);
  }
  reportLeaks(state, nullptr);
  std::fflush(nullptr);
  if (!state.isCheckedBuild && !state.isScript) state.findings.noteLimit(kLimitsOfPlainBuild);
  if (state.regions.hasForgotten)
    state.findings.noteLimit(
        N_("the addresses of memory that was freed thousands of allocations ago are in use again, "
           "so a pointer that old may pass"));
  state.findings.dropConsequences();
  state.findings.save(isComplete);
  state.findings.show(isComplete);
  const int status = state.findings.options().errorStatus;
  if (status != 0 && state.findings.hasErrors()) _exit(status);
}

}  // namespace lockstep::check
