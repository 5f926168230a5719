// link: -arch=sm_90a -lcuda
// One warpgroup feeds another through a ring of three tiles, with bulk copies and counted bytes.
#include <cstdio>

constexpr int kStages = 3, kTiles = 10, kWords = 128;

__device__ unsigned shared(const void* p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void await(const void* barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred p;\nagain: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n@!p bra "
      "again; }" ::"r"(shared(barrier)),
      "r"(parity)
      : "memory");
}
__device__ bool elected() {
  unsigned chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
               : "=r"(chosen));
  return chosen;
}

__global__ void __launch_bounds__(256, 1) pipeline(const int* in, int* out) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL  // -arch=sm_90a also makes PTX for plain sm_90.
  __shared__ alignas(128) int ring[kStages][kWords], sums[kWords];
  __shared__ alignas(8) unsigned long long full[kStages], empty[kStages];
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared(full + s)) : "memory");
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 128;" ::"r"(shared(empty + s)) : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    if (threadIdx.x >= 32 || !elected()) return;
    for (int tile = 0; tile < kTiles; ++tile) {
      const int s = tile % kStages;
      await(empty + s, (tile / kStages & 1) ^ 1);  // A new barrier counts as having ended phase 1.
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared(full + s)),
                   "n"(kWords * 4)
                   : "memory");
      for (int part = 0; part < kWords; part += kWords / 2)
        asm volatile(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
            "[%3];" ::"r"(shared(ring[s] + part)),
            "l"(in + (blockIdx.x * kTiles + tile) * kWords + part), "n"(kWords * 2),
            "r"(shared(full + s))
            : "memory");
    }
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  const int t = threadIdx.x - 128;
  int sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    const int s = tile % kStages;
    await(full + s, tile / kStages & 1);
    sum += (tile + 1) * ring[s][(t + tile) % kWords];
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared(empty + s)) : "memory");
  }
  sums[t] = sum;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  asm volatile("bar.sync 1, 128;" ::: "memory");
  if (t != 0) return;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(
                   out + (blockIdx.x + 1) * kWords),
               "r"(shared(sums)), "n"(kWords * 4)
               : "memory");
  asm volatile(
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], %2;" ::"l"(out),
      "r"(shared(sums)), "n"(kWords * 4)
      : "memory");
  asm volatile("cp.async.bulk.commit_group;");
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
}

int main() {
  static int host[2 * kTiles * kWords];
  int *in, *out;
  for (int i = 0; i < 2 * kTiles * kWords; ++i) host[i] = i % 23;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, 3 * kWords * 4);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, 3 * kWords * 4);
  pipeline<<<2, 256>>>(in, out);
  printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
  printf("copy: %s\n",
         cudaGetErrorName(cudaMemcpy(host, out, 3 * kWords * 4, cudaMemcpyDeviceToHost)));
  for (int row = 0; row < 3; ++row, printf("\n"))
    for (int t = 0; t < kWords; t += 14) printf(" %d", host[row * kWords + t]);
}
