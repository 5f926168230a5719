// Which shared or local array a pointer came from. In
//
//     __shared__ float a[64], b[64];   a[t + 1] = 0;
//
// the last thread's address is a valid one, in b. Its origin still says a, so it is out of bounds.
// sites.h has an origin's form.
#pragma once

#include "tools/check/analysis/register_flow.h"
#include "tools/check/analysis/sites.h"

namespace lockstep::check {

/// Of one function. `e` is at the instruction that is meant.
class Origins {
 public:
  Origins(lower::Emitter& e, const Sites& sites);

  /// Before the instruction, since that may overwrite a source. Empty if it has none.
  std::vector<lower::Expr> ofResults(lower::Emitter& e) const;
  void setResults(lower::Emitter& e, const std::vector<lower::Expr>& origins) {
    origins_.setResults(e.instruction(), origins);
  }

  /// Nothing if no thread can have one.
  std::optional<lower::Expr> ofAddress(lower::Emitter& e, bool isLoad) const;

 private:
  lower::Expr of(lower::Emitter& e, const ptx::Operand& operand) const;

  const Sites& sites_;
  Companions origins_;
};

}  // namespace lockstep::check
