// What a program can put into a stream. A stream that is being captured keeps the command as a
// graph's node; any other turns it into tasks.
#pragma once

#include <span>
#include <variant>

#include "abi/library_call.h"
#include "device/execution/hardware.h"
#include "device/execution/launch.h"
#include "device/streams/word_steps.h"

namespace lockstep::device {

struct Dispatcher;
struct Graph;

struct Nothing {};

struct RecordEvent {
  std::shared_ptr<Event> event;
  std::function<Clock::duration()> simulate;  ///< See Moment.
};

struct WaitForEvent {
  std::shared_ptr<Event> event;
};

struct RunGraph {
  std::shared_ptr<Graph> graph;
};

struct Branch {
  std::shared_ptr<Condition> condition;
  CUgraphConditionalNodeType type = CU_GRAPH_COND_TYPE_IF;
  std::vector<std::shared_ptr<Graph>> bodies;
  std::vector<CUgraph> bodyHandles;  ///< For the program, which fills the bodies.
};

/// Memory that a graph allocates. It has one address, and keeps it while any node names it.
class GraphMemory {
 public:
  GraphMemory(Memory& memory, Context& context, uint64_t bytes);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  /// Null after the context's reset.
  Allocation* allocation() const;

  Range range;
  int deviceOrdinal;

 private:
  Memory& memory_;
  uint64_t id_;
};

struct Allocate {
  std::shared_ptr<GraphMemory> memory;
};

struct Free {
  uint64_t address = 0;
};

/// Runs on the thread for host functions, with the context's fault if it has one. No graph has it.
struct Callback {
  std::function<void(CUresult)> call;
};
Callback callbackFor(const CUDA_HOST_NODE_PARAMS& function);

struct Command : std::variant<Nothing, Launch, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS,
                              CUDA_HOST_NODE_PARAMS, RecordEvent, WaitForEvent, RunGraph, Allocate,
                              Free, Branch, abi::LibraryCall, WordSteps, Callback> {
  using variant::variant;
};

/// The graphs within a command.
std::span<std::shared_ptr<Graph>> childrenOf(Command& command);

/// Nothing unless the command is a copy or a fill. Throws Failure.
std::optional<CopyPlan> planOf(const CopyPlanner& copies, const Command& command);

/// Throws Failure for a command that could not run.
void validate(Dispatcher& dispatcher, const Command& command);

/// Validates the command, and captures or enqueues it. It may let go of the lock.
void issue(Dispatcher& dispatcher, Stream& stream, Command command);

/// For a stream that is not being captured.
void execute(Dispatcher& dispatcher, Stream& stream, Command command);

/// From within a running task, whose seat it borrows.
void executeNow(Dispatcher& dispatcher, Stream& stream, Command command, Seat& seat);

/// Gives an allocation back, unless a graph keeps its addresses.
void release(Memory& memory, Allocation& allocation);

}  // namespace lockstep::device
