// Commands kept with their order, to be run many times; and their capture from streams.
#pragma once

#include "device/commands/command.h"

namespace lockstep::device {

struct Node {
  Graph* graph = nullptr;
  Command command;
  std::vector<Node*> dependencies;
  uint64_t id = 0;
  uint64_t originalId = 0;  ///< Of the node that this is a copy of.
  bool enabled = true;
  std::vector<void*> argumentPointers;  ///< For cuGraphKernelNodeGetParams.

  CUgraphNodeType type() const;
};

/// Something of the program's, which is destroyed when neither it nor any graph holds it.
struct UserObject {
  std::weak_ptr<void> life;    ///< Its end has the program's destructor called.
  std::shared_ptr<void> held;  ///< The same, while the program has references.
  uint64_t references = 0;
};

struct ExecutableGraph;

struct Graph {
  std::vector<std::shared_ptr<Node>> nodes;  ///< In the order of their creation.
  std::vector<std::shared_ptr<Condition>> conditions;
  bool isChild = false;
  std::map<std::shared_ptr<void>, uint64_t>
      userObjects;                          ///< Their lives, and how often it holds each.
  std::set<uint64_t> allocated, freed;      ///< By its nodes.
  std::weak_ptr<ExecutableGraph> instance;  ///< The latest.

  /// A graph that allocates or frees can be neither copied nor taken apart.
  void refuseIfItHasMemory() const;

  /// Each node after its dependencies. Throws Failure if there is a cycle.
  const std::vector<std::shared_ptr<Node>>& inOrder();
  /// Call this after changing nodes or edges.
  void forgetOrder() { order_.clear(); }

  Node& add(Dispatcher& dispatcher, Command command, std::vector<Node*> dependencies);
  Node* findCopyOf(const Node& original) const;

 private:
  std::vector<std::shared_ptr<Node>> order_;
};

/// A deep copy, without handles.
std::shared_ptr<Graph> cloneGraph(Dispatcher& dispatcher, const Graph& graph);
/// Gives handles to a graph, its nodes and its children, and takes them away again.
CUgraph publish(Dispatcher& dispatcher, const std::shared_ptr<Graph>& graph);
void withdraw(Dispatcher& dispatcher, const Graph& graph);
void withdraw(Dispatcher& dispatcher, Node& node);

/// In Graphviz's language.
std::string drawGraph(const Graph& graph);

struct ExecutableGraph {
  std::shared_ptr<Graph> graph;
  std::unordered_map<uint64_t, Node*> byOriginalId;
  bool freesOnLaunch = false;
  TaskPtr lastLaunch;  ///< Launches of one executable never overlap.
};

struct Capture {
  std::shared_ptr<Graph> graph;
  uint64_t id = 0;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread;
  std::shared_ptr<Stream> origin;
  std::vector<std::shared_ptr<Stream>> members;
  bool ownsGraph = false;
  bool invalidated = false;
  bool ended = false;

  [[noreturn]] void invalidate(CUresult reason);
};

void captureCommand(Dispatcher& dispatcher, Stream& stream, Command command);
/// Makes the stream follow an event that was recorded in a capture, and so join that capture.
void joinCapture(const std::shared_ptr<Stream>& stream, const CapturePoint& point);
/// Whether the origin follows all the work of the streams that joined.
bool isJoined(const Capture& capture);
/// Returns the streams to normal.
void endCapture(Dispatcher& dispatcher, Capture& capture);

/// Work in the legacy stream would have to wait for captured work, which never runs.
Capture* implicitCaptureOf(const Stream& stream);
void refuseImplicitCapture(const Stream& stream);

/// Also refuses a stream that is itself being captured.
void refuseAnyCapture(const Stream& stream);

}  // namespace lockstep::device
