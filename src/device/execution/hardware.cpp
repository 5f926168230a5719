#include "device/execution/hardware.h"

#include <unistd.h>
#include "device/base/observer.h"
#include "support/environment.h"

namespace lockstep::device {
namespace {

uint32_t seatsFor(Hardware& hardware) {
  constexpr int kMaxThreads = 4096;
  startObserver(hardware);
  const auto wanted = environmentNumber("LOCKSTEP_THREADS", 1, kMaxThreads);
  return observer().settings.usesOneSeat ? 1 : wanted.value_or(usableCpus());
}

}  // namespace

Hardware::Hardware() : scheduler{seatsFor(*this), observer().settings.takesTurns} {
  const std::lock_guard lock(scheduler.mutex());
  if (observer().settings.reportsWhenInterrupted)
    scheduler.whenInterrupted([](int signal) { observer().interrupted(signal); });
  if (isatty(STDERR_FILENO) != 0 && !observer().settings.ownsTerminal) scheduler.reportProgress();
}

}  // namespace lockstep::device
