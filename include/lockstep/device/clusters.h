// A block's place in its cluster, the cluster's barrier, and the other blocks' shared memory.
#pragma once

#include "lockstep/device/builtin_variables.h"
#include "lockstep/device/support.h"

// Assembly, since clang has its built-in functions only when it compiles for sm_90.
#define LOCKSTEP_CLUSTER_WORD(function, name)                   \
  LOCKSTEP_DEVICE unsigned function() LOCKSTEP_NEEDS_ARCH(90) { \
    unsigned value;                                             \
    asm("mov.u32 %0, %%" #name ";" : "=r"(value));              \
    return value;                                               \
  }
#define LOCKSTEP_CLUSTER_AXES(function, name)                                              \
  LOCKSTEP_DEVICE dim3 function() LOCKSTEP_NEEDS_ARCH(90) {                                \
    dim3 value;                                                                            \
    asm("mov.u32 %0, %%" #name ".x; mov.u32 %1, %%" #name ".y; mov.u32 %2, %%" #name ".z;" \
        : "=r"(value.x), "=r"(value.y), "=r"(value.z));                                    \
    return value;                                                                          \
  }
LOCKSTEP_CLUSTER_WORD(__clusterRelativeBlockRank, cluster_ctarank)
LOCKSTEP_CLUSTER_WORD(__clusterSizeInBlocks, cluster_nctarank)
LOCKSTEP_CLUSTER_AXES(__clusterDim, cluster_nctaid)
LOCKSTEP_CLUSTER_AXES(__clusterRelativeBlockIdx, cluster_ctaid)
LOCKSTEP_CLUSTER_AXES(__clusterGridDimInClusters, nclusterid)
LOCKSTEP_CLUSTER_AXES(__clusterIdx, clusterid)
#undef LOCKSTEP_CLUSTER_WORD
#undef LOCKSTEP_CLUSTER_AXES

LOCKSTEP_DEVICE unsigned __clusterDimIsSpecified() LOCKSTEP_NEEDS_ARCH(90) {
  unsigned answer;
  asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(answer));
  return answer;
}

LOCKSTEP_DEVICE unsigned __isClusterShared(const void* pointer) {
#if __CUDA_ARCH__ >= 900
  return __nvvm_isspacep_shared_cluster(pointer);
#else
  return __nvvm_isspacep_shared(pointer);
#endif
}

LOCKSTEP_DEVICE void* __cluster_map_shared_rank(const void* pointer, unsigned rank)
    LOCKSTEP_NEEDS_ARCH(90) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}
LOCKSTEP_DEVICE unsigned __cluster_query_shared_rank(const void* pointer) LOCKSTEP_NEEDS_ARCH(90) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
  return rank;
}

LOCKSTEP_DEVICE void __cluster_barrier_arrive() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("barrier.cluster.arrive;" ::: "memory");
}
LOCKSTEP_DEVICE void __cluster_barrier_arrive_relaxed() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
LOCKSTEP_DEVICE void __cluster_barrier_wait() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("barrier.cluster.wait;" ::: "memory");
}
LOCKSTEP_DEVICE void __threadfence_cluster() LOCKSTEP_NEEDS_ARCH(90) {
  asm volatile("fence.sc.cluster;" ::: "memory");
}
