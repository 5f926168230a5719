#include <algorithm>

#include "cpu/api/api.h"
#include "cpu/graph/branch.h"
#include "support/language.h"

namespace lockstep::cpu {
namespace {

/// The body of a branch may only compute, copy and fill.
bool fitsInBranch(CUgraphNodeType type) {
  return type <= CU_GRAPH_NODE_TYPE_MEMSET || type == CU_GRAPH_NODE_TYPE_GRAPH ||
         type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
}

/// Fails on a cycle or a misplaced node, at any depth.
void sortDeeply(Graph& graph, bool inBranch = false) {
  for (const auto& node : graph.inOrder()) {
    if (inBranch && !fitsInBranch(node->type())) {
      fail(CUDA_ERROR_NOT_SUPPORTED,
           tr("a conditional node may hold only kernels, copies, fills and graphs of them"));
    }
    const bool isBranch = node->type() == CU_GRAPH_NODE_TYPE_CONDITIONAL;
    for (const auto& child : childrenOf(node->command)) sortDeeply(*child, inBranch || isBranch);
  }
}

/// Nodes are paired by the order of their creation.
CUgraphExecUpdateResult compare(const Graph& old, const Graph& update, const Node*& culprit) {
  if (old.nodes.size() != update.nodes.size()) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  std::unordered_map<const Node*, const Node*> partners;
  for (size_t i = 0; i < old.nodes.size(); ++i)
    partners[old.nodes[i].get()] = update.nodes[i].get();
  for (const auto& node : old.nodes) {
    const Node& partner = *(culprit = partners[node.get()]);
    if (!std::ranges::equal(node->dependencies, partner.dependencies, {},
                            [&](const Node* earlier) { return partners[earlier]; })) {
      return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    }
    if (node->type() != partner.type()) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
    if (node->type() == CU_GRAPH_NODE_TYPE_CONDITIONAL)
      return CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED;
    if (const auto* child = std::get_if<RunGraph>(&node->command)) {
      const auto result =
          compare(*child->graph, *std::get<RunGraph>(partner.command).graph, culprit);
      if (result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return result;
    }
  }
  culprit = nullptr;
  return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

void copyCommands(Graph& old, const Graph& update) {
  for (size_t i = 0; i < old.nodes.size(); ++i) {
    Command& command = old.nodes[i]->command;
    if (const auto* child = std::get_if<RunGraph>(&command)) {
      copyCommands(*child->graph, *std::get<RunGraph>(update.nodes[i]->command).graph);
    } else {
      command = update.nodes[i]->command;
    }
  }
}

}  // namespace

Node& Api::copyIn(CUgraphExec executable, CUgraphNode node) const {
  const auto& copies = system_.executables[executable].byOriginalId;
  const auto found = copies.find(system_.nodes[node].id);
  require(found != copies.end());
  return *found->second;
}

void Api::cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                      unsigned long long flags) {
  require(executable != nullptr);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device does not support launching a graph from a kernel"));
  }
  const auto made = std::make_shared<ExecutableGraph>(
      ExecutableGraph{cloneGraph(system_, system_.graphs[graph])});
  sortDeeply(*made->graph);
  for (const auto& node : made->graph->nodes) made->byOriginalId[node->originalId] = node.get();
  *executable = system_.executables.add(made);
}

void Api::cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                       CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  at(parameters).hErrNode_out = nullptr;
  parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  cuGraphInstantiateWithFlags(executable, graph, parameters->flags);
  parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
}

void Api::cuGraphExecDestroy(CUgraphExec executable) { system_.executables.remove(executable); }

void Api::cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                            CUgraphExecUpdateResultInfo* outcome) {
  Graph& old = *system_.executables[executable].graph;
  const Node* culprit = nullptr;
  const auto result = compare(old, system_.graphs[graph], culprit);
  at(outcome) = {result, system_.nodes.handleOf(culprit)};
  require(result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  copyCommands(old, system_.graphs[graph]);
}

void Api::cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_KERNEL_NODE_PARAMS* launch) {
  replaceCommand(copyIn(executable, node), describeLaunch(at(launch)));
}

void Api::cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_MEMCPY3D* copy, CUcontext) {
  replaceCommand(copyIn(executable, node), at(copy));
}

void Api::cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  replaceCommand(copyIn(executable, node), at(fill));
}

void Api::cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                       const CUDA_HOST_NODE_PARAMS* call) {
  replaceCommand(copyIn(executable, node), at(call));
}

void Api::cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  Node& copy = copyIn(executable, node);
  require(copy.type() <= CU_GRAPH_NODE_TYPE_MEMSET);
  copy.enabled = enabled != 0;
}

void Api::cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  at(enabled) = copyIn(executable, node).enabled;
}

// There is nowhere to upload to.
void Api::cuGraphUpload(CUgraphExec executable, CUstream stream) {
  system_.executables[executable];
  streamAt(stream);
}

void Api::cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const auto queue = streamAt(stream);
  const auto launched = system_.executables.share(executable);
  if (queue->point.capture) queue->point.capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const TaskPtr start =
      std::make_shared<Action>([graph = launched->graph] { resetConditions(*graph); });
  Scheduler::order(launched->lastLaunch, start);
  system_.enqueue(*queue, start);
  execute(system_, *queue, RunGraph{launched->graph});
  // The graph's memory must last until its work is done, even if the program destroys it first.
  launched->lastLaunch = std::make_shared<Action>([keptAlive = launched->graph] {});
  system_.enqueue(*queue, TaskPtr(launched->lastLaunch));
  if (system_.launchesBlock) finish(*queue);
}

}  // namespace lockstep::cpu
