#include "tools/profile/limits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lockstep::profile {

double overlapped(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

double withoutOverlapped(double whole, double part) {
  return std::max(overlapped(whole, -part), 0.0);
}

Limits& Limits::operator+=(const Limits& other) {
  for (size_t i = 0; i < microseconds.size(); ++i) microseconds[i] += other.microseconds[i];
  return *this;
}

double Limits::total() const {
  const auto* overlapping = microseconds.begin() + static_cast<size_t>(Limit::Latency);
  return std::accumulate(microseconds.begin(), overlapping, 0.0) +
         std::accumulate(overlapping, microseconds.end(), 0.0, overlapped);
}

Limit Limits::binding() const {
  return static_cast<Limit>(std::ranges::max_element(microseconds) - microseconds.begin());
}

}  // namespace lockstep::profile
