// Pipelines and clusters that must have no finding.
#include "hopper.h"

KERNEL(ring_of_one_stage, 2, 160) {
  Stage& stage = startStage();
  float4 sums = {};
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x == 128) await(stage.empty, ~round & 1), fill(stage, data);
    if (threadIdx.x >= 128) continue;
    await(stage.full, round & 1);
    multiply(sums, stage);
    awaitProducts(sums);
    if (threadIdx.x == 0) arrive(stage.empty);
  }
  if (sums.x != 0) __trap();
}
KERNEL(copy_before_its_announcement, 1, 1) {
  Stage& stage = startStage();
  load(stage, data);
  arrive(stage.full, kBytes);
  await(stage.full, 0);
  data[0] = stage.tile[9];
}
KERNEL(proxy_fence_after_the_barrier, 1, 256) {
  Stage& stage = startStage();
  for (int round = 0; round < 2; ++round) {
    stage.tile[threadIdx.x] = round;
    __syncthreads();
    if (threadIdx.x == 0) fenceProxy(), store(data, stage), awaitStores();
    __syncthreads();
  }
}
KERNEL(older_sums_beside_a_running_product, 1, 128) {
  Stage& stage = startStage();
  float4 older = {}, newer = {};
  stage.tile[threadIdx.x] = 0;
  fenceProxy();
  multiply(older, stage);
  multiply(newer, stage);
  awaitProducts<1>(older);
  data[threadIdx.x] = older.x;
  awaitProducts(newer);
  data[threadIdx.x] += newer.y;
}
PAIR(global_memory_within_a_cluster, 32) {
  data[32 * blockIdx.x + threadIdx.x] = 1;
  syncCluster();
  data[64 + 32 * blockIdx.x + threadIdx.x] = data[32 * (blockIdx.x ^ 1) + 31 - threadIdx.x];
}
PAIR(exchange_in_rounds, 64) {
  __shared__ int values[64];
  values[threadIdx.x] = threadIdx.x;
  for (int round = 0; round < 3; ++round) {
    syncCluster();
    const int other = ofOtherBlock(values[63 - threadIdx.x]);
    syncCluster();
    values[threadIdx.x] += other;
  }
  data[64 * blockIdx.x + threadIdx.x] = values[threadIdx.x];
}
