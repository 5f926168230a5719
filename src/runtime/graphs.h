// The graph nodes whose parameters differ between the two APIs.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

CUDA_KERNEL_NODE_PARAMS kernelNode(const cudaKernelNodeParams* launch);
void getKernelNode(CUgraphNode node, cudaKernelNodeParams* launch);
void getCopyNode(CUgraphNode node, cudaMemcpy3DParms* copy);

/// Adds a node of whatever type its parameters name.
void addNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
             const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters);
void changeNode(CUgraphNode node, const cudaGraphNodeParams* parameters);
void changeInstantiatedNode(CUgraphExec exec, CUgraphNode node,
                            const cudaGraphNodeParams* parameters);

void instantiate(CUgraphExec* exec, CUgraph graph, cudaGraphInstantiateParams* parameters,
                 CUstream defaultStream);

}  // namespace lockstep::runtime
