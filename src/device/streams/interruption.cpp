// A signal may come while its thread is inside malloc, so another thread makes a tool's report.
#include <unistd.h>

#include <csignal>

#include "device/streams/scheduler.h"
#include "support/platform/threads.h"

namespace lockstep::device {
namespace {

constexpr unsigned kSecondsToReport = 20;

std::atomic<uint32_t> interruption = 0;
pid_t reportingProcess = 0;

void onInterruption(int signal, siginfo_t* cause, void*) {
  std::signal(signal, SIG_DFL);
  if (getpid() != reportingProcess) return void(raise(signal));
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToReport);
  interruption = signal;
  wakeFrom(interruption, 1);
  // A program that signals itself must get no further.
  while (cause->si_pid == reportingProcess) pause();
}

}  // namespace

void Scheduler::whenInterrupted(std::function<void(int)> lastWords) {
  reportingProcess = getpid();
  const bool listens = spawn([this, lastWords = std::move(lastWords)] {
    while (interruption == 0) {
      const Unlocked unlocked(mutex_);
      sleepOn(interruption, 0, std::nullopt);
    }
    const int signal = static_cast<int>(interruption);
    lastWords(signal);
    kill(getpid(), signal);
    for (;;) pause();
  });
  struct sigaction ours = {};
  ours.sa_sigaction = onInterruption;
  ours.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction previous = {};
    sigaction(signal, nullptr, &previous);
    if (listens && previous.sa_handler == SIG_DFL) sigaction(signal, &ours, nullptr);
  }
}

}  // namespace lockstep::device
