// What the CPU device tells a checker or a profiler. LOCKSTEP_OBSERVER names the one that a process
// has; without it the device runs no hook, and kernels contain none.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "cpu/command.h"

namespace lockstep::lower {
class Hooks;
}
namespace lockstep::simd {
struct Settings;
}

namespace lockstep::cpu {

class Grid;
struct Evidence;

/// Unless a comment says otherwise, the device's lock is held.
class Observer {
 public:
  /// Puts a task into the stream of the command at hand.
  using AddTask = std::function<void(const TaskPtr&)>;
  using HostFunction = std::function<void(CUresult)>;
  /// Returns whether it has told the user of a fault in the operand.
  using WatchOperand = std::function<bool(const abi::Operand&)>;

  virtual ~Observer() = default;

  // Compiling, without the lock. Code is cached by the observer's name, so the hooks must depend on
  // the kernel's PTX alone.
  virtual std::shared_ptr<lower::Hooks> hooksFor(const Function& kernel) = 0;
  virtual void adjust(simd::Settings&) const {}
  /// A function that the hooks call, or one that replaces a service of the device. Else null.
  virtual void* findSymbol(std::string_view name) const = 0;
  /// The device's number of seats, given the user's choice.
  virtual uint32_t seats(uint32_t wanted) const { return wanted; }

  // Streams. A graph's nodes are commands too, within the command that runs the graph.
  /// Before the command is validated, even in a capture.
  virtual void requested(const Command&) {}
  virtual void beforeCommand(Stream&, const Command&, const AddTask&) {}
  virtual void afterCommand(Stream&, const Command&, const AddTask&) {}
  /// Between those two. When the call's turn has come, the result sees each of its operands, before
  /// the device checks it and before any is touched. An array may come in many parts.
  virtual WatchOperand watch(Stream&, const abi::LibraryCall&) { return nullptr; }
  /// Gives what is to run in place of a host function that enters the stream.
  virtual HostFunction aroundHostFunction(Stream&, HostFunction function) { return function; }
  virtual void nodeAdded(const Node&) {}
  /// The next command of this thread is the node's.
  virtual void beforeNode(const Node&) {}
  /// While the pointer is kept, no new object gets the same handle.
  virtual void handleDestroyed(const std::weak_ptr<const void>&) {}
  /// The host has learnt that the work so far is done.
  virtual void waited(const Stream&) {}
  virtual void waited(const Context&) {}
  virtual void waited(const Event&) {}

  // Kernels.
  /// The kernel is compiled, and has not begun. Launches from a kernel come here too.
  virtual void launched(const Grid&) {}
  /// Without the lock. A block may pause, and go on in another seat.
  virtual void blockBegins(const abi::BlockContext&, const abi::Kernel&) {}
  virtual void blockEnds(const abi::BlockContext&) {}
  /// Both return whether the observer has told the user.
  virtual bool trapped(const Evidence&) { return false; }
  virtual bool deadlocked(const Grid&, const std::string& /*cause*/) { return false; }

  // Memory.
  virtual void allocated(const Allocation&) {}
  virtual void freed(const Allocation&) {}
  /// Another process may use it from now on.
  virtual void exported(const Allocation&) {}
  /// Before the program's call is validated. It is one that frees memory of this kind.
  virtual void freeRequested(uint64_t /*address*/, Allocation::Kind) {}
  /// Whether it tells the user why the device refuses a copy, a fill or a free.
  virtual bool explainsRefusals() const { return false; }
  virtual void resetting(const Context&) {}
  /// How many unused addresses are to follow a new allocation.
  virtual uint64_t gapAfter(uint64_t /*bytes*/) { return 0; }
  virtual bool retiresAddresses() const { return false; }

  // The process, without the lock.
  /// From a signal handler: host code has used a device address.
  virtual void hostFaulted(uint64_t /*address*/) {}
  /// The device still works, and is about to stop.
  virtual void exiting() {}
};

/// A static object of this type makes an observer available. `create` may throw UserError; it gets
/// a System that is still being built.
struct ObserverKind {
  ObserverKind(std::string_view name, std::unique_ptr<Observer> (*create)(System&));
};

/// Creates the observer that the environment names, if any. Throws UserError.
void startObserver(System& system);

/// Null in a plain run.
Observer* observer();
std::string_view observerName();

}  // namespace lockstep::cpu
