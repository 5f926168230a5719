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
  if (isatty(STDERR_FILENO) == 0 || observer().settings.ownsTerminal) return;
  const std::lock_guard lock(scheduler.mutex());
  scheduler.reportProgress();
}

}  // namespace lockstep::device
