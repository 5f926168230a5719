// cluster_group: the blocks that can reach each other's shared memory.
#pragma once

#include "lockstep/groups/thread_group.h"

#ifdef _CG_HAS_CLUSTER_GROUP
namespace cooperative_groups {

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  static LOCKSTEP_DEVICE void sync() { details::syncCluster(); }
  static LOCKSTEP_DEVICE arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static LOCKSTEP_DEVICE void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }

  static LOCKSTEP_DEVICE unsigned query_shared_rank(const void* pointer) {
    return __cluster_query_shared_rank(pointer);
  }
  template <class Element>
  static LOCKSTEP_DEVICE Element* map_shared_rank(Element* pointer, int rank) {
    return (Element*)__cluster_map_shared_rank((const void*)pointer, rank);
  }

  static LOCKSTEP_DEVICE unsigned block_rank() { return details::rankOfBlock(); }
  static LOCKSTEP_DEVICE unsigned num_blocks() { return details::blocksInCluster(); }
  static LOCKSTEP_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static LOCKSTEP_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  static LOCKSTEP_DEVICE unsigned thread_rank() {
    return block_rank() * details::threadsInBlock() + details::rankInBlock();
  }
  static LOCKSTEP_DEVICE unsigned num_threads() { return num_blocks() * details::threadsInBlock(); }
  static LOCKSTEP_DEVICE unsigned size() { return num_threads(); }
  static LOCKSTEP_DEVICE dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
  }
  static LOCKSTEP_DEVICE dim3 thread_index() {
    const dim3 block = block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                block.z * blockDim.z + threadIdx.z);
  }

 private:
  friend details::Access;
  LOCKSTEP_DEVICE cluster_group() : thread_group(Kind::Cluster, lanesInBlock()) {}
};

LOCKSTEP_DEVICE cluster_group this_cluster() { return details::Access::make<cluster_group>(); }

}  // namespace cooperative_groups
#endif
