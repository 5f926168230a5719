// Cases in which running lanes together could give another result than a GPU does.
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void readsBeforeStart(int* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x + 64] = out[threadIdx.x - 1];
}

__global__ void skipsFirstLane(int* out, int n) {
  unsigned before = threadIdx.x + n - 65;
  if (threadIdx.x > 0) out[before] = threadIdx.x;
}

__global__ void copiesQuads(int* out, int) {
  reinterpret_cast<int4*>(out)[threadIdx.x] = make_int4(1, 2, 3, 4);
}

__global__ void loadsRows(int* out, int pitch) {
  __shared__ __align__(16) short rows[1024];
  for (int i = threadIdx.x; i < 1024; i += 64) rows[i] = i;
  __syncthreads();
  const unsigned row = __cvta_generic_to_shared(rows + threadIdx.x % 8 * pitch);
  int pair;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
               : "=r"(pair)
               : "r"(row));
  out[threadIdx.x] = pair >> 16;
}

__global__ void readsFieldsUnderMask(int* out, int n) {
  const int* fields = out + 64 + threadIdx.x * 7;
  if (threadIdx.x % 2 == n) out[threadIdx.x] = fields[0] + fields[2] + 1;
}

__global__ void alignsItsLocals(int* out, int n) {
  double2 own[3];
  double2* volatile place = own + n;
  *place = {1, 2};
  out[threadIdx.x] = reinterpret_cast<size_t>(place) % 16 + place->y;
}

__global__ void dividesWhereItCan(int* out, int n) {
  long long divisor = int(threadIdx.x % 3) - 1;
  if (divisor != 0) out[threadIdx.x] = (1ll << 40) * n / divisor >> 40;
}

__global__ void shufflesAcrossBranch(int* out, int) {
  int value = threadIdx.x;
  if (threadIdx.x % 2) {
    out[threadIdx.x] = __shfl_sync(~0u, value * 2, threadIdx.x - 1);
  } else {
    out[threadIdx.x] = -__shfl_sync(~0u, value, threadIdx.x + 1);
  }
}

__global__ void sharesItsEnding(int* out, int n) {
  __shared__ int first;
  int value = threadIdx.x;
  if (n > 3) {
    if (threadIdx.x == 5) first = n;
    __syncthreads();
    if (threadIdx.x != 1) return;
    value += first;
  } else {
    if (threadIdx.x == 7) first = -n;
    __syncthreads();
    if (threadIdx.x != 2) return;
    value *= first;
  }
  for (int i = 0; i < n; i++) out[i] = value + out[i];
}

// Whether a thread sees the flag is a race, but one that leaves must stay away.
__global__ void leavesOnFlag(int* out, int) {
  if (out[8] != 0) return;
  int* mine = out + 16 + threadIdx.x;
  const int ticket = atomicAdd(mine, 1);
  out[8] = 1;
  __syncthreads();
  if (ticket != 0 || *mine != 1) out[0] = -1;
}

__global__ void sumsWithoutBarriers(int* out, int) {
  __shared__ volatile int partial[64];
  partial[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int step = 32; step > 0; step /= 2)
    partial[threadIdx.x] = partial[threadIdx.x] + partial[threadIdx.x + step];
  if (threadIdx.x == 0) out[0] = partial[0];
}

__global__ void handsOverBetweenWarps(int* out, int) {
  __shared__ int letter[32];
  if (threadIdx.x >= 32) {
    letter[threadIdx.x - 32] = threadIdx.x;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = letter[threadIdx.x];
  }
}

__global__ void takesTurns(int* out, int) {
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = 63;
  __syncthreads();
  while (turn != threadIdx.x) {
  }
  out[0] = out[0] * 3 % 1000003 + threadIdx.x;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

// The index wraps from 2^32 - 1 to 0 in the middle of a warp, and both ends are valid.
__global__ void wrapsAround(char* bytes, unsigned start, int* out) {
  bytes[start + threadIdx.x] = threadIdx.x + 1;
  __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = bytes[threadIdx.x];
}

int main(int, char** argv) {
  const std::string name = argv[1];
  const int n = atoi(argv[2]), shift = atoi(argv[3]);
  std::vector<int> host(512);
  int* out;
  cudaMalloc(&out, 512 * sizeof(int));
  cudaMemset(out, 0, 512 * sizeof(int));
#define LAUNCH(kernel) \
  if (name == #kernel) kernel<<<1, 64>>>(out + shift, n)
  LAUNCH(readsBeforeStart);
  LAUNCH(skipsFirstLane);
  LAUNCH(copiesQuads);
  LAUNCH(loadsRows);
  LAUNCH(readsFieldsUnderMask);
  LAUNCH(alignsItsLocals);
  LAUNCH(dividesWhereItCan);
  LAUNCH(shufflesAcrossBranch);
  LAUNCH(sharesItsEnding);
  LAUNCH(leavesOnFlag);
  LAUNCH(sumsWithoutBarriers);
  LAUNCH(handsOverBetweenWarps);
  LAUNCH(takesTurns);
  if (name == "wrapsAround") {
    char* bytes;
    cudaMalloc(&bytes, 1ull << 32);
    wrapsAround<<<1, 64>>>(bytes, UINT_MAX - n, out);
  }
  printf("%s",
         cudaGetErrorName(cudaMemcpy(host.data(), out, 512 * sizeof(int), cudaMemcpyDeviceToHost)));
  for (int i = 0; i < 4; i++) printf(" %d", host[i]);
}
