// Which bytes of a register are unwritten, and which site they came from. A shadow follows moves,
// so
//
//     Particle p = particles[i];   next[i] = p;
//
// is silent about the struct's padding. Any other use of an unwritten byte is reported. sites.h has
// a shadow's form.
#pragma once

#include "tools/check/analysis/register_flow.h"
#include "tools/check/analysis/sites.h"

namespace lockstep::check {

/// Of one function. `e` is at the instruction that is meant.
class RegisterShadows {
 public:
  /// `reportUse` gets the shadow of what an instruction computes with.
  RegisterShadows(lower::Emitter& e, const Sites& sites,
                  std::function<void(const lower::Expr&)> reportUse);

  lower::Expr of(const ptx::Operand& operand) const { return shadows_.of(operand); }

  // For each instruction, in this order.
  /// Reports the unwritten sources that it computes with.
  void checkSources(lower::Emitter& e);
  /// Notes what its results will get from its sources.
  void beginResults(lower::Emitter& e);
  /// It has loaded a value, of which these bytes are unwritten.
  void noteLoaded(lower::Emitter& e, const lower::Expr& bytes);
  /// It computes with what it has loaded, as an atomic does.
  void checkLoaded(lower::Emitter& e) const;
  /// It has got a value from another lane.
  void noteShuffled(const lower::Expr& shadow) { results_ = {shadow}; }
  /// The unwritten bytes of what it stores.
  lower::Expr stored(lower::Emitter& e) const;
  void setResults(lower::Emitter& e) { shadows_.setResults(e.instruction(), results_); }

 private:
  uint32_t siteOf(lower::Emitter& e) const { return sites_.numberOf(e.instruction()); }
  std::vector<lower::Expr> moved(lower::Emitter& e) const;
  uint32_t bytesKeptByMask(lower::Emitter& e) const;

  const Sites& sites_;
  const std::function<void(const lower::Expr&)> reportUse_;
  Companions shadows_;
  Registers merged_;     ///< Sources of an `or` or a store.
  Registers assembled_;  ///< Results of masking, shifting or widening.

  // Of the instruction at hand.
  std::vector<lower::Expr> results_;
  std::optional<lower::Expr> loaded_;
};

}  // namespace lockstep::check
