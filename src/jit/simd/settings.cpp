#include "jit/simd/settings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "jit/simd/analysis/lane_layout.h"
#include "jit/simd/target.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

constexpr llvm::StringLiteral kOptimisationWords[] = {
#define X(name, word) word,
    LOCKSTEP_OPTIMISATIONS(X)
#undef X
};

uint32_t parseDisabled(llvm::StringRef list) {
  if (list == "all") return ~0U;
  uint32_t disabled = 0;
  for (const llvm::StringRef word : llvm::split(list, ',')) {
    const auto* found = llvm::find(kOptimisationWords, word);
    if (found == std::end(kOptimisationWords)) {
      throw UserError(
          tr("LOCKSTEP_DISABLE names '{0}', which is not 'all' or one of {1}", word,
             llvm::join(std::begin(kOptimisationWords), std::end(kOptimisationWords), ", ")));
    }
    disabled |= 1U << (found - std::begin(kOptimisationWords));
  }
  return disabled;
}

}  // namespace

Settings Settings::fromEnvironment() {
  Settings settings;
  settings.dump = environmentText("LOCKSTEP_DUMP").value_or("");
  settings.cpu = environmentText("LOCKSTEP_CPU").value_or("");
  requireHostRuns(settings.cpu);

  const std::string schedule = environmentText("LOCKSTEP_SCHEDULE").value_or("auto");
  settings.forceGeneral = schedule == "general";
  if (!settings.forceGeneral && schedule != "auto") {
    throw UserError(tr("LOCKSTEP_SCHEDULE is '{0}', but must be 'auto' or 'general'", schedule));
  }

  settings.lanes = environmentNumber("LOCKSTEP_LANES", 1, kMaxLanes).value_or(0);
  if (std::popcount(settings.lanes) > 1)
    throw UserError(tr("LOCKSTEP_LANES must be a power of two"));

  if (const auto list = environmentText("LOCKSTEP_DISABLE")) {
    settings.disabled = parseDisabled(*list);
  }
  return settings;
}

std::string Settings::cacheKey() const {
  return llvm::join_items(' ', triple, cpu, describeHost(), llvm::utostr(forceGeneral),
                          llvm::utostr(lanes), llvm::utostr(disabled));
}

}  // namespace lockstep::simd
