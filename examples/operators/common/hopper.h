// Hopper's instructions, each as a function: mbarriers, bulk copies of tiles, and wgmma.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_fp16.h>

#include "buffer.h"

/// 64 by 64 halves. A row has 128 bytes, whose pieces of 16 are swizzled against bank conflicts.
struct alignas(1024) Panel {
  static constexpr int kSide = 64;
  half rows[kSide][kSide];

  __device__ half& operator()(int row, int col) { return rows[row][col ^ row % 8 * 8]; }
};

/// Lets bulk copies move panels of the matrix. They read zeros past its edges, and write nothing.
inline CUtensorMap mapPanels(Matrix<half> matrix) {
  PFN_cuTensorMapEncodeTiled_v12000 encode;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void**)&encode, 12000,
                                         cudaEnableDefault));
  const cuuint64_t sizes[] = {cuuint64_t(matrix.cols), cuuint64_t(matrix.rows)};
  const cuuint64_t pitch = matrix.pitch * sizeof(half);
  const cuuint32_t box[] = {Panel::kSide, Panel::kSide}, steps[] = {1, 1};
  CUtensorMap map;
  if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix.data, sizes, &pitch, box, steps,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
    fail("the tensor map was refused");
  return map;
}

// -arch=sm_90a also compiles for plain sm_90, which lacks some of these instructions.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HOPPER(...) asm volatile(__VA_ARGS__)
#else
#define HOPPER(...)
#endif

__forceinline__ __device__ unsigned inShared(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

/// Bulk copies and wgmma will see what this thread has stored to shared memory.
__forceinline__ __device__ void fenceProxy() {
  HOPPER("fence.proxy.async.shared::cta;" :: : "memory");
}

/// A phase ends when all its threads have arrived, and all the bytes that they expect.
struct Barrier {
  unsigned long long word;

  __device__ void start(int threads) {
    HOPPER("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(inShared(this)),
           "r"(threads) : "memory");
  }
  __device__ void arriveAndExpect(int bytes) {
    HOPPER("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(inShared(this)),
           "r"(bytes) : "memory");
  }
  /// At its twin in the cluster's block of that rank.
  __device__ void arriveAt(int rank) {
    HOPPER(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(inShared(this)),
        "r"(rank) : "memory");
  }
  /// Only the phase's parity counts. A new barrier behaves as if phase -1 had ended.
  __device__ void awaitPhase(int phase) {
    HOPPER(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
        "@!over bra again; }" ::"r"(inShared(this)),
        "r"(phase & 1) : "memory");
  }
};

__forceinline__ __device__ void startLoad(Panel& to, const CUtensorMap& from, int top, int left,
                                          Barrier& counter) {
  HOPPER(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(inShared(&to)),
      "l"(&from), "r"(left), "r"(top), "r"(inShared(&counter)) : "memory");
}

/// To the same panel and barrier in both blocks of a cluster.
__forceinline__ __device__ void startLoadForBoth(Panel& to, const CUtensorMap& from, int top,
                                                 int left, Barrier& counter) {
  HOPPER(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], 3;" ::"r"(inShared(&to)),
      "l"(&from), "r"(left), "r"(top), "r"(inShared(&counter)) : "memory");
}

__forceinline__ __device__ void startStore(const CUtensorMap& to, int top, int left, Panel& from) {
  HOPPER(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group;" ::"l"(&to),
      "r"(left), "r"(top), "r"(inShared(&from)) : "memory");
}

/// Until all but the latest `kLeft` have read their panels.
template <int kLeft>
__forceinline__ __device__ void awaitStores() {
  HOPPER("cp.async.bulk.wait_group.read %0;" ::"n"(kLeft) : "memory");
}

/// 64 by 256 sums in the registers of a warpgroup, which is four warps. Each warp has 16 rows, and
/// each 8 columns of them lie as the sums of an mma do.
struct Sums {
  static constexpr int kPanels = 4;
  float d[128];

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define ALL                                                                                 \
  SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80), SIXTEEN(96), \
      SIXTEEN(112)

  /// Starts to add a b, or to replace the sums by it. The tensor cores read the panels themselves.
  __forceinline__ __device__ void startProduct(Panel& a, Panel (&b)[kPanels], bool adds) {
    HOPPER("wgmma.fence.sync.aligned;" : ALL::"memory");
#pragma unroll
    for (int k = 0; k < Panel::kSide; k += 16) {
      HOPPER(
          "{ .reg .pred adds; setp.ne.b32 adds, %130, 0;"
          "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
          "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
          "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
          "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
          "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
          "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, "
          "%87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, "
          "%103, "
          "%104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, "
          "%118, %119, %120, %121, %122, %123, %124, %125, %126, %127 "
          "}, %128, %129, adds, 1, 1, 0, 1; }" : ALL : "l"(describe(&a.rows[0][k])),
          "l"(describe(b[0].rows[k])), "r"(int(adds || k > 0)));
    }
    HOPPER("wgmma.commit_group.sync.aligned;" :: : "memory");
  }

  /// Until all but the latest `kLeft` are over.
  template <int kLeft>
  __forceinline__ __device__ void awaitProducts() {
    HOPPER("wgmma.wait_group.sync.aligned %128;" : ALL : "n"(kLeft) : "memory");
  }
#undef ALL
#undef SIXTEEN
#undef FOUR

  /// Calls `put` with the row, the column and the value of this thread's pairs in one panel.
  template <class Put>
  __forceinline__ __device__ void forEachPair(int panel, Put put) const {
    const int row = threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4, col = threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 16; ++i)
      put(row + i % 2 * 8, col + i / 2 * 8,
          __floats2half2_rn(d[32 * panel + 2 * i], d[32 * panel + 2 * i + 1]));
  }

 private:
  /// The start, the distance to the next panel, that to the next 8 rows, and the swizzle.
  static __device__ unsigned long long describe(const half* start) {
    return (inShared(start) & 0x3ffff) / 16 | sizeof(Panel) / 16 << 16 | 1024ull / 16 << 32 |
           1ull << 62;
  }
};
