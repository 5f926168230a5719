#include "device/commands/branch.h"

#include <algorithm>
#include <bit>

#include "device/commands/dispatcher.h"
#include "support/catalogue.h"

namespace lockstep::device {
namespace {

constexpr unsigned kMaxSwitchBodies = 1 << 16;

class BranchTask : public Task {
 public:
  BranchTask(Dispatcher& dispatcher, Context& context, Branch branch)
      : dispatcher_(dispatcher), stream_{&context}, branch_(std::move(branch)) {}

  uint64_t unclaimed() const override { return claimed_ ? 0 : 1; }

  void run(Seat& seat) override {
    if (claimed_.exchange(true)) return;
    const std::lock_guard lock(dispatcher_.scheduler.mutex());
    std::atomic<CUresult>& fault = stream_.context->fault;
    try {
      while (fault == CUDA_SUCCESS && !dispatcher_.scheduler.isStopped()) {
        const size_t chosen = choose();
        if (chosen >= branch_.bodies.size()) return;
        executeNow(dispatcher_, stream_, RunGraph{branch_.bodies[chosen]}, seat);
        if (branch_.type != CU_GRAPH_COND_TYPE_WHILE) return;
      }
    } catch (const Failure& failure) {
      fault = failure.result;
    } catch (const std::exception& error) {
      report(error.what());
      fault = CUDA_ERROR_LAUNCH_FAILED;
    }
  }

 private:
  /// The second body of an "if" is its "else".
  size_t choose() const {
    const unsigned value = branch_.condition->value;
    return branch_.type == CU_GRAPH_COND_TYPE_SWITCH ? value : value != 0 ? 0 : 1;
  }

  Dispatcher& dispatcher_;
  Stream stream_;  ///< Only for its context.
  Branch branch_;
  std::atomic<bool> claimed_ = false;
};

unsigned mostBodies(CUgraphConditionalNodeType type) {
  switch (type) {
    case CU_GRAPH_COND_TYPE_IF: return 2;
    case CU_GRAPH_COND_TYPE_WHILE: return 1;
    case CU_GRAPH_COND_TYPE_SWITCH: return kMaxSwitchBodies;
  }
  return 0;
}

}  // namespace

CUgraphConditionalHandle createCondition(Dispatcher& dispatcher, Graph& graph,
                                         unsigned defaultValue, bool resets) {
  if (std::has_single_bit(dispatcher.conditions.size())) {
    std::erase_if(dispatcher.conditions, [](const auto& entry) { return entry.second.expired(); });
  }
  const uint64_t handle = ++dispatcher.lastId;
  dispatcher.conditions[handle] = graph.conditions.emplace_back(
      std::make_shared<Condition>(Condition{handle, defaultValue, resets}));
  return handle;
}

Branch createBranch(const Graph& graph, const CUDA_CONDITIONAL_NODE_PARAMS& parameters) {
  const auto condition = std::ranges::find(graph.conditions, parameters.handle, &Condition::handle);
  require(condition != graph.conditions.end() && parameters.size != 0 &&
          parameters.size <= mostBodies(parameters.type));
  Branch branch = {*condition, parameters.type};
  for (unsigned i = 0; i < parameters.size; ++i) {
    branch.bodies.emplace_back(std::make_shared<Graph>())->isChild = true;
    branch.bodyHandles.push_back(reinterpret_cast<CUgraph>(branch.bodies.back().get()));
  }
  return branch;
}

void resetConditions(const Graph& graph) {
  for (const auto& condition : graph.conditions) {
    if (condition->resets) condition->value = condition->defaultValue;
  }
  for (const auto& node : graph.nodes) {
    for (const auto& child : childrenOf(node->command)) resetConditions(*child);
  }
}

TaskPtr createBranchTask(Dispatcher& dispatcher, Context& context, Branch branch) {
  return std::make_shared<BranchTask>(dispatcher, context, std::move(branch));
}

}  // namespace lockstep::device
