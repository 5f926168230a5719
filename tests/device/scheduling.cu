// Each argument names a way to use the device, which prints numbers that the test knows.
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <cstdio>
#include <string>

__managed__ unsigned long long total;

__global__ void tick() { total += 1; }
__global__ void visit() {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  if (threadIdx.x == 0) atomicAdd(&total, block + 1ULL);
}
__global__ void relay(volatile unsigned* sums) {
  __shared__ unsigned own;
  if (threadIdx.x == 0) own = blockIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  // Each waits for a later block, so all of them must be put aside with their shared memory.
  const bool last = blockIdx.x + 1 == gridDim.x;
  while (!last && sums[blockIdx.x + 1] == 0) {
  }
  sums[blockIdx.x] = own + 1 + (last ? 0 : sums[blockIdx.x + 1]);
  if (blockIdx.x == 0) total = sums[0];
}
__global__ void await(volatile unsigned* flag) {
  while (*flag == 0) {
  }
  total = *flag;
}
__global__ void third(float one) { total = __float_as_uint(one / 3); }
__global__ void hoard() {
  void* blocks[20];
  int count = 0;
  while (count < 20 && (blocks[count] = malloc(1 << 20)) != nullptr) ++count;
  total += count;
  while (count > 0) free(blocks[--count]);
}
__global__ void scale(int* values) { values[threadIdx.x] *= 2; }

static double secondsBusy() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static long peakKibibytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void passAroundDevices() {
  int count = 0, value = 1, *previous = nullptr;
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device) {
    int* here;
    cudaSetDevice(device);
    cudaMalloc(&here, 4);
    device == 0 ? cudaMemcpy(here, &value, 4, cudaMemcpyHostToDevice)
                : cudaMemcpyPeer(here, device, previous, device - 1, 4);
    scale<<<1, 1>>>(previous = here);
  }
  cudaMemcpy(&value, previous, 4, cudaMemcpyDeviceToHost);
  printf("%d %s\n", value, cudaGetErrorName(cudaGetLastError()));
}

int main(int, char** arguments) {
  const std::string use = arguments[1];
  if (use == "devices") return passAroundDevices(), 0;
  unsigned* words;
  cudaMalloc(&words, 4000);
  cudaMemset(words, 0, 4000);
  if (use == "grid") visit<<<dim3(7, 11, 13), 3>>>();
  if (use == "relay") relay<<<300, 40>>>(words);
  if (use == "heap") hoard<<<1, 1>>>(), hoard<<<1, 1>>>();
  if (use == "shapes") {
    for (int threads = 1; threads <= 70; ++threads) visit<<<1, threads>>>();
    visit<<<1, 1>>>();
  }
  if (use == "copy") {
    cudaStream_t other;
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    await<<<1, 1>>>(words + 900);
    cudaMemsetAsync(words, 1, 4000, other);
  }
  if (use == "rounding") {
    std::fesetround(FE_DOWNWARD);
    third<<<1, 1>>>(1);
  }
  if (use == "blocking") {
    visit<<<1000, 1>>>();
    printf("%llu ", total);
  }
  if (use == "queue") {
    tick<<<1, 1>>>();
    const long before = peakKibibytes();
    for (int i = 1; i < 1000000; ++i) tick<<<1, 1>>>();
    printf("%s ", peakKibibytes() - before < 16 * 1024 ? "bounded" : "growing");
  }
  if (use == "idle") {
    visit<<<1000, 1>>>();
    cudaDeviceSynchronize();
    const double before = secondsBusy();
    usleep(300000);
    printf("%s ", secondsBusy() - before < 0.1 ? "asleep" : "spinning");
  }
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%llu %s\n", total, cudaGetErrorName(error));
}
