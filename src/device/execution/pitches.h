// Decides which of a kernel's pitches to compile as constants. See ptx/analysis/pitches.h.
//
// The first launch must be compiled anyway, so it gets them all. A pitch that then changes, as the
// stride of a sort does, would cost a compilation for each launch. It becomes a constant again only
// once launches with the same values have run long enough to pay for that.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <span>

#include "abi/kernel.h"

namespace lockstep::device {

using Nanoseconds = std::atomic<int64_t>;

class Pitches {
 public:
  Pitches() = default;
  explicit Pitches(std::vector<abi::KnownArgument> wanted) : wanted_(std::move(wanted)) {}

  struct Choice {
    std::vector<abi::KnownArgument> known;
    std::shared_ptr<Nanoseconds> meter;  ///< If set, add the launch's time.
  };
  Choice choose(std::span<const std::byte> arguments);

 private:
  using Values = std::vector<abi::KnownArgument>;
  Values wanted_, first_, steady_;
  std::map<Values, std::shared_ptr<Nanoseconds>> spent_;
};

}  // namespace lockstep::device
