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
  void ifPartlyWritten(const ScreenPlan::Array& array, const std::function<void()>& body) const;
  void testFlags(const ProbedAccess& access) const;

  lower::Expr fieldOf(const ScreenPlan::Array& array, size_t offset) const;
  lower::Expr newWrites() const { return newWrites_.get(); }
  lower::Expr newReads() const { return newReads_.get(); }

 private:
  struct Element;

  lower::Expr own() const { return stretch_.get() + probe_.thread() * kStampStep; }
  lower::Expr isOrdered(const lower::Expr& stamp) const;
  lower::Expr stampAt(const Element& element, const lower::Address& address) const;
  void setStamp(const Element& element, const lower::Address& address,
                const lower::Expr& stamp) const;
  static void count(const lower::Slot& stamps, const Element& element,
                    const lower::Expr& condition);
  void load(const Element& element) const;
  /// Returns the stamp that was there, and the new one's kWasUnwritten.
  std::pair<lower::Expr, lower::Expr> beginWrite(const Element& element) const;
  void update(const Element& element) const;
  /// Returns whether another lane stores there too. `repeatsValue` is empty if none may.
  lower::Expr store(const Element& element, const std::function<lower::Expr()>& repeatsValue) const;

  const Probe& probe_;
  const uint32_t stampsOfStretch_ = (probe_.threads + 1) * kStampStep;
  const lower::Expr first_, several_, epochs_, block_;
  lower::Slot stretch_{block_}, newWrites_{probe_.e.word(0)}, newReads_{probe_.e.word(0)};
  std::function<void()> afterStore_;
};

}  // namespace lockstep::check
