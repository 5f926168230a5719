#include "runtime/graphs.h"

#include <algorithm>
#include <span>

#include "runtime/boxes.h"
#include "runtime/kernels.h"
#include "runtime/registry.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

[[noreturn]] void refuse(const char* call, cudaGraphNodeType type) {
  reportFormatted(N_("%s does not support nodes of type %d"), call, type);
  throw Failure{cudaErrorNotSupported};
}

cudaError_t addConditionalNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                               size_t count, cudaConditionalNodeParams* branch) {
  CUgraphNodeParams converted = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  converted.conditional = {branch->handle, static_cast<CUgraphConditionalNodeType>(branch->type),
                           branch->size, nullptr, currentContext()};
  check(driverInContext().cuGraphAddNode(node, graph, after, nullptr, count, &converted));
  branch->phGraph_out = converted.conditional.phGraph_out;
  return cudaSuccess;
}

cudaError_t addTypedNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                         cudaGraphNodeParams& of) {
  const auto add = [&](auto call, auto content) {
    return call(node, graph, after, count, content);
  };
  switch (of.type) {
    case cudaGraphNodeTypeEmpty: return cudaGraphAddEmptyNode(node, graph, after, count);
    case cudaGraphNodeTypeKernel: return add(cudaGraphAddKernelNode, &of.kernel);
    case cudaGraphNodeTypeMemcpy: return add(cudaGraphAddMemcpyNode, &of.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return add(cudaGraphAddMemsetNode, &of.memset);
    case cudaGraphNodeTypeHost: return add(cudaGraphAddHostNode, &of.host);
    case cudaGraphNodeTypeGraph: return add(cudaGraphAddChildGraphNode, of.graph.graph);
    case cudaGraphNodeTypeWaitEvent: return add(cudaGraphAddEventWaitNode, of.eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return add(cudaGraphAddEventRecordNode, of.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return add(cudaGraphAddMemAllocNode, &of.alloc);
    case cudaGraphNodeTypeMemFree: return add(cudaGraphAddMemFreeNode, of.free.dptr);
    case cudaGraphNodeTypeConditional: return add(addConditionalNode, &of.conditional);
    default: refuse("cudaGraphAddNode", of.type);
  }
}

bool isPlainEdge(const cudaGraphEdgeData& edge) {
  return edge.from_port == 0 && edge.to_port == 0 && edge.type == 0;
}

}  // namespace

CUDA_KERNEL_NODE_PARAMS kernelNode(const cudaKernelNodeParams* launch) {
  const auto& [stub, grid, block, sharedBytes, arguments, extra] = *required(launch);
  return {findKernel(stub), grid.x,  grid.y,      grid.z,    block.x,
          block.y,          block.z, sharedBytes, arguments, extra};
}

void getKernelNode(CUgraphNode node, cudaKernelNodeParams* launch) {
  CUDA_KERNEL_NODE_PARAMS held{};
  check(driverInContext().cuGraphKernelNodeGetParams(node, &held));
  const void* stub = registry().findStub(held.func);
  require(stub != nullptr, cudaErrorInvalidDeviceFunction);
  *required(launch) = {const_cast<void*>(stub),
                       {held.gridDimX, held.gridDimY, held.gridDimZ},
                       {held.blockDimX, held.blockDimY, held.blockDimZ},
                       held.sharedMemBytes,
                       held.kernelParams,
                       held.extra};
}

void getCopyNode(CUgraphNode node, cudaMemcpy3DParms* copy) {
  Box box{};
  check(driverInContext().cuGraphMemcpyNodeGetParams(node, &box));
  *required(copy) = describeBox(box);
}

void addNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
  if (edges != nullptr && !std::ranges::all_of(std::span(edges, count), isPlainEdge)) {
    reportFormatted(N_("cudaGraphAddNode does not support programmatic edges"));
    throw Failure{cudaErrorNotSupported};
  }
  check(addTypedNode(node, graph, after, count, *required(parameters)));
}

void changeNode(CUgraphNode node, const cudaGraphNodeParams* parameters) {
  const cudaGraphNodeParams& to = *required(parameters);
  switch (to.type) {
    case cudaGraphNodeTypeKernel: return check(cudaGraphKernelNodeSetParams(node, &to.kernel));
    case cudaGraphNodeTypeMemcpy:
      return check(cudaGraphMemcpyNodeSetParams(node, &to.memcpy.copyParams));
    case cudaGraphNodeTypeMemset: return check(cudaGraphMemsetNodeSetParams(node, &to.memset));
    case cudaGraphNodeTypeHost: return check(cudaGraphHostNodeSetParams(node, &to.host));
    default: refuse("cudaGraphNodeSetParams", to.type);
  }
}

void changeInstantiatedNode(CUgraphExec exec, CUgraphNode node,
                            const cudaGraphNodeParams* parameters) {
  const cudaGraphNodeParams& to = *required(parameters);
  const auto change = [&](auto call, const auto& content) { check(call(exec, node, &content)); };
  switch (to.type) {
    case cudaGraphNodeTypeKernel: return change(cudaGraphExecKernelNodeSetParams, to.kernel);
    case cudaGraphNodeTypeMemcpy:
      return change(cudaGraphExecMemcpyNodeSetParams, to.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return change(cudaGraphExecMemsetNodeSetParams, to.memset);
    case cudaGraphNodeTypeHost: return change(cudaGraphExecHostNodeSetParams, to.host);
    default: refuse("cudaGraphExecNodeSetParams", to.type);
  }
}

void instantiate(CUgraphExec* exec, CUgraph graph, cudaGraphInstantiateParams* parameters,
                 CUstream defaultStream) {
  const Driver& driver = driverInContext();
  auto& [flags, uploadStream, errorNode, result] = *required(parameters);
  const auto upload = flags & cudaGraphInstantiateFlagUpload;
  errorNode = nullptr;
  result = cudaGraphInstantiateError;
  check(driver.cuGraphInstantiateWithFlags(exec, graph, flags - upload));
  result = cudaGraphInstantiateSuccess;
  if (upload == 0) return;
  check(driver.cuGraphUpload(*exec, uploadStream != nullptr ? uploadStream : defaultStream));
}

}  // namespace lockstep::runtime
