// A launch's predicted time, as the times that it would take if each limit were the only one.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::profile {

enum class Limit : uint8_t {
#define LIMIT(name, key, title) name,
#include "tools/profile/limits.def"
#undef LIMIT
};

inline constexpr const char* kLimitKeys[] = {
#define LIMIT(name, key, title) key,
#include "tools/profile/limits.def"
#undef LIMIT
};

/// Two limits that overlap take longer than either, since their work comes in bursts, and less than
/// both. The cube root of the sum of cubes fits a copy at each occupancy and width.
double overlapped(double a, double b);
/// What is left of `whole` without `part`.
double withoutOverlapped(double whole, double part);

struct Limits {
  std::array<double, std::size(kLimitKeys)> microseconds{};

  double& operator[](Limit limit) { return microseconds[static_cast<size_t>(limit)]; }
  double operator[](Limit limit) const { return microseconds[static_cast<size_t>(limit)]; }
  Limits& operator+=(const Limits& other);

  double total() const;
  Limit binding() const;
};

}  // namespace lockstep::profile
