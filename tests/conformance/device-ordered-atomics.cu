// The __nv_atomic_ functions on each kind of value.
#include <cstdio>

struct alignas(16) Wide {
  long low, high;
};

struct Cells {
  unsigned long sum;
  unsigned long long most;
  double real;
  float swapped;
  unsigned short half;
  short note;
  Wide wide;
  int won;
};

__global__ void update(Cells* cells) {
  __nv_atomic_sub(&cells->sum, (unsigned long)threadIdx.x, __NV_ATOMIC_RELAXED,
                  __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_max(&cells->most, 1ull << threadIdx.x, __NV_ATOMIC_RELEASE,
                  __NV_THREAD_SCOPE_CLUSTER);
  __nv_atomic_fetch_sub(&cells->real, 0.5, __NV_ATOMIC_SEQ_CST);
  unsigned short none = 0;
  if (__nv_atomic_compare_exchange_n(&cells->half, &none, (unsigned short)7, false,
                                     __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_ACQUIRE,
                                     __NV_THREAD_SCOPE_DEVICE)) {
    atomicAdd(&cells->won, 1);
  }
  Wide empty = {}, filled = {3, -4};
  if (__nv_atomic_compare_exchange(&cells->wide, &empty, &filled, false, __NV_ATOMIC_RELAXED,
                                   __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)) {
    atomicAdd(&cells->won, 10);
  }
  if (threadIdx.x != 0) return;
  float value = 2.5f, old;
  __nv_atomic_exchange(&cells->swapped, &value, &old, __NV_ATOMIC_RELAXED,
                       __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_store_n(&cells->note, (short)100, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  atomicAdd(&cells->won,
            __nv_atomic_load_n(&cells->note, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE));
}

int main() {
  Cells* cells;
  cudaMallocManaged(&cells, sizeof *cells);
  *cells = {};
  update<<<1, 64>>>(cells);
  const int status = cudaDeviceSynchronize();
  printf("%d: %lx %llx %g %g %d %ld %ld %d\n", status, cells->sum, cells->most, cells->real,
         cells->swapped, cells->half, cells->wide.low, cells->wide.high, cells->won);
}
