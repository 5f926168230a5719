// Races and unwritten data in global memory. Each element has a stamp for its stores and one for
// its loads, which count up from the launch's first: by block, by barriers passed, and by thread.
//
// The first store to an element saves what it overwrites, if the launch may read that. Threads
// count the stamps that they are the first to set, since two cores may each take themselves for the
// first.
#pragma once

#include "tools/check/screen/probe.h"

namespace lockstep::check {

class GlobalStamps {
 public:
  explicit GlobalStamps(const Probe& probe);

  void passBarrier() const;
  /// `value` is that of a store which other threads may repeat. They race only if they disagree.
  void access(const ProbedAccess& access, const lower::Address& address,
              const std::optional<lower::Expr>& value);
  void afterInstruction();
  void testFlags(const ProbedAccess& access) const;

  lower::Expr fieldOf(const ScreenPlan::Array& array, size_t offset) const;
  lower::Expr newStamps() const { return newStamps_.get(); }

 private:
  struct Element;

  lower::Expr own() const { return stretch_.get() + probe_.thread() * kStampStep; }
  lower::Expr isOrdered(const lower::Expr& stamp) const;
  void count(const lower::Expr& condition) const {
    newStamps_.set(newStamps_.get() + condition.asUnsigned().to(32));
  }
  void load(const Element& element) const;
  /// Returns the stamp that was there, and the new one's kWasUnwritten.
  std::pair<lower::Expr, lower::Expr> beginWrite(const Element& element) const;
  void update(const Element& element) const;
  /// Returns whether another lane stores there too. `repeatsValue` makes that test.
  lower::Expr store(const Element& element, const std::function<lower::Expr()>& repeatsValue) const;
  void ifPartlyWritten(const ScreenPlan::Array& array, const std::function<void()>& body) const;

  const Probe& probe_;
  const uint32_t stampsOfStretch_ = (probe_.threads + 1) * kStampStep;
  const lower::Expr first_, several_, epochs_, block_;
  lower::Slot stretch_{block_}, newStamps_{probe_.e.word(0)};
  std::function<void()> afterStore_;
};

}  // namespace lockstep::check
