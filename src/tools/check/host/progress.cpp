#include "tools/check/host/progress.h"

#include <unistd.h>

#include <cstdio>

#include "support/language.h"
#include "support/platform/machine.h"
#include "tools/check/host/ending.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;

constexpr auto kUpdatePeriod = 20ms, kFirstLineAfter = 1000ms, kLinePeriod = 200ms;
constexpr size_t kMaxNameBytes = 40;  ///< So that the line does not wrap.
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress(const Options& options)
    : memoryLimit_(options.memoryMebibytes != 0 ? options.memoryMebibytes * kMiB
                                                : physicalMemoryBytes() / 8 * 7),
      isOnTerminal_(isatty(STDERR_FILENO) != 0),
      nextLine_(device::Clock::now() + kFirstLineAfter) {}

void Progress::update(State& state, const Launch& launch) {
  const auto now = device::Clock::now();
  if (now < nextUpdate_) return;
  nextUpdate_ = now + kUpdatePeriod;
  checkMemory(state);
  if (!isOnTerminal_ || now < nextLine_) return;
  nextLine_ = now + kLinePeriod;
  const std::string line =
      tr("launch {0} ({1}), {2}%", launch.number, launch.kernel->name.substr(0, kMaxNameBytes),
         100 * launch.blocksEnded / launch.grid.volume());
  std::fprintf(stderr, "%slockstep check: %s\r", kEraseLine, forTerminal(line).c_str());
  isShown_ = true;
}

void Progress::erase() {
  if (std::exchange(isShown_, false)) std::fputs(kEraseLine, stderr);
}

/// The system would end the process without a word, since pages are only given when touched.
void Progress::checkMemory(State& state) const {
  if (privateBytes() <= memoryLimit_) return;
  giveUp(state, tr("the checker has run out of memory at {0} MiB: its shadow is up to 7 times as "
                   "large as the device memory in use; check a smaller input, or raise {1}",
                   memoryLimit_ / kMiB, kMemoryVariable));
}

}  // namespace lockstep::check
