// Happens-before among the host and the streams, by vector clocks. It follows what the program
// asked for, so it does not matter in which order the work really ran.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "device/streams/context.h"

namespace lockstep::check {

/// A step of the host, which has number 0, or of a stream.
struct Stamp {
  uint32_t stream = 0, step = 0;

  bool operator==(const Stamp&) const = default;
};

/// The steps that are known to be over.
class Past {
 public:
  bool includes(Stamp stamp) const {
    return has(stamp) || (signals_ != nullptr && signals_->has(stamp));
  }

  /// What a wait for a word follows is known only when the wait ends. `signals` grows then.
  void follow(const Past& signals) { signals_ = &signals; }

  void add(const Past& other) {
    if (other.signals_ != nullptr) signals_ = other.signals_;
    steps_.resize(std::max(steps_.size(), other.steps_.size()));
    for (size_t i = 0; i < other.steps_.size(); ++i)
      steps_[i] = std::max(steps_[i], other.steps_[i]);
  }

  bool includes(const Past& other) const {
    for (uint32_t stream = 0; stream < other.steps_.size(); ++stream) {
      if (other.steps_[stream] != 0 && !includes(Stamp{stream, other.steps_[stream]})) return false;
    }
    return true;
  }

  Stamp advance(uint32_t stream) {
    steps_.resize(std::max<size_t>(steps_.size(), stream + 1));
    return {stream, ++steps_[stream]};
  }

 private:
  bool has(Stamp stamp) const {
    return stamp.stream < steps_.size() && stamp.step <= steps_[stamp.stream];
  }

  std::vector<uint32_t> steps_;
  const Past* signals_ = nullptr;
};

class StreamOrder {
 public:
  /// All host threads count as one.
  const Past& host() const { return host_; }
  Stamp hostNow() const { return hostNow_; }

  /// Adds a step to the stream.
  Stamp issue(const device::Stream& stream) {
    Lane& lane = joined(stream);
    lane.past.add(host_);
    hostNow_ = host_.advance(0);
    return lane.past.advance(lane.number);
  }

  /// Adds a step that follows only `past`, as a graph's node does.
  Stamp branchFrom(Past& past) {
    const auto isOver = [&](Stamp last) { return past.includes(last); };
    auto last = std::ranges::find_if(branches_, isOver);
    if (last == branches_.end()) last = branches_.insert(last, {++laneCount_, 0});
    return *last = past.advance(last->stream);
  }

  Past& pastOf(const device::Stream& stream) { return laneOf(stream).past; }

  void record(const device::Event& event, const Past& past) { events_[&event] = past; }
  void await(const device::Event& event, Past& past) {
    if (event.moment) past.add(events_[&event]);
  }

  /// A kernel begins at `now` on the Clock. Returns when the first one began that is not in `past`.
  uint32_t beginKernel(Stamp stamp, const Past& past, uint32_t now) {
    uint32_t first = now;
    for (const auto& [stream, begun] : kernels_) {
      const auto isOver = [&](const Begun& kernel) { return past.includes(kernel.stamp); };
      if (!isOver(begun.back()))
        first = std::min(first, std::ranges::partition_point(begun, isOver)->time);
    }
    kernels_[stamp.stream].push_back({stamp, now});
    return first;
  }

  void awaitWord(Past& past) const { past.follow(signals_); }

  /// Anyone may have written the word, so the wait follows all the work that there is.
  void wordHasCome() {
    signals_.add(host_);
    for (const auto& [id, lane] : lanes_) signals_.add(lane.past);
  }

  bool hostHasAwaited(const device::Event& event) { return host_.includes(events_[&event]); }
  void hostLearns(const Past& past) { host_.add(past); }
  void hostAwaits(const device::Event& event) { await(event, host_); }
  void hostAwaits(const device::Stream& stream) {
    host_.add(isLegacy(stream) ? joined(stream).past : pastOf(stream));
  }
  void hostAwaits(const device::Context& context) {
    for (const auto& [id, lane] : lanes_) {
      if (lane.context == &context) host_.add(lane.past);
    }
  }

 private:
  struct Lane {
    uint32_t number;
    const device::Context* context;
    bool isLegacy, ordersWithLegacy;
    Past past;
  };

  struct Begun {
    Stamp stamp;
    uint32_t time;
  };

  static bool isLegacy(const device::Stream& stream) {
    return &stream == stream.context->legacyStream.get();
  }

  Lane& laneOf(const device::Stream& stream) {
    if (const auto found = lanes_.find(stream.id); found != lanes_.end()) return found->second;
    // A lane whose work the host has waited for says nothing any more, so its number is free.
    const auto idle = std::ranges::find_if(lanes_, [&](const auto& entry) {
      return !entry.second.isLegacy && host_.includes(entry.second.past);
    });
    const uint32_t number = idle != lanes_.end() && !isLegacy(stream)
                                ? lanes_.extract(idle).mapped().number
                                : ++laneCount_;
    return lanes_[stream.id] = {number, stream.context, isLegacy(stream),
                                stream.ordersWithLegacy()};
  }

  /// The legacy stream and the blocking streams wait for each other.
  Lane& joined(const device::Stream& stream) {
    Lane& lane = laneOf(stream);
    if (lane.isLegacy) {
      for (const auto& [id, other] : lanes_) {
        if (other.context == lane.context && other.ordersWithLegacy) lane.past.add(other.past);
      }
    } else if (lane.ordersWithLegacy && stream.context->legacyStream) {
      lane.past.add(pastOf(*stream.context->legacyStream));
    }
    return lane;
  }

  Past host_, signals_;
  Stamp hostNow_ = host_.advance(0);
  std::map<uint64_t, Lane> lanes_;  ///< By the stream's id.
  std::vector<Stamp> branches_;     ///< The last step of each lane that is for nodes.
  uint32_t laneCount_ = 0;
  std::map<const device::Event*, Past> events_;
  std::map<uint32_t, std::vector<Begun>> kernels_;  ///< By lane.
};

}  // namespace lockstep::check
