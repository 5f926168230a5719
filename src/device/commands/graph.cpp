#include "device/commands/graph.h"

#include <algorithm>

#include "device/base/observer.h"
#include "device/commands/dispatcher.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

struct NodeKind {
  CUgraphNodeType type;
  const char* label;
};

/// In the order of Command's alternatives, less the Callback.
constexpr std::array<NodeKind, std::variant_size_v<Command::variant> - 1> kNodeKinds = {{
    {CU_GRAPH_NODE_TYPE_EMPTY, "empty"},
    {CU_GRAPH_NODE_TYPE_KERNEL, "kernel"},
    {CU_GRAPH_NODE_TYPE_MEMCPY, "memcpy"},
    {CU_GRAPH_NODE_TYPE_MEMSET, "memset"},
    {CU_GRAPH_NODE_TYPE_HOST, "host function"},
    {CU_GRAPH_NODE_TYPE_EVENT_RECORD, "record event"},
    {CU_GRAPH_NODE_TYPE_WAIT_EVENT, "wait for event"},
    {CU_GRAPH_NODE_TYPE_GRAPH, "graph"},
    {CU_GRAPH_NODE_TYPE_MEM_ALLOC, "allocate"},
    {CU_GRAPH_NODE_TYPE_MEM_FREE, "free"},
    {CU_GRAPH_NODE_TYPE_CONDITIONAL, "conditional"},
    {CU_GRAPH_NODE_TYPE_KERNEL, "library call"},
    {CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, "write or await words"},
}};

}  // namespace

CUgraphNodeType Node::type() const { return kNodeKinds[command.index()].type; }

const std::vector<std::shared_ptr<Node>>& Graph::inOrder() {
  if (order_.size() == nodes.size()) return order_;
  std::unordered_map<const Node*, std::vector<size_t>> dependents;
  std::vector<size_t> blockers(nodes.size());
  std::set<size_t> ready;  // The earliest first, so that a capture runs in the order it was issued.
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const Node* dependency : nodes[i]->dependencies) dependents[dependency].push_back(i);
    blockers[i] = nodes[i]->dependencies.size();
    if (blockers[i] == 0) ready.insert(i);
  }
  std::vector<std::shared_ptr<Node>> order;
  while (!ready.empty()) {
    order.push_back(nodes[ready.extract(ready.begin()).value()]);
    for (const size_t dependent : dependents[order.back().get()]) {
      if (--blockers[dependent] == 0) ready.insert(dependent);
    }
  }
  if (order.size() != nodes.size())
    fail(CUDA_ERROR_INVALID_VALUE, tr("the graph's dependencies form a cycle"));
  return order_ = std::move(order);
}

Node& Graph::add(Dispatcher& dispatcher, Command command, std::vector<Node*> dependencies) {
  if (const auto* allocate = std::get_if<Allocate>(&command)) {
    allocated.insert(allocate->memory->range.begin);
  } else if (const auto* free = std::get_if<Free>(&command)) {
    Allocation& memory = at(dispatcher.memory.find(free->address));
    require(memory.heldByGraph && !memory.isFreedByItsGraph && freed.insert(free->address).second);
    memory.isFreedByItsGraph = allocated.contains(free->address);
  }
  forgetOrder();
  nodes.push_back(std::make_shared<Node>(
      Node{this, std::move(command), std::move(dependencies), ++dispatcher.lastId}));
  dispatcher.nodes.add(nodes.back());
  observer().nodeAdded(*nodes.back());
  for (auto& child : childrenOf(nodes.back()->command)) publish(dispatcher, child);
  return *nodes.back();
}

void Graph::refuseIfItHasMemory() const {
  require(allocated.empty() && freed.empty(), CUDA_ERROR_NOT_SUPPORTED);
}

Node* Graph::findCopyOf(const Node& original) const {
  const auto found = std::ranges::find(nodes, original.id, &Node::originalId);
  return found != nodes.end() ? found->get() : nullptr;
}

std::shared_ptr<Graph> cloneGraph(Dispatcher& dispatcher, const Graph& graph) {
  auto clone = std::make_shared<Graph>();
  clone->conditions = graph.conditions;
  clone->userObjects = graph.userObjects;
  std::unordered_map<const Node*, Node*> copies;
  for (const auto& node : graph.nodes) {
    const auto copy = std::make_shared<Node>(
        Node{clone.get(), node->command, node->dependencies, ++dispatcher.lastId, node->id});
    for (auto& child : childrenOf(copy->command)) {
      child = cloneGraph(dispatcher, *child);
      child->isChild = true;
    }
    copies[node.get()] = clone->nodes.emplace_back(copy).get();
  }
  for (const auto& copy : clone->nodes) {
    for (Node*& dependency : copy->dependencies) dependency = copies[dependency];
  }
  return clone;
}

CUgraph publish(Dispatcher& dispatcher, const std::shared_ptr<Graph>& graph) {
  for (const auto& node : graph->nodes) {
    dispatcher.nodes.add(node);
    for (auto& child : childrenOf(node->command)) publish(dispatcher, child);
  }
  return dispatcher.graphs.add(graph);
}

void withdraw(Dispatcher& dispatcher, Node& node) {
  for (auto& child : childrenOf(node.command)) withdraw(dispatcher, *child);
  dispatcher.nodes.remove(dispatcher.nodes.handleOf(&node));
}

void withdraw(Dispatcher& dispatcher, const Graph& graph) {
  const auto keptAlive = dispatcher.graphs.remove(dispatcher.graphs.handleOf(&graph));
  for (const auto& node : graph.nodes) withdraw(dispatcher, *node);
}

std::string drawGraph(const Graph& graph) {
  std::string text = "digraph {\n";
  for (const auto& node : graph.nodes) {
    const std::string name = "node" + std::to_string(node->id);
    const auto* launch = std::get_if<Launch>(&node->command);
    // A PTX name holds nothing that needs quoting.
    const std::string label = launch != nullptr ? launch->function->source->name
                                                : kNodeKinds[node->command.index()].label;
    text.append("  ").append(name).append(" [label=\"").append(label).append("\"];\n");
    for (const Node* dependency : node->dependencies) {
      text.append("  node")
          .append(std::to_string(dependency->id))
          .append(" -> ")
          .append(name)
          .append(";\n");
    }
  }
  return text + "}\n";
}

}  // namespace lockstep::device
