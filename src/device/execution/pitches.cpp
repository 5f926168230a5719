#include "device/execution/pitches.h"

#include <algorithm>
#include <cstring>

namespace lockstep::device {
namespace {

/// A few times what a small kernel takes to compile.
constexpr int64_t kWorthCompiling = 300'000'000;
constexpr size_t kMostRemembered = 256;

}  // namespace

Pitches::Choice Pitches::choose(std::span<const std::byte> arguments) {
  Values now = wanted_;
  for (abi::KnownArgument& pitch : now)
    std::memcpy(&pitch.value, &arguments[pitch.offset], pitch.bytes);
  if (first_.empty()) first_ = steady_ = now;
  if (now == first_) return {now};

  if (spent_.size() == kMostRemembered) spent_.clear();
  std::shared_ptr<Nanoseconds>& spent = spent_[now];
  if (!spent) spent = std::make_shared<Nanoseconds>(0);
  if (*spent > kWorthCompiling) return {now};
  std::erase_if(steady_,
                [&](const abi::KnownArgument& pitch) { return !std::ranges::count(now, pitch); });
  return {steady_, spent};
}

}  // namespace lockstep::device
