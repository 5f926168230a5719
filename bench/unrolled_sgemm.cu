// A register-tiled SGEMM of about 6,000 PTX instructions, launched once on a tiny problem, so that
// a first run's time is the kernel's compilation.
constexpr int kTile = 128, kDepth = 32, kPatch = 8, kThreads = 256;

__global__ void sgemm(const float* a, const float* b, float* c, int n) {
  __shared__ __align__(16) float as[kDepth][kTile], bs[kDepth][kTile];
  const int t = threadIdx.x, row = t / 16 * kPatch, col = t % 16 * kPatch;
  a += blockIdx.y * kTile * n;
  b += blockIdx.x * kTile;
  float sum[kPatch][kPatch] = {};
  for (int base = 0; base < n; base += 2 * kDepth) {
#pragma unroll
    for (int half = 0; half < 2 * kDepth; half += kDepth) {
#pragma unroll
      for (int first = 0; first < kDepth * kTile; first += kThreads) {
        const int e = first + t;
        as[e % kDepth][e / kDepth] = a[e / kDepth * n + base + half + e % kDepth];
        bs[e / kTile][e % kTile] = b[(base + half + e / kTile) * n + e % kTile];
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < kDepth; k++) {
#pragma unroll
        for (int i = 0; i < kPatch * kPatch; i++) {
          sum[i / kPatch][i % kPatch] += as[k][row + i / kPatch] * bs[k][col + i % kPatch];
        }
      }
      __syncthreads();
    }
  }
  c += (blockIdx.y * kTile + row) * n + blockIdx.x * kTile + col;
#pragma unroll
  for (int i = 0; i < kPatch * kPatch; i++)
    c[i / kPatch * n + i % kPatch] = sum[i / kPatch][i % kPatch];
}

int main() {
  float* matrices;
  cudaMalloc(&matrices, 3 * kTile * kTile * sizeof(float));
  cudaMemset(matrices, 0, 3 * kTile * kTile * sizeof(float));
  sgemm<<<1, kThreads>>>(matrices, matrices + kTile * kTile, matrices + 2 * kTile * kTile, kTile);
  return cudaDeviceSynchronize();
}
