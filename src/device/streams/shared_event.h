// An event that several processes use. They share two counters: how often it has been recorded,
// and the latest of those records that has been reached.
#pragma once

#include "device/memory/sharing.h"
#include "device/streams/context.h"

namespace lockstep::device {

class SharedEvent : public std::enable_shared_from_this<SharedEvent> {
 public:
  /// Throws std::bad_alloc.
  explicit SharedEvent(
      std::unique_ptr<SharedPages> page = std::make_unique<SharedPages>(pageBytes()));

  Ticket ticket() const { return Ticket::of(*page_, {0, pageBytes()}); }

  /// A moment for a stream of this process, whose passing the others see.
  std::shared_ptr<Moment> record();

  /// A moment that passes when the latest record, by whichever process, has been reached.
  std::shared_ptr<Moment> latest(Scheduler& scheduler);

 private:
  struct Counters {
    std::atomic<uint64_t> recorded, reached;
  };
  class Announcement;
  class Watch;

  Counters& counters() const { return *reinterpret_cast<Counters*>(view_.range().begin); }

  std::unique_ptr<SharedPages> page_;
  Reservation view_;
  uint64_t watched_ = 0;
  std::weak_ptr<Moment> watch_;
};

/// What a wait for the event, or a question about it, refers to now. It may be null.
std::shared_ptr<Moment> latestMoment(Scheduler& scheduler, const Event& event);

}  // namespace lockstep::device
