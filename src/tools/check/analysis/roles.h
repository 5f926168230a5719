// What an instruction is for, as far as the code around it tells.
#pragma once

#include "tools/check/analysis/roots.h"
#include "tools/check/analysis/sites.h"

namespace lockstep::check {

struct Role {
  Root root;
  bool isTested = false;  ///< Its result is compared.
  bool isGuess = false;   ///< Its result is what an atomicCAS expects to find.

  // Of an atomic.
  bool isRead = false;  ///< Its result is used.
  bool isPoll = false;  ///< It looks at a flag or tries a lock, so others may store there.
  bool changesNothing = false;
  bool isTicket = false;  ///< It counts, and tells the thread how many came before.

  /// The volatile store of `if (*p == 0) *p = 1`, or of `if (x > *p) *p = x`.
  bool setsAfterTest = false;
  /// A branch that no barrier follows, in a function that has one.
  bool isInTail = false;
};

/// By site.
std::vector<Role> findRoles(const Sites& sites);

bool isBarrier(const ptx::Instruction& instruction);

}  // namespace lockstep::check
