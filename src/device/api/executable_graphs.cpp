#include <algorithm>

#include "device/api/api.h"
#include "device/commands/branch.h"
#include "support/language.h"

namespace lockstep::device {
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

/// Only a copy of one row may change, and the shape of a fill only within one row.
bool canBecome(const Command& old, const Command& update) {
  if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&old)) {
    const auto& other = std::get<CUDA_MEMSET_NODE_PARAMS>(update);
    const auto shape = [](const auto& p) {
      return std::tie(p.pitch, p.elementSize, p.width, p.height);
    };
    return (fill->height <= 1 && other.height <= 1) || shape(*fill) == shape(other);
  }
  const auto* copy = std::get_if<CUDA_MEMCPY3D>(&old);
  if (copy == nullptr) return true;
  const auto& other = std::get<CUDA_MEMCPY3D>(update);
  const auto isLine = [](const CUDA_MEMCPY3D& p) { return p.Height <= 1 && p.Depth <= 1; };
  const auto all = [](const CUDA_MEMCPY3D& p) {
    return std::tie(p.srcXInBytes, p.srcY, p.srcZ, p.srcMemoryType, p.srcHost, p.srcDevice,
                    p.srcArray, p.srcPitch, p.srcHeight, p.dstXInBytes, p.dstY, p.dstZ,
                    p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstPitch, p.dstHeight,
                    p.WidthInBytes, p.Height, p.Depth);
  };
  return (isLine(*copy) && isLine(other)) || all(*copy) == all(other);
}

bool isCooperative(const Node& node) {
  const auto* launch = std::get_if<Launch>(&node.command);
  return launch != nullptr && launch->cooperative;
}

/// A graph may not allocate what the program still has from its last launch, or free what is gone.
void checkMemory(Memory& memory, const ExecutableGraph& executable) {
  std::set<uint64_t> own;
  for (const auto& node : executable.graph->inOrder()) {
    if (const auto* allocate = std::get_if<Allocate>(&node->command)) {
      own.insert(allocate->memory->range.begin);
      if (at(allocate->memory->allocation()).isLive && !executable.freesOnLaunch) {
        fail(CUDA_ERROR_INVALID_VALUE,
             tr("the graph was not launched: free the memory of its last launch first, or "
                "instantiate it with cudaGraphInstantiateFlagAutoFreeOnLaunch"));
      }
    } else if (const auto* free = std::get_if<Free>(&node->command)) {
      require(own.contains(free->address) || at(memory.find(free->address)).isLive);
    }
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
    if (!canBecome(node->command, partner.command))
      return CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
    if (isCooperative(*node) != isCooperative(partner))
      return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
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
  old.userObjects = update.userObjects;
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

void Api::updateCommand(CUgraphExec executable, CUgraphNode node, Command command) {
  Node& copy = copyIn(executable, node);
  require(copy.command.index() == command.index() && canBecome(copy.command, command));
  replaceCommand(copy, std::move(command));
}

void Api::cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                      unsigned long long flags) {
  require(executable != nullptr && flags < 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY &&
          (flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) == 0);
  refuseDuringCapture();
  Graph& original = system_.graphs[graph];
  if (!original.instance.expired()) original.refuseIfItHasMemory();
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device does not support launching a graph from a kernel"));
  }
  const auto made =
      std::make_shared<ExecutableGraph>(ExecutableGraph{cloneGraph(system_, original)});
  made->freesOnLaunch = (flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0;
  original.instance = made;
  sortDeeply(*made->graph);
  for (const auto& node : made->graph->nodes) made->byOriginalId[node->originalId] = node.get();
  *executable = system_.executables.add(made);
}

void Api::cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                       CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  at(parameters).hErrNode_out = nullptr;
  parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  cuGraphInstantiateWithFlags(executable, graph,
                              parameters->flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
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
  if (const TaskPtr& running = system_.executables[executable].lastLaunch; isPending(running)) {
    // That launch still needs the objects and the memory that the update drops.
    const auto keeper = std::make_shared<Action>([keptAlive = cloneGraph(system_, old)] {});
    Scheduler::order(running, keeper);
    system_.scheduler.submit(keeper, nullptr);
  }
  copyCommands(old, system_.graphs[graph]);
}

void Api::cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_KERNEL_NODE_PARAMS* launch) {
  updateCommand(executable, node, describeLaunch(at(launch)));
}

void Api::cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_MEMCPY3D* copy, CUcontext) {
  updateCommand(executable, node, at(copy));
}

void Api::cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                         const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  updateCommand(executable, node, at(fill));
}

void Api::cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                       const CUDA_HOST_NODE_PARAMS* call) {
  updateCommand(executable, node, at(call));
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
  uncapturedStreamAt(stream);
}

void Api::cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const auto queue = uncapturedStreamAt(stream);
  const auto launched = system_.executables.share(executable);
  checkMemory(system_.memory, *launched);
  const TaskPtr start =
      std::make_shared<Action>([graph = launched->graph] { resetConditions(*graph); });
  Scheduler::order(launched->lastLaunch, start);
  enqueue(system_.scheduler, *queue, start);
  execute(system_, *queue, RunGraph{launched->graph});
  // The graph's memory must last until its work is done, even if the program destroys it first.
  launched->lastLaunch = std::make_shared<Action>([keptAlive = launched->graph] {});
  enqueue(system_.scheduler, *queue, TaskPtr(launched->lastLaunch));
  if (system_.launchesBlock) finish(*queue);
}

}  // namespace lockstep::device
