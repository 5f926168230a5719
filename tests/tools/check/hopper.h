// The parts of the cases for Hopper: a tile, a barrier, and the instructions that use them.
#pragma once

#include <cooperative_groups.h>

#include "cases.h"

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
// Without lines of their own, so that a finding names the line of the case.
#define INLINE __forceinline__ __device__ __attribute__((nodebug))

constexpr int kBytes = 1024;

struct Stage {
  alignas(128) int tile[kBytes / 4];
  unsigned long long full, empty;
};

INLINE unsigned inShared(const void* pointer) { return __cvta_generic_to_shared(pointer); }
INLINE void fenceProxy() { PTX("fence.proxy.async;" ::); }

INLINE Stage& startStage(int readers = 1) {
  __shared__ Stage stage;
  if (threadIdx.x == 0) {
    PTX("mbarrier.init.shared.b64 [%0], 1;" ::"r"(inShared(&stage.full)));
    PTX("mbarrier.init.shared.b64 [%0], %1;" ::"r"(inShared(&stage.empty)), "r"(readers));
    fenceProxy();
  }
  __syncthreads();
  return stage;
}

INLINE void arrive(unsigned long long& barrier, int bytes = 0) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(inShared(&barrier)), "r"(bytes));
}

INLINE void await(unsigned long long& barrier, int parity) {
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(inShared(&barrier)), "r"(parity));
}

INLINE void load(Stage& stage, const int* from, int bytes = kBytes, int first = 0) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(inShared(stage.tile + first)), "l"(from), "r"(bytes), "r"(inShared(&stage.full)));
}

INLINE void fill(Stage& stage, const int* from) {
  arrive(stage.full, kBytes);
  load(stage, from);
}

INLINE void store(int* to, Stage& stage) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to), "r"(inShared(stage.tile)), "n"(kBytes));
}
INLINE void awaitStores() { PTX("cp.async.bulk.wait_group.read 0;" ::); }

#define SUMS "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)

/// Both factors are the tile's first 256 bytes, again and again.
INLINE void multiply(float4& sums, Stage& stage) {
  const unsigned long long descriptor = inShared(stage.tile) / 16 | 8 << 16;
  PTX("wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned;" : SUMS : "l"(descriptor));
}

template <int kLeft = 0>
INLINE void awaitProducts(float4& sums) {
  PTX("wgmma.wait_group.sync.aligned %4;" : SUMS : "n"(kLeft));
}

/// A case whose blocks form clusters of two.
#define PAIR(name, threads)                                \
  __global__ void __cluster_dims__(2) name##_kernel(int*); \
  CASE(name) { launch(name##_kernel, 2, threads); }        \
  __global__ void __cluster_dims__(2) name##_kernel(int* data)

INLINE void syncCluster() { cooperative_groups::this_cluster().sync(); }

INLINE int& ofOtherBlock(int& own) { return *cooperative_groups::this_cluster().map_shared_rank(&own, blockIdx.x ^ 1); }
