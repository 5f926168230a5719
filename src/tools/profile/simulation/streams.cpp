#include "tools/profile/simulation/streams.h"

namespace lockstep::profile {

Turn::Turn(const device::Stream& queue, Time arrives)
    : context(queue.context),
      stream(queue.id),
      isLegacy(&queue == context->legacyStream.get()),
      ordersWithLegacy(queue.ordersWithLegacy()),
      arrival(arrives) {}

Time Streams::readyFor(const Turn& turn) {
  if (turn.graph) {
    Time ready = turn.graph->start;
    for (const device::Node* earlier : turn.dependencies) {
      // A node that is disabled has no time of its own.
      const auto found = turn.graph->ends.find(earlier);
      ready = std::max(ready, found != turn.graph->ends.end() ? found->second : turn.graph->end);
    }
    return ready;
  }
  if (turn.stream == 0) return branch;
  const Ends& ends = contexts_[turn.context];
  return std::max({turn.arrival, streams_[turn.stream], turn.isLegacy ? ends.blocking : Time(),
                   turn.ordersWithLegacy ? ends.legacy : Time()});
}

void Streams::end(const Turn& turn, Time time) {
  if (turn.graph) {
    turn.graph->ends[turn.node] = time;
    turn.graph->end = std::max(turn.graph->end, time);
  } else if (turn.stream == 0) {
    branch = time;
  } else {
    Ends& ends = contexts_[turn.context];
    streams_[turn.stream] = time;
    ends.all = std::max(ends.all, time);
    if (turn.ordersWithLegacy) ends.blocking = std::max(ends.blocking, time);
    if (turn.isLegacy) ends.legacy = time;
  }
}

void Streams::forgetBefore(Time time) {
  if (streams_.size() < crowd_) return;
  std::erase_if(streams_, [&](const auto& stream) { return stream.second < time; });
  crowd_ = 2 * streams_.size() + 64;
}

}  // namespace lockstep::profile
