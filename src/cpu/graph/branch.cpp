#include "cpu/graph/branch.h"

#include <algorithm>
#include <bit>

#include "cpu/kernel/grid.h"
#include "cpu/kernel/services.h"
#include "cpu/kernel/trap.h"
#include "cpu/system.h"
#include "support/catalogue.h"

namespace lockstep::cpu {
namespace {

constexpr unsigned kMaxSwitchBodies = 1 << 16;

class BranchTask : public Task {
 public:
  BranchTask(System& system, Context& context, Branch branch)
      : system_(system), stream_{&context}, branch_(std::move(branch)) {}

  uint64_t unclaimed() const override { return claimed_ ? 0 : 1; }

  void run(Seat& seat) override {
    if (claimed_.exchange(true)) return;
    const std::lock_guard lock(system_.scheduler.mutex());
    std::atomic<CUresult>& fault = stream_.context->fault;
    try {
      while (fault == CUDA_SUCCESS && !system_.scheduler.isStopped()) {
        const size_t chosen = choose();
        if (chosen >= branch_.bodies.size()) return;
        executeNow(system_, stream_, RunGraph{branch_.bodies[chosen]}, seat);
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

  System& system_;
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

bool setCondition(System& system, uint64_t handle, uint32_t value) {
  const std::lock_guard lock(system.scheduler.mutex());
  const auto found = system.conditions.find(handle);
  const auto condition = found != system.conditions.end() ? found->second.lock() : nullptr;
  if (condition) condition->value = value;
  return condition != nullptr;
}

}  // namespace

CUgraphConditionalHandle createCondition(System& system, Graph& graph, unsigned defaultValue,
                                         bool resets) {
  if (std::has_single_bit(system.conditions.size())) {
    std::erase_if(system.conditions, [](const auto& entry) { return entry.second.expired(); });
  }
  const uint64_t handle = ++system.lastId;
  system.conditions[handle] = graph.conditions.emplace_back(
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

TaskPtr createBranchTask(System& system, Context& context, Branch branch) {
  return std::make_shared<BranchTask>(system, context, std::move(branch));
}

void service::setConditional(const abi::BlockContext* block, uint64_t handle, uint32_t value) {
  if (setCondition(gridOf(*block).system(), handle, value)) return;
  raiseTrap({.result = CUDA_ERROR_ILLEGAL_ADDRESS,
             .what = N_("gave cudaGraphSetConditional a handle that no graph has: {0}"),
             .pc = LOCKSTEP_CALLER,
             .address = handle});
}

}  // namespace lockstep::cpu
