// Faults of pipelines and clusters. The comment on its line names the kind.
#include "hopper.h"

KERNEL(tile_read_without_a_wait, 1, 32) {
  Stage& stage = startStage();
  if (threadIdx.x == 0) fill(stage, data);
  __syncthreads();
  if (stage.tile[threadIdx.x] == 7) __trap();  // race
}
KERNEL(wait_for_the_wrong_phase, 1, 1) {
  Stage& stage = startStage();
  fill(stage, data);
  await(stage.full, 1);
  if (stage.tile[0] == 7) __trap();  // race
}
KERNEL(refilled_before_its_readers_are_done, 1, 64) {
  Stage& stage = startStage();
  if (threadIdx.x == 32) fill(stage, data);
  await(stage.full, 0);
  __syncthreads();
  if (stage.tile[threadIdx.x] == 7) __trap();
  if (threadIdx.x == 32) fill(stage, data), await(stage.full, 1);  // race
}
KERNEL(refilled_under_a_product, 1, 160) {
  Stage& stage = startStage(128);
  float4 sums = {};
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 128) await(stage.empty, round ^ 1), fill(stage, data);  // race
    if (threadIdx.x >= 128) continue;
    await(stage.full, round);
    multiply(sums, stage);
    awaitProducts<1>(sums);
    arrive(stage.empty);
  }
  if (threadIdx.x < 128) awaitProducts(sums);
}
KERNEL(sums_used_before_the_wait, 1, 128) {
  Stage& stage = startStage();
  float4 sums = {};
  if (threadIdx.x == 0) fill(stage, data);
  await(stage.full, 0);
  multiply(sums, stage);
  awaitProducts<1>(sums);
  data[threadIdx.x] = sums.x * 2;  // race
  awaitProducts(sums);
}
KERNEL(too_many_bytes_expected, 1, 1) {
  Stage& stage = startStage();
  arrive(stage.full, 2 * kBytes);  // barrier
  load(stage, data);
  await(stage.full, 0);
}
KERNEL(one_copy_not_counted, 1, 1) {
  Stage& stage = startStage();
  arrive(stage.full, kBytes / 2);  // barrier
  load(stage, data, kBytes / 2);
  load(stage, data, kBytes / 2, kBytes / 8);
  await(stage.full, 0);
}
KERNEL(an_arrival_is_missing, 1, 1) {
  Stage& stage = startStage(2);
  arrive(stage.empty);
  await(stage.empty, 0);  // barrier
}
KERNEL(no_proxy_fence_before_a_store, 1, 256) {
  Stage& stage = startStage();
  stage.tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) store(data, stage), awaitStores();  // race
}
KERNEL(no_proxy_fence_before_a_product, 1, 128) {
  Stage& stage = startStage();
  float4 sums = {};
  stage.tile[threadIdx.x] = 0;
  __syncthreads();
  multiply(sums, stage);  // race
  awaitProducts(sums);
}
KERNEL(no_barrier_before_a_store, 1, 256) {
  Stage& stage = startStage();
  stage.tile[threadIdx.x] = 1;
  fenceProxy();
  if (threadIdx.x == 0) store(data, stage), awaitStores();  // race
}
KERNEL(overwritten_under_a_store, 1, 1) {
  Stage& stage = startStage();
  fill(stage, data);
  await(stage.full, 0);
  store(data, stage);
  stage.tile[5] = 1;  // race
  awaitStores();
}
KERNEL(copy_past_the_allocation, 1, 1) {
  Stage& stage = startStage();
  fill(stage, data + 4);  // out-of-bounds
  await(stage.full, 0);
}
PAIR(visit_to_a_block_that_has_ended, 1) {
  __shared__ int value;
  value = 1;
  syncCluster();
  if (blockIdx.x == 1) data[0] = ofOtherBlock(value);  // use-after-free
}
PAIR(block_ends_during_a_visit, 1) {
  __shared__ int value;
  value = 1;
  syncCluster();
  if (blockIdx.x == 0) data[0] = ofOtherBlock(value);  // use-after-free
}
PAIR(visit_before_the_block_has_begun, 1) {
  __shared__ int value;
  ofOtherBlock(value) = 1;  // race
  syncCluster();
}
PAIR(barrier_of_one_block_only, 32) {
  __shared__ int values[32];
  syncCluster();
  values[threadIdx.x] = 1;
  __syncthreads();
  data[32 * blockIdx.x + threadIdx.x] = ofOtherBlock(values[threadIdx.x]);  // race
  syncCluster();
}
