#include "tools/profile/simulation/engine.h"

#include <algorithm>
#include <cmath>

namespace lockstep::profile {

Engine::Steps::iterator Engine::stepAt(Time time) {
  return used_.try_emplace(time, std::prev(used_.upper_bound(time))->second).first;
}

Span Engine::book(Time ready, Time length, double share) {
  constexpr double kFull = 1 - 1e-6;
  auto step = stepAt(ready);
  while (step->second > kFull) ++step;
  const auto first = step;
  const Time start = first->first;
  for (double left = length.count(); left >= 1; ++step) {
    if (step->second > kFull) continue;
    const double taken = std::min(share, 1 - step->second), speed = taken / share;
    const Time end = step->first + Time(std::llround(left / speed));
    if (std::next(step) == used_.end() || end < std::next(step)->first) stepAt(end);
    left -= speed * (std::next(step)->first - step->first).count();
    step->second += taken;
  }
  const Time end = step->first;
  // A long queue stays one step.
  for (step = stepAt(ready); step != used_.end() && step->first <= end;)
    step = step != used_.begin() && step->second == std::prev(step)->second ? used_.erase(step)
                                                                            : std::next(step);
  return {start, end};
}

void Engine::forgetBefore(Time time) {
  const auto kept = stepAt(time);
  if (kept != used_.begin()) used_.erase(std::next(used_.begin()), kept);
}

}  // namespace lockstep::profile
