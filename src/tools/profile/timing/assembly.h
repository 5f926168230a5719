// How long one warp takes for each straight run of a kernel, if it has the multiprocessor to itself
// and all its loads hit the L1 cache. This stands in for NVIDIA's assembler, which joins
// instructions and moves each load as far up as it may:
//
//   x = a[i];  y = b[i];      both loads are of level 0, so their misses overlap
//   z = c[x];                 level 1: it needs x
//   d[i] = z;  w = e[i];      level 2: it may not pass the store, which needs z
#pragma once

#include "tools/profile/kernels/plan.h"
#include "tools/profile/timing/instruction_cost.h"

namespace lockstep::profile {

struct Assembly {
  struct Run {
    Busy busy;
    double cycles = 0;
    uint32_t overlappingTurns = 1;  ///< Of a loop, whose misses are under way together.
    bool awaitsEarlierLoads = false;
    bool endsAtBarrier = false, endsAtClock = false;
  };

  struct Site {
    uint32_t level = 0;
    bool isAwaited = false;  ///< Within its run.
    bool bypassesL1 = false;
    bool isCombined = false;  ///< An atomic: the lanes that have one address take one turn.
  };

  Assembly(const Plan& plan, const gpus::Model& gpu);

  std::vector<Run> runs;    ///< Beside those of the plan.
  std::vector<Site> sites;  ///< Likewise.
  bool readsClock = false;
  /// Its threads can tell in which order blocks run, through an atomic or a volatile load.
  bool seesOtherBlocks = false;
  bool talksToHost = false;  ///< It may, through a volatile access.
};

}  // namespace lockstep::profile
