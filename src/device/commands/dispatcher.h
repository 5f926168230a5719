#pragma once

#include "device/commands/graph.h"

namespace lockstep::device {

/// What commands need: the hardware to run on, or a graph to be kept in.
struct Dispatcher : Hardware {
  std::vector<std::shared_ptr<Capture>> captures;
  HandleTable<Graph, CUgraph, CUDA_ERROR_INVALID_VALUE> graphs;
  HandleTable<Node, CUgraphNode, CUDA_ERROR_INVALID_VALUE> nodes;
};

}  // namespace lockstep::device
