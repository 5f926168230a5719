// Runs tasks when those before them are done, on at most LOCKSTEP_THREADS busy threads.
//
// The usual program launches and then waits. If workers held every core, the waiting thread would
// have to sleep, and waking it costs more than a small kernel. So one seat is kept for the host: a
// thread that waits takes it and works. A program may also launch and never wait, and then a
// stand-in, which looks in twice a millisecond while there is work, takes that seat.
//
// The scheduler's mutex guards the whole device. Every function here needs it locked.
#pragma once

#include <deque>
#include <span>

#include "device/streams/sync.h"
#include "device/streams/task.h"

namespace lockstep::device {

/// It must never be destroyed: its threads last until the process ends.
class Scheduler {
 public:
  /// If tasks `takeTurns`, threads may only join the one that is running.
  explicit Scheduler(uint32_t seats, bool takeTurns = false);

  Mutex& mutex() { return mutex_; }
  uint32_t seatCount() const { return seats_.size(); }

  /// Makes a task that is not yet submitted wait for `earlier`, which may be null or done.
  static void order(const TaskPtr& earlier, const TaskPtr& task);
  /// `queue` identifies the stream: a thread that waits for a task helps with its stream first.
  void submit(TaskPtr task, const void* queue);
  /// Lets go of the mutex meanwhile.
  void wait(TaskPtr task);
  /// The same without working, so that it can give up. Returns whether the task is done.
  bool watch(const TaskPtr& task, Clock::duration patience);
  /// Submits and finishes a task from within a running one, whose seat it borrows.
  void runNested(const TaskPtr& task, Seat& seat);

  /// Runs a task on the thread for host functions, outside any stream.
  void callHost(TaskPtr task);

  /// A GPU runs code that was compiled earlier. So while this lives, and no other work is under
  /// way, the device's clock stands still. It lets go of the mutex.
  class Compiling {
   public:
    explicit Compiling(Scheduler& scheduler);
    Compiling(const Compiling&) = delete;
    ~Compiling();

   private:
    void count(int change);

    Scheduler& scheduler_;
  };

  /// From now on, tasks that run for long say so, ever more rarely.
  void reportProgress();

  /// Before Ctrl-C or SIGTERM ends the process, calls `lastWords` with the signal, and with the
  /// mutex.
  void whenInterrupted(std::function<void(int)> lastWords);

  /// What events record.
  static Clock::time_point deviceTime();

  /// The process is ending: nothing more starts. Needs no lock.
  void stop() { stopped_ = true; }
  bool isStopped() const { return stopped_.load(std::memory_order_relaxed); }

  static bool isInHostFunction();

 private:
  void start(TaskPtr task);
  void updateClock() const;
  void offerWork();
  TaskPtr pick(const void* queue, bool onlyThatQueue = false) const;
  bool workOn(const TaskPtr& task, Seat& seat);
  bool isDeadlocked() const;
  void helpUntilDone(const Task& goal);
  void leaveHostSeat();

  bool spawn(std::function<void()> body);
  void serveAsWorker(Seat& seat);
  void serveAsStandIn();
  void serveHostFunctions();
  void serveAsReporter();

  Mutex mutex_;
  std::vector<Seat> seats_;  ///< The last is the host's.
  const bool takeTurns_;
  std::vector<TaskPtr> ready_, starting_;
  std::deque<TaskPtr> hostFunctions_;  ///< The first may be running.
  Signal workOffered_, seatedHostNeeded_, otherHostsNeeded_, standInNeeded_, hostFunctionReady_;

  uint32_t threads_ = 0, workers_ = 0;
  uint32_t waitingHosts_ = 0, willingHosts_ = 0;
  uint32_t compilers_ = 0, compilersInTasks_ = 0;
  uint64_t offers_ = 0, hostVisits_ = 0;
  bool hostSeatTaken_ = false;
  bool hasStandIn_ = false, standInIsDormant_ = false, hasHostFunctionThread_ = false;
  std::atomic<bool> stopped_ = false;
};

}  // namespace lockstep::device
