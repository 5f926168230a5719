// The code for one variant of a kernel, which gets better while the kernel runs.
//
// The cost model knows neither the data nor the caches, and sometimes chooses the wrong number of
// lanes. So a kernel that has run long enough to pay for another compilation gets a challenger.
// The two take turns on the blocks of the same launches, until one is clearly the faster.
#pragma once

#include <atomic>
#include <mutex>

#include "device/streams/sync.h"
#include "jit/cache/digest.h"
#include "jit/cache/linker.h"

namespace lockstep::device {

/// All its functions may be called from any thread.
class Contest {
 public:
  using Code = jit::LinkedKernel;
  /// The lanes of each round's challenger. Round 0 only replaces quick code with good code.
  static constexpr uint32_t kLanes[] = {0, 16, 4, 64, 1};
  static constexpr unsigned kRounds = std::size(kLanes);

  /// The rounds from `round` up to `end` are still to come.
  Contest(abi::Variant variant, const jit::Digest& key, std::shared_ptr<const Code> code,
          unsigned round, unsigned end);

  const Code& best() const { return *best_.load(std::memory_order_acquire); }
  bool isOver() const { return round_ >= end_; }
  unsigned round() const { return round_; }

  /// The code for the next few blocks.
  const Code& pick();

  /// Counts time that the kernel has run.
  void warm(Clock::duration time) { unspent_.fetch_add(time.count(), std::memory_order_relaxed); }
  /// Whether that time pays for the next round, and that has not begun.
  bool isDue() const;
  /// Returns what to compile for enter().
  abi::Variant beginRound();

  struct Verdict {
    uint32_t lanes;
    double speedUp;  ///< 0 if it was not measured.
    bool challengerWon;
  };
  /// The challenger is null if it could not be compiled.
  std::optional<Verdict> enter(std::shared_ptr<const Code> challenger);
  std::optional<Verdict> record(const Code& code, uint64_t blocks, Clock::duration time);

  const abi::Variant variant;
  const jit::Digest key;  ///< In the cache.

 private:
  struct Times {
    double count = 0, sum = 0, squares = 0;

    double mean() const { return sum / count; }
    /// The variance of the mean.
    double doubt() const { return (squares / count - mean() * mean()) / count; }
  };

  Verdict endRound(const Code* winner, double speedUp);

  const unsigned end_;
  std::atomic<unsigned> round_;
  std::atomic<bool> hasBegun_ = false;
  std::atomic<Clock::rep> unspent_ = 0;
  std::atomic<const Code*> best_, challenger_ = nullptr;
  std::atomic<uint64_t> picks_ = 0;

  std::mutex mutex_;
  std::vector<std::shared_ptr<const Code>> codes_;  ///< A loser may still be running.
  Times ofBest_, ofChallenger_;
};

}  // namespace lockstep::device
