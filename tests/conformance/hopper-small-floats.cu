// link: -arch=sm_90
// The formats E2M1 and E8M0, at ties and at their limits.
#include <cuda_fp4.h>

#include <cmath>
#include <cstdio>

constexpr int kForms = 9;

__global__ void convert(const float* in, unsigned* out) {
  const float x = in[threadIdx.x];
  const unsigned results[kForms] = {__nv_cvt_float_to_fp4(x, __NV_E2M1, cudaRoundNearest),
                                    __nv_cvt_double_to_fp4(x, __NV_E2M1, cudaRoundZero),
                                    __nv_cvt_float2_to_fp4x2({x, 1}, __NV_E2M1, cudaRoundNearest),
                                    __nv_fp4x4_e2m1(float4{1, x, -2, 6}).__x,
                                    __float_as_uint(float(__nv_fp4_e2m1(x))),
                                    __nv_cvt_float_to_e8m0(x, __NV_NOSAT, cudaRoundPosInf),
                                    __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundZero),
                                    __nv_fp8x2_e8m0(float2{4, x}).__x,
                                    __nv_cvt_e8m0_to_bf16raw(__nv_fp8_e8m0(x).__x).x};
  for (int i = 0; i < kForms; ++i) out[threadIdx.x * kForms + i] = results[i];
}

int main() {
  const float values[] = {0.f,       -0.f,     0.25f,      0.26f,     0.75f,
                          -1.25f,    1.75f,    2.5f,       3.5f,      5.f,
                          5.1f,      -7.f,     0x1p-128f,  0x1p-127f, 0x1.8p-127f,
                          0x1p-126f, 0x1p127f, 0x1.8p127f, -INFINITY, NAN};
  constexpr int kCount = sizeof values / sizeof *values;
  float* in;
  unsigned* out;
  cudaMallocManaged(&in, sizeof values);
  cudaMallocManaged(&out, kCount * kForms * sizeof *out);
  memcpy(in, values, sizeof values);
  convert<<<1, kCount>>>(in, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < kCount; ++i, printf("\n")) {
    printf("%g:", values[i]);
    for (int form = 0; form < kForms; ++form) printf(" %x", out[i * kForms + form]);
  }
}
