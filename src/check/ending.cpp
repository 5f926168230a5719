// The faults that show only when the program ends, and the report.
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "check/state.h"

namespace lockstep::check {
namespace {

constexpr const char* kLimitsOfPlainBuild =
    "lockstep check: this program was not built with --check, so faults that the optimiser "
    "removed,\n"
    "overruns of local arrays, unread errors and the host's races with streams are not found\n";

/// A crash may have left the heap in any state.
constexpr unsigned kSecondsToReport = 20;

pid_t checkedProcess = 0;

void onSignal(int signal) {
  std::signal(signal, SIG_DFL);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToReport);
  const std::lock_guard lock(state().mutex);
  state().wasStopped = true;
  conclude(state());
  raise(signal);
}

void reportLostResults(State& state) {
  for (const Producer& producer : state.producers) {
    if (producer.isUsed || !producer.output) continue;
    state.findings.add(Kind::LostResult, &producer, [&] {
      return Finding{{trailOf(producer.site), "kernel " + producer.kernel + " writes " +
                                                  producer.output->first +
                                                  ", but nothing reads any of its results"},
                     "is a cudaMemcpy back to the host missing, or does it come too early or copy "
                     "another array?",
                     {{trailOf(producer.output->second), "the allocation was made here"}}};
    });
  }
}

}  // namespace

void reportLeaks(State& state, const cpu::Context* onlyOf) {
  if (state.wasStopped) return;
  for (const auto& [address, region] : state.regions.all()) {
    if (!region.isLive || !region.isOwned || (onlyOf != nullptr && region.context != onlyOf))
      continue;
    state.findings.add(Kind::Leak, region.site, [&] {
      return Finding{
          {region.origin().trail,
           region.name() + " of " + counted(region.range.bytes, "byte") + " is never freed"},
          "free it on every path, and before its pointer is given another value"};
    });
  }
}

void watchForCrashes() {
  checkedProcess = getpid();
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGINT, SIGTERM}) {
    struct sigaction previous = {};
    sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_DFL) std::signal(signal, onSignal);
  }
}

void conclude(State& state) {
  // Neither a forked child nor a second signal makes another report.
  if (std::exchange(checkedProcess, 0) != getpid()) return;
  reportIgnoredErrors(state);
  // After an error, programs give up half way.
  state.wasStopped |= state.findings.hasErrors() && !state.findings.options().isStrict;
  if (!state.wasStopped) reportLostResults(state);
  reportLeaks(state, nullptr);
  std::fflush(nullptr);
  state.findings.save();
  state.findings.show(state.isCheckedBuild ? "" : kLimitsOfPlainBuild);
  const int status = state.findings.options().errorStatus;
  if (status != 0 && state.findings.hasErrors()) _exit(status);
}

}  // namespace lockstep::check
