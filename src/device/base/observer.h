// What the CPU device tells a tool: the checker, the profiler or the debugger.
//
// LOCKSTEP_OBSERVER=NAME loads the module liblockstep-NAME.so from the device's folder. Without it
// the observer does nothing, and kernels contain no hooks.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include <atomic>
#include "abi/kernel.h"
#include "support/platform/pages.h"

namespace lockstep::lower {
class Hooks;
}

namespace lockstep::device {

// The device's lowest parts have events too, so this file only names the higher ones.
struct Allocation;
struct Command;
struct Context;
struct Event;
struct Fault;
struct Function;
class Grid;
struct Hardware;
struct Node;
struct Stream;
class Task;

/// How the device is to behave for a tool.
struct ToolSettings {
  bool usesOneSeat = false;
  /// One command runs at a time, and a program cannot tell how many threads work on it.
  bool takesTurns = false;
  bool reportsWhenInterrupted = false;
  bool ownsTerminal = false;  ///< The device does not tell how a long kernel is getting on.
  bool forcesGeneralSchedule = false;  ///< With the usual hooks.
  bool runsWholeWarps = false;         ///< Also where a correct program could not tell.
  bool explainsRefusals = false;       ///< The tool says why a copy, a fill or a free is refused.
  bool isolatesAllocations = false;  ///< Each has a gap after it, and its addresses are not reused.
  bool retiresHandles = false;       ///< A new stream or event gets no recent one's handle.
  /// If set, device memory is mapped at its device address too, closed, and these pages come here.
  void (*viewDeviceMemory)(Range pages) = nullptr;
};

/// A tool's hold on one launch.
struct Watch {
  virtual ~Watch() = default;
  /// After the last block, and the launches that the blocks have made.
  virtual void conclude() {}

  /// Blocks by their numbers, rising. If there are any, the others may run without hooks.
  std::vector<uint64_t> sample;
  bool isInOrder = false;  ///< One thread runs all blocks, so that each run is like the last.

  /// With other hooks the launch is a trial, in which a fault only ends the launch.
  uint32_t hooks = abi::kUsualHooks;
  std::atomic<bool> hasFailed = false;
};

/// Unless a comment says otherwise, the device's lock is held.
class Observer {
 public:
  /// A command on its way into a stream. A graph's nodes come within the command that runs it.
  struct Step {
    Stream& stream;
    const Node* node;
    std::function<void(const std::shared_ptr<Task>&)> add;  ///< Puts in a task of the tool's own.
    std::function<void(Command&&)> perform;
  };
  using Work = std::variant<const Stream*, const Context*, const Event*>;
  enum class Change {
    Made,
    Exported,   ///< Another process may use it from now on.
    FreeAsked,  ///< Not yet validated. It has only the address, and the kind that the call is for.
    Freed,
  };

  enum class Purpose { Launch, Work, Other };  ///< Of a call. Work is on memory, or in a stream.

  explicit Observer(ToolSettings wanted = {}) : settings(wanted) {}
  virtual ~Observer() = default;

  // Compiling, without the lock. Code is cached, so the hooks must depend on the PTX alone.
  virtual std::shared_ptr<lower::Hooks> hooksFor(const Function&, uint32_t /*which*/) {
    return nullptr;
  }
  /// A function that the hooks call, or one that replaces a service of the device. Else null.
  virtual void* findSymbol(std::string_view) const { return nullptr; }

  /// Before the command is validated, even in a capture.
  virtual void requested(const Command&) {}
  virtual void nodeAdded(const Node&) {}
  /// Must call `step.perform` once, and may change the command first; or else do its work.
  virtual void enqueue(const Step& step, Command&& command) { step.perform(std::move(command)); }
  /// The host has learnt that the work so far is done.
  virtual void waited(Work) {}
  /// The host asks about work that is done. A tool may hold the news back.
  virtual bool hasEnded(Work) { return true; }
  virtual void readsTime(const Event&) {}
  virtual void prefetching(Stream&, Range, int /*location*/) {}

  /// The kernel is compiled, and has not begun. Launches from a kernel come here too.
  virtual void launched(const Grid&) {}
  virtual std::unique_ptr<Watch> watchLaunch(const Grid&) { return nullptr; }
  /// Without the lock, for the blocks that have hooks. A block may pause, and go on in another
  /// seat.
  virtual void blockBegins(const abi::BlockContext&, const abi::Kernel&) {}
  virtual void blockEnds(const abi::BlockContext&) {}
  /// Returns whether the tool has told the user.
  virtual bool faulted(const Fault&) { return false; }

  virtual void changed(const Allocation&, Change) {}
  /// Whether each cudaFree stands for a return to a script's pool, which cannot fail.
  virtual bool freesToPool() { return false; }
  virtual void resetting(const Context&) {}

  // All without the lock.
  /// Around each call of the driver.
  virtual void callBegins(Purpose) {}
  virtual void callEnds() {}
  /// From a signal handler: host code has used a device address.
  virtual void hostFaulted(uint64_t /*address*/) {}
  /// The device still works, and is about to stop.
  virtual void exiting() {}
  /// Ctrl-C or SIGTERM is about to end the process. The device is locked.
  virtual void interrupted(int /*signal*/) {}

  const ToolSettings settings;
};

/// Each tool's module defines this. It may throw UserError. The hardware is still being built.
extern "C" [[gnu::visibility("default")]] Observer* lockstepCreateObserver(Hardware& hardware);

/// Loads the tool that the environment names, if any. Throws UserError.
void startObserver(Hardware& hardware);
Observer& observer();
/// An address in the tool's module. Null in a plain run.
const void* toolModule();

}  // namespace lockstep::device
