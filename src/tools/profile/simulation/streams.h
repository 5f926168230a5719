// When each stream's work would end on a GPU. A command is placed when it has really been done, and
// the device does commands in their order, so all that it follows has been placed by then.
#pragma once

#include <memory>
#include <unordered_map>

#include "device/commands/graph.h"
#include "tools/profile/simulation/engine.h"

namespace lockstep::profile {

/// One launch of a graph. Its branches overlap.
struct GraphRun {
  Time start{}, end{};
  std::unordered_map<const device::Node*, Time> ends;
};

/// Where a command stands.
struct Turn {
  Turn(const device::Stream& queue, Time arrives);

  const device::Context* context;
  uint64_t stream;  ///< 0 in the body of a conditional node.
  bool isLegacy, ordersWithLegacy;
  Time arrival;  ///< At the device.

  std::shared_ptr<GraphRun> graph;  ///< If it is a node.
  const device::Node* node = nullptr;
  std::vector<const device::Node*> dependencies;
};

class Streams {
 public:
  /// When all that it follows has ended.
  Time readyFor(const Turn& turn);
  void end(const Turn& turn, Time time);

  Time endOf(const device::Context& context) { return contexts_[&context].all; }
  /// No command will arrive before this.
  void forgetBefore(Time time);

  Time branch{};  ///< How far the body of the running conditional node has come.

 private:
  struct Ends {
    Time all{}, legacy{}, blocking{};
  };

  std::map<const device::Context*, Ends> contexts_;
  std::unordered_map<uint64_t, Time> streams_;
  size_t crowd_ = 64;
};

}  // namespace lockstep::profile
