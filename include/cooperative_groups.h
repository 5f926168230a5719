// Cooperative groups: the grid, the block, tiles and sets of lanes, as objects that synchronise.
#pragma once
#pragma GCC system_header
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDA__
#define _CG_HAS_GRID_GROUP
#define _CG_HAS_MATCH_COLLECTIVE
#include "lockstep/groups/cluster.h"
#include "lockstep/groups/thread_group.h"
#include "lockstep/groups/tiles.h"
#endif
