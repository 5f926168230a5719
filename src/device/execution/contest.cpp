#include "device/execution/contest.h"

#include <cmath>

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;

/// About ten times what compiling takes, so that all rounds together cost a tenth more at worst.
constexpr Clock::duration kPriceOfRound = 200ms, kPriceOfByte = 50us;

constexpr double kFewestTurns = 12, kMostTurns = 2000;
constexpr double kClearGain = 1.1;
constexpr double kStandardErrors = 3;

}  // namespace

Contest::Contest(abi::Variant variant, const jit::Digest& key, std::shared_ptr<const Code> code,
                 unsigned round, unsigned end)
    : variant(std::move(variant)),
      key(key),
      end_(end),
      round_(round),
      best_(code.get()),
      codes_{std::move(code)} {}

const Contest::Code& Contest::pick() {
  const Code* challenger = challenger_.load(std::memory_order_acquire);
  if (challenger == nullptr) return best();
  // Strict turns could fall in with a pattern of the program's, such as a large and a small launch.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return picks_++ * kGoldenRatio >> 63 != 0 ? *challenger : best();
}

bool Contest::isDue() const {
  const Clock::duration price = kPriceOfRound + kPriceOfByte * best().object.size();
  // Round 0 is sure to gain, and so it need only cost about as much as has been spent.
  return !isOver() && !hasBegun_ && Clock::duration(unspent_) > price / (round_ == 0 ? 20 : 1);
}

abi::Variant Contest::beginRound() {
  hasBegun_ = true;
  abi::Variant challenger = variant;
  challenger.lanes = kLanes[round_];
  challenger.isHot = true;
  return challenger;
}

std::optional<Contest::Verdict> Contest::enter(std::shared_ptr<const Code> challenger) {
  const std::lock_guard lock(mutex_);
  if (!challenger || challenger->object == best().object) return endRound(nullptr, 0);
  const Code* code = codes_.emplace_back(std::move(challenger)).get();
  if (round_ == 0) return endRound(code, 0);
  ofBest_ = ofChallenger_ = {};
  challenger_ = code;
  return std::nullopt;
}

std::optional<Contest::Verdict> Contest::record(const Code& code, uint64_t blocks,
                                                Clock::duration time) {
  if (challenger_ == nullptr) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const Code* challenger = challenger_;
  if (challenger == nullptr || (&code != challenger && &code != best_)) return std::nullopt;
  Times& times = &code == challenger ? ofChallenger_ : ofBest_;
  const double each = double(time.count()) / double(blocks);
  times = {times.count + 1, times.sum + each, times.squares + each * each};

  const double turns = std::min(ofBest_.count, ofChallenger_.count);
  if (turns < kFewestTurns) return std::nullopt;
  const double lead = ofBest_.mean() - kClearGain * ofChallenger_.mean();
  const bool isClear =
      std::abs(lead) > kStandardErrors * std::sqrt(ofBest_.doubt() + ofChallenger_.doubt());
  if (!isClear && turns < kMostTurns) return std::nullopt;
  return endRound(isClear && lead > 0 ? challenger : nullptr,
                  ofBest_.mean() / ofChallenger_.mean());
}

Contest::Verdict Contest::endRound(const Code* winner, double speedUp) {
  if (winner != nullptr) best_ = winner;
  challenger_ = nullptr;
  unspent_ = 0;
  const Verdict verdict = {kLanes[round_++], speedUp, winner != nullptr};
  hasBegun_ = false;
  return verdict;
}

}  // namespace lockstep::device
