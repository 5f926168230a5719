// thread_group, which can stand for any cooperative group, and the barriers behind the groups.
//
// Every other group derives from it and hides its functions with direct ones, so its switches are
// reached only through a thread_group, and fold away once that call is inlined.
#pragma once

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define _CG_HAS_CLUSTER_GROUP
#endif

namespace __lockstep {
namespace groups {

LOCKSTEP_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
LOCKSTEP_DEVICE unsigned lanesBelow() { return __nvvm_read_ptx_sreg_lanemask_lt(); }

LOCKSTEP_DEVICE unsigned threadsInBlock() { return blockDim.x * blockDim.y * blockDim.z; }
LOCKSTEP_DEVICE unsigned rankInBlock() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
LOCKSTEP_DEVICE unsigned long long blocksInGrid() {
  return 1ull * gridDim.x * (gridDim.y * gridDim.z);
}
LOCKSTEP_DEVICE unsigned long long blockRank() {
  return 1ull * (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// Before sm_90, each block is a cluster of its own.
#ifdef _CG_HAS_CLUSTER_GROUP
LOCKSTEP_DEVICE unsigned blocksInCluster() { return __clusterSizeInBlocks(); }
LOCKSTEP_DEVICE unsigned rankOfBlock() { return __clusterRelativeBlockRank(); }
LOCKSTEP_DEVICE void syncCluster() { __cluster_barrier_arrive(), __cluster_barrier_wait(); }
#else
LOCKSTEP_DEVICE unsigned blocksInCluster() { return 1; }
LOCKSTEP_DEVICE unsigned rankOfBlock() { return 0; }
LOCKSTEP_DEVICE void syncCluster() { __syncthreads(); }
#endif

/// A barrier in one word of memory, whose low 31 bits start at zero. The arrivals of a round add up
/// to 2^31, so the last one flips the top bit and leaves the word ready for the next round.
struct CountingBarrier {
  static constexpr unsigned kRound = 1u << 31;
  unsigned* word;

  LOCKSTEP_DEVICE unsigned arrive(unsigned rank, unsigned count) const {
    return atomicAdd(word, rank == 0 ? kRound - (count - 1) : 1);
  }
  LOCKSTEP_DEVICE void wait(unsigned arrival) const {
    while (((arrival ^ *(volatile unsigned*)word) & kRound) == 0) continue;
  }
};

/// Launches that run at the same time have nearby numbers, and so different words.
inline __device__ CountingBarrier gridBarrier() {
  constexpr unsigned launches = 1024;
  static __device__ unsigned words[launches];
  unsigned long long launch;
  asm("mov.u64 %0, %%gridid;" : "=l"(launch));
  return {&words[launch % launches]};
}

/// The driver gives a cooperative launch the address of a workspace, in these two registers.
LOCKSTEP_DEVICE bool isLaunchedTogether() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  return (high | low) != 0;
}
LOCKSTEP_DEVICE unsigned arriveAtGrid() {
  if (!isLaunchedTogether()) __trap();
  __syncthreads();
  if (rankInBlock() != 0) return 0;
  __threadfence();
  return gridBarrier().arrive(blockRank(), blocksInGrid());
}
LOCKSTEP_DEVICE void waitForGrid(unsigned arrival) {
  if (rankInBlock() == 0) {
    gridBarrier().wait(arrival);
    __threadfence();
  }
  __syncthreads();
}

/// The barriers of tiles that span warps. A block has too few named barriers for them all. The
/// tiles of every size form a binary tree, and each node has a word.
inline __device__ unsigned* wideTileWords() {
  __shared__ unsigned words[32];
  return words;
}

LOCKSTEP_DEVICE void prepareWideTiles() {
  __syncthreads();
  if (rankInBlock() < 32) wideTileWords()[rankInBlock()] = 0;
  __syncthreads();
}

LOCKSTEP_DEVICE void syncWideTile(unsigned* word, unsigned size) {
  __syncwarp();
  if (lane() == 0) {
    CountingBarrier barrier{word};
    __threadfence_block();
    barrier.wait(barrier.arrive(rankInBlock() % size, size / 32));
    __threadfence_block();
  }
  __syncwarp();
}

/// Constructs groups, whose constructors are not for programs.
struct Access {
  template <class Group, class... Arguments>
  static LOCKSTEP_DEVICE Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  template <class Group>
  static LOCKSTEP_DEVICE unsigned lanes(const Group& group) {
    return group.lanes_;
  }
};

}  // namespace groups
}  // namespace __lockstep

namespace cooperative_groups {

namespace details = __lockstep::groups;

class thread_group {
 public:
  LOCKSTEP_DEVICE unsigned long long num_threads() const {
    switch (kind_) {
      case Kind::Lanes: return __popc(lanes_);
      case Kind::Warps: return size_;
      case Kind::Block: return details::threadsInBlock();
      case Kind::Cluster: return details::blocksInCluster() * details::threadsInBlock();
      case Kind::Grid: return details::blocksInGrid() * details::threadsInBlock();
    }
  }
  LOCKSTEP_DEVICE unsigned long long size() const { return num_threads(); }

