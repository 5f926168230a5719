// One step of a stream: a launch, a copy, a host function or a piece of bookkeeping.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "device/memory/workspace.h"

namespace lockstep::device {

class Task;
using TaskPtr = std::shared_ptr<Task>;

/// The right to keep one core busy. There are LOCKSTEP_THREADS of them.
struct Seat {
  uint32_t index = 0;
  const Task* goal = nullptr;      ///< What the seated host thread waits for.
  WorkspacePool::Lease workspace;  ///< Stays with the seat, and so in its core's cache.

  bool shouldLeave() const;
};

/// Only `run` is called without the scheduler's lock.
class Task {
 public:
  virtual ~Task() = default;

  /// How many pieces a thread could start on now. A task ends when none is left or running.
  virtual uint64_t unclaimed() const { return 0; }
  /// Works on pieces, maybe beside other threads. Returns early if they wait for something else.
  virtual void run(Seat&) {}
  /// Whether only one thread at a time may work on it.
  virtual bool isSerial() const { return false; }
  /// Whether it may block in the program's own code, and so needs a thread of its own.
  virtual bool callsHost() const { return false; }

  /// Whether it has long been waiting and doing nothing else.
  virtual bool isStuck() const { return false; }
  /// Nothing can ever end the wait: fail.
  virtual void giveUp() {}

  /// Asked after the last piece, again and again: a task that must also end before this one does.
  virtual TaskPtr nextSequel() { return nullptr; }
  virtual void conclude() {}

  virtual void reportProgress(uint32_t /*seconds*/) const {}

  bool isDone() const { return done_.load(std::memory_order_acquire); }

 private:
  friend class Scheduler;

  std::vector<TaskPtr> dependents_;
  const void* queue_ = nullptr;
  uint32_t blockers_ = 0;
  uint32_t runners_ = 0;
  uint32_t secondsSeen_ = 0;
  bool awaited_ = false;
  bool hasYielded_ = false;
  std::atomic<bool> done_ = false;
};

inline bool Seat::shouldLeave() const { return goal != nullptr && goal->isDone(); }

inline bool isPending(const TaskPtr& task) { return task && !task->isDone(); }

/// Bookkeeping, done under the lock at its place in a stream.
class Action : public Task {
 public:
  explicit Action(std::function<void()> action) : action_(std::move(action)) {}

  void conclude() override { std::exchange(action_, nullptr)(); }

 private:
  std::function<void()> action_;
};

}  // namespace lockstep::device
