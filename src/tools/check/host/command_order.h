// Gives each command its place in the order of work. The device runs a graph's nodes one after the
// other, but a GPU need not, so here a node follows only the nodes that it depends on.
#pragma once

#include "device/commands/command.h"
#include "tools/check/state/state.h"

namespace lockstep::check {

/// The body of a conditional node runs in a stream that the program does not have.
inline bool isInBody(const device::Stream& stream) { return stream.id == 0; }

class CommandOrder {
 public:
  explicit CommandOrder(State& state) : state_(state) {}

  /// A node's findings name the call that made or captured it.
  void noteNode(const device::Node& node);

  /// `node` is null unless the command is a node's. Only work that `needsSite` gets one.
  Issue begin(const device::Stream& stream, const device::Command& command,
              const device::Node* node, bool needsSite);
  void endGraph(const device::Stream& stream, const device::Graph& graph);

  /// The bodies are about to run, all as the one step of their conditional node.
  void enterBranch(const device::Branch& branch, const Issue& issue);

 private:
  struct GraphRun {
    const device::Node* node = nullptr;  ///< Within another graph.
    Past start, end;
    std::unordered_map<const device::Node*, Past> after;
  };

  const Past& pastAfter(GraphRun& run, const device::Node& node);
  Past pastBefore(GraphRun& run, const device::Node& node);
  void finishNode(const device::Node& node, const Past& past);

  State& state_;
  std::unordered_map<uint64_t, const CallStack*> nodeSites_;  ///< By the node's id.
  std::unordered_map<const device::Graph*, GraphRun> runs_;
  std::unordered_map<const device::Graph*, Issue> bodies_;
  Issue body_;  ///< Of the one that is running.
};

}  // namespace lockstep::check
