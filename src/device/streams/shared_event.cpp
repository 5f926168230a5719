#include "device/streams/shared_event.h"

namespace lockstep::device {

class SharedEvent::Announcement : public Moment {
 public:
  explicit Announcement(std::shared_ptr<SharedEvent> event)
      : event_(std::move(event)), number_(++event_->counters().recorded) {}

  void conclude() override {
    std::atomic<uint64_t>& reached = event_->counters().reached;
    for (uint64_t seen = reached;
         seen < number_ && !reached.compare_exchange_weak(seen, number_);) {
    }
  }

 private:
  std::shared_ptr<SharedEvent> event_;
  uint64_t number_;
};

/// Looks at the counter in turn with the other tasks, so that it holds up only its own streams.
class SharedEvent::Watch : public Moment {
 public:
  Watch(std::shared_ptr<SharedEvent> event, uint64_t number)
      : event_(std::move(event)), number_(number), passed_(hasPassed()) {}

  uint64_t unclaimed() const override { return passed_ ? 0 : 1; }

  void run(Seat&) override {
    if (hasPassed()) {
      passed_ = true;
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

 private:
  bool hasPassed() const { return event_->counters().reached >= number_; }

  std::shared_ptr<SharedEvent> event_;
  uint64_t number_;
  std::atomic<bool> passed_;
};

SharedEvent::SharedEvent(std::unique_ptr<SharedPages> page) : page_(std::move(page)) {
  auto view = Reservation::make(pageBytes());
  if (!view || !page_->mapAt(view->range()) || !openPages(view->range())) throw std::bad_alloc();
  view_ = std::move(*view);
}

std::shared_ptr<Moment> SharedEvent::record() {
  return std::make_shared<Announcement>(shared_from_this());
}

std::shared_ptr<Moment> SharedEvent::latest(Scheduler& scheduler) {
  const uint64_t number = counters().recorded;
  if (counters().reached >= number) return nullptr;
  auto watch = watch_.lock();
  if (watch && watched_ == number) return watch;
  watch_ = watch = std::make_shared<Watch>(shared_from_this(), number);
  watched_ = number;
  scheduler.submit(watch, this);
  return watch;
}

std::shared_ptr<Moment> latestMoment(Scheduler& scheduler, const Event& event) {
  return event.shared ? event.shared->latest(scheduler) : event.moment;
}

}  // namespace lockstep::device
