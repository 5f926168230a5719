#include "tools/check/host/command_order.h"

#include "device/commands/graph.h"

namespace lockstep::check {

void CommandOrder::noteNode(const device::Node& node) {
  nodeSites_[node.id] = state_.stacks.here();
}

Issue CommandOrder::begin(const device::Stream& stream, const device::Command& command,
                          const device::Node* node, bool needsSite) {
  StreamOrder& order = state_.streams;
  const auto* graph = std::get_if<device::RunGraph>(&command);
  const auto* wait = std::get_if<device::WaitForEvent>(&command);
  const auto* words = std::get_if<device::WordSteps>(&command);
  const bool awaitsWord = words != nullptr && std::ranges::any_of(words->steps, device::isWait);
  Issue issue;
  if (isInBody(stream)) {
    if (node == nullptr && graph != nullptr) body_ = bodies_[graph->graph.get()];
    issue = body_;
  } else if (node != nullptr) {
    issue.past = pastBefore(runs_[node->graph], *node);
    if (wait != nullptr) order.await(*wait->event, issue.past);
    if (awaitsWord) order.awaitWord(issue.past);
    issue.stamp = order.branchFrom(issue.past);
    finishNode(*node, issue.past);
  } else {
    if (wait != nullptr) order.await(*wait->event, order.pastOf(stream));
    if (awaitsWord) order.awaitWord(order.pastOf(stream));
    issue.stamp = order.issue(stream);
    issue.past = order.pastOf(stream);
  }
  if (const auto* record = std::get_if<device::RecordEvent>(&command))
    order.record(*record->event, issue.past);
  if (graph != nullptr && !isInBody(stream))
    runs_[graph->graph.get()] = {node, issue.past, issue.past};

  const auto made = node != nullptr ? nodeSites_.find(node->originalId) : nodeSites_.end();
  if (made != nodeSites_.end()) issue.site = made->second;
  if (needsSite && issue.site == nullptr) issue.site = state_.stacks.here();
  return issue;
}

void CommandOrder::endGraph(const device::Stream& stream, const device::Graph& graph) {
  const auto ended = runs_.extract(&graph);
  if (ended.empty()) return;
  const GraphRun& run = ended.mapped();
  run.node != nullptr ? finishNode(*run.node, run.end) : state_.streams.pastOf(stream).add(run.end);
}

void CommandOrder::enterBranch(const device::Branch& branch, const Issue& issue) {
  for (const auto& body : branch.bodies) bodies_[body.get()] = issue;
}

/// A disabled node has not run, but passes its dependencies on.
const Past& CommandOrder::pastAfter(GraphRun& run, const device::Node& node) {
  if (!run.after.contains(&node)) run.after[&node] = pastBefore(run, node);
  return run.after[&node];
}

Past CommandOrder::pastBefore(GraphRun& run, const device::Node& node) {
  Past past = run.start;
  for (const device::Node* dependency : node.dependencies) past.add(pastAfter(run, *dependency));
  return past;
}

void CommandOrder::finishNode(const device::Node& node, const Past& past) {
  GraphRun& run = runs_[node.graph];
  run.after[&node] = past;
  run.end.add(past);
}

}  // namespace lockstep::check