  LOCKSTEP_DEVICE unsigned long long thread_rank() const {
    switch (kind_) {
      case Kind::Lanes: return __popc(lanes_ & details::lanesBelow());
      case Kind::Warps: return details::rankInBlock() % size_;
      case Kind::Block: return details::rankInBlock();
      case Kind::Cluster:
        return details::rankOfBlock() * details::threadsInBlock() + details::rankInBlock();
      case Kind::Grid:
        return details::blockRank() * details::threadsInBlock() + details::rankInBlock();
    }
  }

  LOCKSTEP_DEVICE void sync() const {
    switch (kind_) {
      case Kind::Lanes: return __syncwarp(lanes_);
      case Kind::Warps: return details::syncWideTile(barrier_, size_);
      case Kind::Block: return __syncthreads();
      case Kind::Cluster: return details::syncCluster();
      case Kind::Grid: return details::waitForGrid(details::arriveAtGrid());
    }
  }

 protected:
  friend details::Access;
  enum class Kind { Lanes, Warps, Block, Cluster, Grid };

  LOCKSTEP_DEVICE explicit thread_group(Kind kind, unsigned lanes) : kind_(kind), lanes_(lanes) {}

  /// The lanes of this thread's warp that exist: a block's last warp may be short.
  static LOCKSTEP_DEVICE unsigned lanesInBlock() {
    return ~0u >> (32 - min(32u, details::threadsInBlock() - (details::rankInBlock() & ~31u)));
  }

  Kind kind_;
  unsigned lanes_;               // the members in this thread's warp
  unsigned size_ = 0;            // of Kind::Warps
  unsigned* barrier_ = nullptr;  // of Kind::Warps
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  static LOCKSTEP_DEVICE void sync() { __syncthreads(); }
  // A wait then also waits for the others to reach theirs, which is stronger than CUDA's promise.
  LOCKSTEP_DEVICE arrival_token barrier_arrive() const { return {}; }
  LOCKSTEP_DEVICE void barrier_wait(arrival_token&&) const { sync(); }

  static LOCKSTEP_DEVICE unsigned thread_rank() { return details::rankInBlock(); }
  static LOCKSTEP_DEVICE unsigned num_threads() { return details::threadsInBlock(); }
  static LOCKSTEP_DEVICE unsigned size() { return num_threads(); }
  static LOCKSTEP_DEVICE dim3 group_index() { return blockIdx; }
  static LOCKSTEP_DEVICE dim3 thread_index() { return threadIdx; }
  static LOCKSTEP_DEVICE dim3 dim_threads() { return blockDim; }
  static LOCKSTEP_DEVICE dim3 group_dim() { return blockDim; }

 private:
  friend details::Access;
  LOCKSTEP_DEVICE thread_block() : thread_group(Kind::Block, lanesInBlock()) {}
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned;

  LOCKSTEP_DEVICE bool is_valid() const { return details::isLaunchedTogether(); }
  LOCKSTEP_DEVICE void sync() const { barrier_wait(barrier_arrive()); }
  LOCKSTEP_DEVICE arrival_token barrier_arrive() const { return details::arriveAtGrid(); }
  LOCKSTEP_DEVICE void barrier_wait(arrival_token&& token) const { details::waitForGrid(token); }

  static LOCKSTEP_DEVICE unsigned long long block_rank() { return details::blockRank(); }
  static LOCKSTEP_DEVICE unsigned long long num_blocks() { return details::blocksInGrid(); }
  static LOCKSTEP_DEVICE unsigned long long thread_rank() {
    return block_rank() * details::threadsInBlock() + details::rankInBlock();
  }
  static LOCKSTEP_DEVICE unsigned long long num_threads() {
    return num_blocks() * details::threadsInBlock();
  }
  static LOCKSTEP_DEVICE unsigned long long size() { return num_threads(); }
  static LOCKSTEP_DEVICE dim3 block_index() { return blockIdx; }
  static LOCKSTEP_DEVICE dim3 dim_blocks() { return gridDim; }
  static LOCKSTEP_DEVICE dim3 group_dim() { return gridDim; }
  static LOCKSTEP_DEVICE dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  static LOCKSTEP_DEVICE dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
#ifdef _CG_HAS_CLUSTER_GROUP
  static LOCKSTEP_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static LOCKSTEP_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  static LOCKSTEP_DEVICE unsigned long long num_clusters() {
    return num_blocks() / details::blocksInCluster();
  }
  static LOCKSTEP_DEVICE unsigned long long cluster_rank() {
    const dim3 index = cluster_index(), count = dim_clusters();
    return 1ull * (index.z * count.y + index.y) * count.x + index.x;
  }
#endif

 private:
  friend details::Access;
  LOCKSTEP_DEVICE grid_group() : thread_group(Kind::Grid, lanesInBlock()) {}
};

/// nvcc wants this for wide tiles before sm_80. Our tiles find their own shared memory.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

LOCKSTEP_DEVICE thread_block this_thread_block() { return details::Access::make<thread_block>(); }
template <unsigned MaxBlockSize>
LOCKSTEP_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return this_thread_block();
}
LOCKSTEP_DEVICE grid_group this_grid() { return details::Access::make<grid_group>(); }

template <class Group>
LOCKSTEP_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
LOCKSTEP_DEVICE void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
LOCKSTEP_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
LOCKSTEP_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

}  // namespace cooperative_groups
