// Where a kernel's hooks go, and what each stands for. A hook for every instruction would be slow,
// so there is one for each straight run of instructions and one for each access to memory. The plan
// follows from the PTX alone, since compiled kernels are cached with their site numbers inside.
#pragma once

#include <unordered_map>

#include "ptx/analysis/layout.h"
#include "ptx/module.h"
#include "tools/profile/model/requests.h"

namespace lockstep::profile {

struct Plan {
  /// The lanes that reach its last instruction have executed all of it.
  struct Run {
    /// For a warp with one lane.
    std::map<Place, Counts> counts;
    Place end;
    const ptx::Function* function = nullptr;
    std::vector<const ptx::Instruction*> instructions;
    std::optional<uint32_t> label;  ///< If branches lead to it.
  };

  struct AccessSite {
    Place place;
    uint32_t column = 0;
    uint32_t mergedBytes = 0;  ///< If not 0, the width of the access that it makes for others too.
    uint32_t splitWords = 0;   ///< If not 0, a bit for each word of a vector that is loaded singly.
    Operation operation = Operation::Load;
  };

  Plan(const ptx::Module& module, const ptx::KernelLayout& layout);

  Place start;
  std::vector<Run> runs;
  std::vector<AccessSite> accesses;
  std::unordered_map<const ptx::Instruction*, uint32_t> runEndingAt, accessAt;
};

/// Whether it reads the cycles or the nanoseconds.
bool readsClock(const ptx::Instruction& instruction);

/// The counters that grow with a warp's active lanes. The others grow by one for the warp.
constexpr Counter kCountersOfLanes[] = {Counter::ThreadInstructions, Counter::HalfOperations,
                                        Counter::FloatOperations, Counter::DoubleOperations,
                                        Counter::Texels};

}  // namespace lockstep::profile
