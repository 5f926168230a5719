// A ring of two tiles between a thread that starts bulk copies and a warp that adds them up.
// It has a fault, which docs/hopper.md explains. Build it with -arch=sm_90.
#include <cstdio>
#include <cuda/ptx>
#include <vector>

namespace ptx = cuda::ptx;

constexpr int kStages = 2, kTiles = 8, kWords = 32;

__device__ void await(uint64_t& barrier, int phase) {
  while (!ptx::mbarrier_try_wait_parity(&barrier, phase & 1)) continue;
}

__global__ void addTiles(const int* tiles, int* sums) {
  __shared__ alignas(16) int ring[kStages][kWords];
  __shared__ uint64_t full[kStages], empty[kStages];
  if (threadIdx.x < kStages) {
    ptx::mbarrier_init(&full[threadIdx.x], 1);
    ptx::mbarrier_init(&empty[threadIdx.x], +kWords);
    ptx::fence_proxy_async();
  }
  __syncthreads();

  int sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    const int stage = tile % kStages, round = tile / kStages;
    if (threadIdx.x == kWords) {
      await(empty[stage], round - 1);
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared,
                                     &full[stage], sizeof ring[0]);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, ring[stage], tiles + tile * kWords,
                         sizeof ring[0], &full[stage]);
    } else {
      await(full[stage], round);
      ptx::mbarrier_arrive(&empty[stage]);
      sum += ring[stage][threadIdx.x];
    }
  }
  if (threadIdx.x < kWords) sums[threadIdx.x] = sum;
}

int main() {
  std::vector<int> host(kTiles * kWords);
  for (int i = 0; i < kTiles * kWords; ++i) host[i] = i / kWords + 1;
  int *tiles, *sums;
  cudaMalloc(&tiles, kTiles * kWords * sizeof(int));
  cudaMalloc(&sums, kWords * sizeof(int));
  cudaMemcpy(tiles, host.data(), kTiles * kWords * sizeof(int), cudaMemcpyHostToDevice);
  addTiles<<<1, kWords + 1>>>(tiles, sums);
  if (cudaMemcpy(host.data(), sums, kWords * sizeof(int), cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  std::printf("1 + 2 + ... + 8 = %d\n", host[0]);
  cudaFree(tiles);
  cudaFree(sums);
}
