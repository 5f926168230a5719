#pragma once

#include <cstdint>
#include <string>

namespace lockstep::simd {

// X(name, its word in LOCKSTEP_DISABLE). Code is correct with any subset of these.
#define LOCKSTEP_OPTIMISATIONS(X)          \
  X(InterleaveLocals, "interleave-locals") \
  X(SplitInductions, "split-inductions")   \
  X(Recompute, "recompute")                \
  X(ShareSlots, "share-slots")             \
  X(OrderChains, "order-chains")           \
  X(AllLanesCopies, "all-lanes-copies")    \
  X(ScalarConditions, "scalar-conditions") \
  X(Bundles, "bundles")                    \
  X(GuessShapes, "guess-shapes")           \
  X(MergeAtomics, "merge-atomics")         \
  X(KnownPitches, "known-pitches")         \
  X(PlainFetches, "plain-fetches")         \
  X(Trials, "trials")

enum class Optimisation {
#define X(name, word) name,
  LOCKSTEP_OPTIMISATIONS(X)
#undef X
};

/// Choices that hold for the whole process.
struct Settings {
  std::string triple;         ///< Empty: the host's.
  std::string cpu;            ///< LOCKSTEP_CPU. Empty: the host's.
  bool forceGeneral = false;  ///< LOCKSTEP_SCHEDULE=general.
  bool runsWholeWarps = false;
  unsigned lanes = 0;     ///< LOCKSTEP_LANES. 0: chosen for each region.
  uint32_t disabled = 0;  ///< LOCKSTEP_DISABLE: one bit for each Optimisation.
  std::string dump;       ///< LOCKSTEP_DUMP. A dump needs a real compilation, not the cache.

  /// Throws UserError for a value that means nothing.
  static Settings fromEnvironment();

  bool allows(Optimisation optimisation) const {
    return (disabled >> static_cast<unsigned>(optimisation) & 1) == 0;
  }

  /// Differs whenever the generated code could, the host's CPU features included.
  std::string cacheKey() const;
};

}  // namespace lockstep::simd
