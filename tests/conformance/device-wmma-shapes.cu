// wmma in each shape and element type, with small integers so that every product is exact.
#include <mma.h>

#include <cstdio>

using namespace nvcuda::wmma;

const int kStride = 32, kCells = kStride * kStride;

template <int Rows, int Columns, int Depth, class Input, class LayoutA, class LayoutB, class Stored,
          class Sum>
__global__ void multiply(const Stored* in, Sum* out, layout_t layout) {
  fragment<matrix_a, Rows, Columns, Depth, Input, LayoutA> a;
  fragment<matrix_b, Rows, Columns, Depth, Input, LayoutB> b;
  fragment<accumulator, Rows, Columns, Depth, Sum> c;
  load_matrix_sync(a, in, kStride);
  load_matrix_sync(b, in + kCells, kStride);
  load_matrix_sync(c, out, kStride, mem_row_major);
  mma_sync(c, a, b, c);
  fill_fragment(a, Stored(1));
  mma_sync(c, a, b, c);
  __syncwarp();
  store_matrix_sync(out, c, kStride, layout);
  if (threadIdx.x == 0)
    printf("%d %d %d elements, ", int(a.num_elements), int(b.num_elements), int(c.num_elements));
}

template <int Rows, int Columns, int Depth, class Input, class Sum, class LayoutA, class LayoutB,
          class Stored = Input>
void report(const char* name, layout_t layout) {
  Stored* in;
  Sum* out;
  cudaMallocManaged(&in, 2 * kCells * sizeof *in);
  cudaMallocManaged(&out, kCells * sizeof *out);
  for (int i = 0; i < 2 * kCells; ++i) in[i] = Stored(i * i % 11 - 3);
  for (int i = 0; i < kCells; ++i) out[i] = Sum(i % 7);
  multiply<Rows, Columns, Depth, Input, LayoutA, LayoutB><<<1, 32>>>(in, out, layout);
  cudaError_t status = cudaDeviceSynchronize();
  unsigned sum = 0;
  for (int i = 0; i < kCells; ++i) sum = sum * 31 + int(out[i]);
  printf("%s: %s %08x\n", name, cudaGetErrorName(status), sum);
}

int main() {
  report<16, 16, 16, half, half, row_major, row_major>("half", mem_col_major);
  report<32, 8, 16, half, float, col_major, row_major>("half to float", mem_row_major);
  report<8, 32, 16, __nv_bfloat16, float, col_major, col_major>("bfloat16", mem_col_major);
  report<32, 8, 16, signed char, int, row_major, col_major>("signed char", mem_row_major);
  report<16, 16, 16, unsigned char, int, col_major, row_major>("unsigned char", mem_row_major);
  report<16, 16, 8, precision::tf32, float, row_major, col_major, float>("tf32", mem_row_major);
  report<8, 8, 4, double, double, row_major, col_major>("double", mem_col_major);
}
