// Building and inspecting graphs. An edge's data can only allow an earlier start, so it is ignored.
#include <algorithm>

#include "device/api/api.h"
#include "device/commands/branch.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

/// The API's way with a list: without a buffer it gives the length, and it pads a long buffer.
void giveNodes(const std::vector<Node*>& nodes, CUgraphNode* handles, CUgraphEdgeData* edges,
               size_t* count) {
  const size_t capacity = handles != nullptr ? at(count) : 0;
  for (size_t i = 0; i < capacity; ++i)
    handles[i] = i < nodes.size() ? reinterpret_cast<CUgraphNode>(nodes[i]) : nullptr;
  if (edges != nullptr) std::fill_n(edges, capacity, CUgraphEdgeData{});
  at(count) = handles != nullptr ? std::min(capacity, nodes.size()) : nodes.size();
}

template <class Predicate>
std::vector<Node*> nodesWhere(const Graph& graph, Predicate wanted) {
  std::vector<Node*> found;
  for (const auto& node : graph.nodes) {
    if (wanted(*node)) found.push_back(node.get());
  }
  return found;
}

bool follows(const Node& node, const Node* earlier) {
  return std::ranges::count(node.dependencies, earlier) != 0;
}

template <class Kind>
Kind& commandOf(Node& node) {
  return at(std::get_if<Kind>(&node.command));
}

}  // namespace

std::vector<Node*> Api::nodesOf(const Graph& graph, const CUgraphNode* handles,
                                size_t count) const {
  require(count == 0 || handles != nullptr);
  std::vector<Node*> nodes;
  for (CUgraphNode handle : std::span(handles, count)) {
    require(nodes.emplace_back(&system_.nodes[handle])->graph == &graph);
  }
  return nodes;
}

void Api::addNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
                  Command command) {
  Graph& owner = system_.graphs[graph];
  std::vector<Node*> earlier = nodesOf(owner, dependencies, count);
  require(node != nullptr && std::set(earlier.begin(), earlier.end()).size() == count);
  validate(system_, command);
  *node = system_.nodes.handleOf(&owner.add(system_, std::move(command), std::move(earlier)));
}

void Api::replaceCommand(Node& node, Command command) {
  require(node.command.index() == command.index());
  auto* launch = std::get_if<Launch>(&command);
  if (launch != nullptr && !launch->cluster) launch->cluster = commandOf<Launch>(node).cluster;
  validate(system_, command);
  if (launch != nullptr) launch->cooperative = commandOf<Launch>(node).cooperative;
  node.command = std::move(command);
}

void Api::cuGraphCreate(CUgraph* graph, unsigned flags) {
  require(graph != nullptr && flags == 0);
  *graph = publish(system_, std::make_shared<Graph>());
}

void Api::cuGraphClone(CUgraph* clone, CUgraph graph) {
  require(clone != nullptr);
  system_.graphs[graph].refuseIfItHasMemory();
  *clone = publish(system_, cloneGraph(system_, system_.graphs[graph]));
}

/// A graph that a capture or a parent still uses must stay whole.
Graph& Api::independentGraph(CUgraph handle) const {
  Graph& graph = system_.graphs[handle];
  require(!graph.isChild);
  require(std::ranges::none_of(system_.captures,
                               [&](const auto& capture) { return capture->graph.get() == &graph; }),
          CUDA_ERROR_ILLEGAL_STATE);
  return graph;
}

void Api::cuGraphDestroy(CUgraph graph) { withdraw(system_, independentGraph(graph)); }

void Api::cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count) {
  addNode(node, graph, dependencies, count, Nothing{});
}

void Api::cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_KERNEL_NODE_PARAMS* launch) {
  addNode(node, graph, dependencies, count, describeLaunch(at(launch)));
}

void Api::cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_MEMCPY3D* copy, CUcontext) {
  addNode(node, graph, dependencies, count, at(copy));
}

void Api::cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               size_t count, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  addNode(node, graph, dependencies, count, at(fill));
}

void Api::cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                             size_t count, const CUDA_HOST_NODE_PARAMS* call) {
  addNode(node, graph, dependencies, count, at(call));
}

void Api::cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph,
                                   const CUgraphNode* dependencies, size_t count, CUgraph child) {
  system_.graphs[child].refuseIfItHasMemory();
  const auto copy = cloneGraph(system_, system_.graphs[child]);
  copy->isChild = true;
  addNode(node, graph, dependencies, count, RunGraph{copy});
}

void Api::cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph,
                                    const CUgraphNode* dependencies, size_t count, CUevent event) {
  addNode(node, graph, dependencies, count, RecordEvent{system_.events.share(event)});
}

void Api::cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                  size_t count, CUevent event) {
  addNode(node, graph, dependencies, count, WaitForEvent{system_.events.share(event)});
}

void Api::cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                 size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  Device& device =
      ownerOfMemory(at(allocation).poolProps.location, allocation->poolProps.handleTypes);
  const auto memory =
      std::make_shared<GraphMemory>(system_.memory, *device.primary, allocation->bytesize);
  addNode(node, graph, dependencies, count, Allocate{memory});
  allocation->dptr = memory->range.begin;
}

void Api::cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                                size_t count, CUdeviceptr address) {
  addNode(node, graph, dependencies, count, Free{address});
}

