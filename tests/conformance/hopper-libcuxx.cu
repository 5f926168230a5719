// link: -arch=sm_90 -lcuda
// libcu++'s barriers and copies on Hopper, and a histogram whose bins are spread over a cluster.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdio>
#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int kSide = 32, kCount = kSide * kSide, kBinsOfBlock = 4;

__global__ void doubleTiles(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) int tile[8][kSide];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) {
    init(&barrier, blockDim.x);
    cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  }
  __syncthreads();
  const int place[] = {0, int(8 * blockIdx.x)};
  if (threadIdx.x == 0) {
    cuda::ptx::cp_async_bulk_tensor(cuda::ptx::space_cluster, cuda::ptx::space_global, tile, &map,
                                    place, cuda::device::barrier_native_handle(barrier));
  }
  barrier.wait(threadIdx.x == 0 ? cuda::device::barrier_arrive_tx(barrier, 1, sizeof tile)
                                : barrier.arrive());
  tile[threadIdx.x / kSide][threadIdx.x % kSide] *= 2;
  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  __syncthreads();
  if (threadIdx.x != 0) return;
  cuda::ptx::cp_async_bulk_tensor(cuda::ptx::space_global, cuda::ptx::space_shared, &map, place,
                                  tile);
  cuda::ptx::cp_async_bulk_commit_group();
  cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
}

__global__ void reverseRows(int* data) {
  __shared__ alignas(16) int row[kSide];
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  data += blockIdx.x * kSide;
  cuda::memcpy_async(cg::this_thread_block(), row, data, cuda::aligned_size_t<16>(sizeof row),
                     barrier);
  barrier.arrive_and_wait();
  data[threadIdx.x] = row[kSide - 1 - threadIdx.x];
}

__global__ void __cluster_dims__(2, 2) count(const int* data, int* totals) {
  __shared__ int bins[kBinsOfBlock];
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x < kBinsOfBlock) bins[threadIdx.x] = 0;
  cluster.sync();
  const int bin = data[cg::this_grid().thread_rank()] % 23 % (kBinsOfBlock * cluster.num_blocks());
  atomicAdd(cluster.map_shared_rank(bins, bin / kBinsOfBlock) + bin % kBinsOfBlock, 1);
  cluster.barrier_wait(cluster.barrier_arrive());
  if (threadIdx.x < kBinsOfBlock)
    atomicAdd(totals + cluster.block_rank() * kBinsOfBlock + threadIdx.x, bins[threadIdx.x]);
}

int main() {
  int *data, *totals;
  cudaMallocManaged(&data, kCount * sizeof(int));
  cudaMallocManaged(&totals, 16 * sizeof(int));
  for (int i = 0; i < kCount; ++i) data[i] = i, totals[i % 16] = 0;
  CUtensorMap map;
  const cuuint64_t sizes[] = {kSide, kSide}, pitch = kSide * sizeof(int);
  const cuuint32_t box[] = {kSide, 8}, steps[] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, sizes, &pitch, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  doubleTiles<<<kSide / 8, 8 * kSide>>>(map);
  reverseRows<<<kSide, kSide>>>(data);
  count<<<dim3(4, 2), kCount / 8>>>(data, totals);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 16; ++i) printf("%d %d\n", data[67 * i], totals[i]);
  cudaFree(data);
  cudaFree(totals);
}
