// The PTX instructions of a tensor-core kernel.
//
// The lanes of a warp hold a matrix between them, in blocks of 8 by 8. Lane 4 g + t has elements
// 2 t and 2 t + 1 of line g of each block: of a row for a and the sums, and of a column for b.
//
//     a, 16 by 16:  a[0] a[2]       b, 16 by 8:  b0       sums, 16 by 8:  sums[0], sums[1]
//                   a[1] a[3]                    b1                       sums[2], sums[3]
#pragma once

#include <cuda_fp16.h>

#include "matrix.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "these instructions need -arch=sm_80 or later"
#endif

/// sums += a b, by the whole warp.
inline __device__ void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

inline __device__ void storeSums(const Matrix<half>& c, int top, int left, const float (&sums)[4]) {
  const int row = top + threadIdx.x % 32 / 4, col = left + threadIdx.x % 4 * 2;
  storeIfInside(c, row, col, __floats2half2_rn(sums[0], sums[1]));
  storeIfInside(c, row + 8, col, __floats2half2_rn(sums[2], sums[3]));
}

inline __device__ unsigned sharedAddress(const half* pointer) {
  return __cvta_generic_to_shared(pointer);
}

/// Four blocks from shared memory, as mma's a. Lane 8 i + r points at row r of block i.
inline __device__ void loadSquare(unsigned (&blocks)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(blocks[0]), "=r"(blocks[1]), "=r"(blocks[2]), "=r"(blocks[3])
               : "r"(sharedAddress(row))
               : "memory");
}

/// The same with each block transposed, as the b of two mma.
inline __device__ void loadSquareTransposed(unsigned (&blocks)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(blocks[0]), "=r"(blocks[1]), "=r"(blocks[2]), "=r"(blocks[3])
               : "r"(sharedAddress(row))
               : "memory");
}
