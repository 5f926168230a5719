// Conditional graph nodes. Kernels set a condition while the graph runs, so a branch cannot be
// turned into tasks at the launch: it becomes one task, which runs the chosen bodies itself.
#pragma once

#include "device/commands/command.h"

namespace lockstep::device {

CUgraphConditionalHandle createCondition(Dispatcher& dispatcher, Graph& graph,
                                         unsigned defaultValue, bool resets);

/// A branch with empty bodies, for a node of the graph that the handle was created for.
Branch createBranch(const Graph& graph, const CUDA_CONDITIONAL_NODE_PARAMS& parameters);

/// Gives their default values to the conditions of a graph and of all the graphs within it.
void resetConditions(const Graph& graph);

TaskPtr createBranchTask(Dispatcher& dispatcher, Context& context, Branch branch);

}  // namespace lockstep::device