void Api::cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                         const CUgraphEdgeData*, size_t count, CUgraphNodeParams* parameters) {
  if (at(parameters).type != CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device supports cuGraphAddNode only for conditional nodes"));
  }
  addNode(node, graph, dependencies, count,
          createBranch(system_.graphs[graph], parameters->conditional));
  parameters->conditional.phGraph_out = commandOf<Branch>(system_.nodes[*node]).bodyHandles.data();
}

void Api::cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                         CUcontext context, unsigned defaultValue, unsigned flags) {
  contextAt(context);
  require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
  *handle = createCondition(system_, system_.graphs[graph], defaultValue, flags != 0);
}

void Api::cuGraphDestroyNode(CUgraphNode node) {
  const auto doomed = system_.nodes.share(node);
  Graph& graph = *doomed->graph;
  graph.refuseIfItHasMemory();
  if (!graph.isChild) independentGraph(system_.graphs.handleOf(&graph));
  withdraw(system_, *doomed);
  std::erase(graph.nodes, doomed);
  for (const auto& other : graph.nodes) std::erase(other->dependencies, doomed.get());
  graph.forgetOrder();
}

void Api::cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                 const CUgraphEdgeData*, size_t count) {
  Graph& owner = system_.graphs[graph];
  const std::vector<Node*> earlier = nodesOf(owner, from, count), later = nodesOf(owner, to, count);
  owner.forgetOrder();
  for (size_t i = 0; i < count; ++i) {
    require(earlier[i] != later[i] && !follows(*later[i], earlier[i]));
    later[i]->dependencies.push_back(earlier[i]);
  }
}

void Api::cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                    const CUgraphEdgeData*, size_t count) {
  Graph& owner = system_.graphs[graph];
  const std::vector<Node*> earlier = nodesOf(owner, from, count), later = nodesOf(owner, to, count);
  owner.refuseIfItHasMemory();
  owner.forgetOrder();
  for (size_t i = 0; i < count; ++i) require(std::erase(later[i]->dependencies, earlier[i]) != 0);
}

void Api::cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  giveNodes(nodesWhere(system_.graphs[graph], [](const Node&) { return true; }), nodes, nullptr,
            count);
}

void Api::cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  giveNodes(
      nodesWhere(system_.graphs[graph], [](const Node& node) { return node.dependencies.empty(); }),
      nodes, nullptr, count);
}

void Api::cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges,
                          size_t* count) {
  std::vector<Node*> earlier, later;
  for (const auto& node : system_.graphs[graph].nodes) {
    earlier.insert(earlier.end(), node->dependencies.begin(), node->dependencies.end());
    later.resize(earlier.size(), node.get());
  }
  size_t capacity = at(count);
  giveNodes(earlier, from, edges, &capacity);
  giveNodes(later, to, nullptr, count);
}

void Api::cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                     size_t* count) {
  giveNodes(system_.nodes[node].dependencies, nodes, edges, count);
}

void Api::cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                       size_t* count) {
  const Node& earlier = system_.nodes[node];
  giveNodes(nodesWhere(*earlier.graph, [&](const Node& other) { return follows(other, &earlier); }),
            nodes, edges, count);
}

void Api::cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  at(type) = system_.nodes[node].type();
}

void Api::cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode original, CUgraph clone) {
  at(found) =
      system_.nodes.handleOf(&at(system_.graphs[clone].findCopyOf(system_.nodes[original])));
}

void Api::cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
  std::vector<void*>& pointers = system_.nodes[node].argumentPointers;
  auto& [function, grid, block, sharedBytes, cooperative, arguments, cluster] =
      commandOf<Launch>(system_.nodes[node]);
  pointers.resize(function->source->parameterCount);
  for (size_t i = 0; i < pointers.size(); ++i)
    pointers[i] = arguments.data() + function->source->parameter(i).offset;
  at(launch) = {system_.functions.handleOf(function.get()),
                grid.x,
                grid.y,
                grid.z,
                block.x,
                block.y,
                block.z,
                sharedBytes,
                pointers.data()};
}

void Api::cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  replaceCommand(system_.nodes[node], describeLaunch(at(launch)));
}

void Api::cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  at(copy) = commandOf<CUDA_MEMCPY3D>(system_.nodes[node]);
}

void Api::cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  replaceCommand(system_.nodes[node], at(copy));
}

void Api::cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  at(fill) = commandOf<CUDA_MEMSET_NODE_PARAMS>(system_.nodes[node]);
}

void Api::cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  replaceCommand(system_.nodes[node], at(fill));
}

void Api::cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call) {
  at(call) = commandOf<CUDA_HOST_NODE_PARAMS>(system_.nodes[node]);
}

void Api::cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  replaceCommand(system_.nodes[node], at(call));
}

void Api::cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  at(child) = system_.graphs.handleOf(commandOf<RunGraph>(system_.nodes[node]).graph.get());
}

void Api::cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  const GraphMemory& memory = *commandOf<Allocate>(system_.nodes[node]).memory;
  at(allocation) = {.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, memory.deviceOrdinal}},
                    .bytesize = memory.range.bytes,
                    .dptr = memory.range.begin};
}

void Api::cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned /*flags*/) {
  try {
    writeFile(&at(path), drawGraph(system_.graphs[graph]));
  } catch (const UserError& error) {
    fail(CUDA_ERROR_OPERATING_SYSTEM, error.what());
  }
}

}  // namespace lockstep::device
