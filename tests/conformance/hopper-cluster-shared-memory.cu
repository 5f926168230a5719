// link: -arch=sm_90a -lcuda
// Blocks of a cluster read, write and add into each other's shared memory.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(4, 1, 1) ring(int* out) {
  __shared__ int mine[32], gift[32], total;
  cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), size = cluster.num_blocks(), t = threadIdx.x;
  mine[t] = 100 * blockIdx.x + t;
  if (t == 0) total = 0;
  cluster.sync();
  const int right = cluster.map_shared_rank(mine, (rank + 1) % size)[31 - t];
  cluster.map_shared_rank(gift, (rank + size - 1) % size)[t] = 7 * rank + t;
  atomicAdd(cluster.map_shared_rank(&total, 0), rank + 1);
  cluster.sync();
  if (t == 5) {
    out[blockIdx.x * 3] = right;
    out[blockIdx.x * 3 + 1] = gift[t];
    out[blockIdx.x * 3 + 2] = total;
  }
}

__global__ void where(int* out) {
  unsigned rank, ranks, x, y, id, count;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(ranks));
  asm("mov.u32 %0, %%cluster_ctaid.x;" : "=r"(x));
  asm("mov.u32 %0, %%cluster_ctaid.y;" : "=r"(y));
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(id));
  asm("mov.u32 %0, %%nclusterid.x;" : "=r"(count));
  out[blockIdx.y * gridDim.x + blockIdx.x] =
      ((((count * 10 + id) * 10 + y) * 10 + x) * 10 + ranks) * 10 + rank;
}

void launch(dim3 grid, dim3 cluster, int* out) {
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim.x = cluster.x;
  attribute.val.clusterDim.y = cluster.y;
  attribute.val.clusterDim.z = cluster.z;
  cudaLaunchConfig_t config = {};
  config.gridDim = grid;
  config.blockDim = 1;
  config.attrs = &attribute;
  config.numAttrs = 1;
  const cudaError_t result = cudaLaunchKernelEx(&config, where, out);
  printf("grid %ux%u in clusters of %ux%u: %s\n", grid.x, grid.y, cluster.x, cluster.y,
         cudaGetErrorName(result));
  cudaGetLastError();
  cudaDeviceSynchronize();
  if (result != cudaSuccess) return;
  for (unsigned i = 0; i < grid.x * grid.y; ++i) printf(" %d", out[i]);
  printf("\n");
}

int main() {
  int* out;
  cudaMallocManaged(&out, 64 * sizeof(int));
  ring<<<8, 32>>>(out);
  printf("ring: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int b = 0; b < 8; ++b)
    printf("block %d: read %d, was given %d, total %d\n", b, out[3 * b], out[3 * b + 1],
           out[3 * b + 2]);
  ring<<<6, 32>>>(out);
  printf("a grid of 6 in fixed clusters of 4: %s\n", cudaGetErrorName(cudaGetLastError()));
  launch({4, 2}, {2, 2}, out);
  launch({3, 1}, {1, 1}, out);
  launch({5, 1}, {2, 1}, out);
  launch({16, 1}, {16, 1}, out);
}
