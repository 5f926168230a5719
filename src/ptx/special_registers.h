// The read-only registers, such as %tid.x.
#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep::ptx {

enum class Special : uint8_t {
  ThreadIndex,
  BlockSize,
  BlockIndex,
  GridSize,
  ClusterIndex,
  ClusterCount,
  IndexInCluster,
  ClusterSize,
  RankInCluster,
  ClusterBlocks,
  IsInCluster,
  Lane,
  Warp,
  WarpCount,
  Processor,
  ProcessorCount,
  LaunchId,
  GridWorkspace,  ///< The driver gives one only to a cooperative launch.
  LanesEqual,
  LanesBelow,
  LanesUpTo,
  LanesAbove,
  LanesFrom,
  Clock,
  Timer,
  DynamicSharedBytes,
  TotalSharedBytes,
  Unsupported,
};

struct SpecialRegister {
  std::string_view name;
  Special meaning;
  uint8_t part = 0;  ///< The axis, or 1 for the high half of a clock.
};

#define AXES(name, meaning) \
  {name ".x", meaning, 0}, {name ".y", meaning, 1}, {name ".z", meaning, 2}
inline constexpr SpecialRegister kSpecialRegisters[] = {
    AXES("%tid", Special::ThreadIndex),
    AXES("%ntid", Special::BlockSize),
    AXES("%ctaid", Special::BlockIndex),
    AXES("%nctaid", Special::GridSize),
    {"%laneid", Special::Lane},
    {"%warpid", Special::Warp},
    {"%nwarpid", Special::WarpCount},
    {"%smid", Special::Processor},
    {"%nsmid", Special::ProcessorCount},
    {"%gridid", Special::LaunchId},
    {"%lanemask_eq", Special::LanesEqual},
    {"%lanemask_lt", Special::LanesBelow},
    {"%lanemask_le", Special::LanesUpTo},
    {"%lanemask_gt", Special::LanesAbove},
    {"%lanemask_ge", Special::LanesFrom},
    {"%clock", Special::Clock},
    {"%clock64", Special::Clock},
    {"%clock_hi", Special::Clock, 1},
    {"%globaltimer", Special::Timer},
    {"%globaltimer_lo", Special::Timer},
    {"%globaltimer_hi", Special::Timer, 1},
    {"%dynamic_smem_size", Special::DynamicSharedBytes},
    {"%total_smem_size", Special::TotalSharedBytes},
    AXES("%clusterid", Special::ClusterIndex),
    AXES("%nclusterid", Special::ClusterCount),
    AXES("%cluster_ctaid", Special::IndexInCluster),
    AXES("%cluster_nctaid", Special::ClusterSize),
    {"%cluster_ctarank", Special::RankInCluster},
    {"%cluster_nctarank", Special::ClusterBlocks},
    {"%is_explicit_cluster", Special::IsInCluster},
    {"%aggr_smem_size", Special::Unsupported},
    {"%current_graph_exec", Special::Unsupported},
    {"%envreg0", Special::Unsupported},
    {"%envreg1", Special::GridWorkspace},
    {"%envreg2", Special::GridWorkspace},
    {"%envreg3", Special::Unsupported},
    {"%pm0", Special::Unsupported},
    {"%pm1", Special::Unsupported},
    {"%pm2", Special::Unsupported},
    {"%pm3", Special::Unsupported},
};
#undef AXES

}  // namespace lockstep::ptx
