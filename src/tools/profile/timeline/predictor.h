// How the timeline's recorder learns from the simulator what a call would take.
#pragma once

#include <functional>
#include <memory>

namespace lockstep::profile {

class Predictor {
 public:
  /// In microseconds. It is final when the simulator has let go of it.
  struct Outcome {
    double start = 0, end = -1;
  };

  /// The recorder's own work, which takes no time and leaves no trace.
  virtual void aside(const std::function<void()>& work) = 0;
  /// For a call within that work. Gives the span of its commands, or else of its wait.
  virtual std::shared_ptr<const Outcome> follow(const std::function<void()>& call) = 0;

 protected:
  ~Predictor() = default;
};

/// In the profiler's module.
extern "C" [[gnu::visibility("default")]] Predictor* lockstepPredictor();

}  // namespace lockstep::profile
