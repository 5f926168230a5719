#include "device/execution/background.h"

#include <unistd.h>

#include <atomic>
#include <utility>

#include "device/streams/sync.h"
#include "support/platform/threads.h"

namespace lockstep::device {
namespace {

enum class State { NotAllowed, Idle, Busy, Ended };

std::atomic<State> state = State::NotAllowed;
std::atomic<pid_t> owner = 0;  ///< A child that was forked off has no job to wait for.

/// The main thread's own objects are destroyed before any static one.
struct Guard {
  Guard() {
    if (!isMain) return;
    owner = getpid();
    state = State::Idle;
  }
  Guard(const Guard&) = delete;
  ~Guard() {
    if (isMain) endBackgroundJobs();
  }

  const bool isMain = isMainThread();
};

void becomeIdle() {
  state = State::Idle;
  state.notify_all();
}

}  // namespace

void allowBackgroundJobs() { thread_local const Guard guard; }

void tryInBackground(std::function<void()> job) {
  if (State idle = State::Idle; !state.compare_exchange_strong(idle, State::Busy)) return;
  const bool started = startThread([job = std::move(job)]() mutable {
    std::exchange(job, nullptr)();
    becomeIdle();
  });
  if (!started) becomeIdle();
}

void endBackgroundJobs() {
  if (owner != getpid()) return;
  for (State seen = State::Idle;
       !state.compare_exchange_strong(seen, State::Ended) && seen == State::Busy;
       seen = State::Idle) {
    state.wait(State::Busy);
  }
}

}  // namespace lockstep::device
