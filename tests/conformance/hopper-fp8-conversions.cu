// link: -arch=sm_90a -lcuda
// Conversions to and from 8-bit floats at ties, limits and special values, and the power-of-two
// scale format.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cmath>
#include <cstdio>

constexpr int kForms = 10;

__global__ void convert(const float* in, unsigned* out) {
  const float x = in[threadIdx.x];
  unsigned* o = out + threadIdx.x * kForms;
  unsigned short packed;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(packed) : "f"(x), "f"(1.0f));
  o[0] = packed;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(o[1]) : "h"(packed));
  asm("cvt.rn.satfinite.relu.e5m2x2.f32 %0, %1, %2;" : "=h"(packed) : "f"(x), "f"(-1.0f));
  o[2] = packed;
  o[3] = __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3);
  o[4] = __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2);
  o[5] = __nv_fp8_e4m3(__float2bfloat16(x)).__x;
  o[6] = __nv_fp8x4_e5m2(make_float4(x, 2, 3, 4)).__x;
  o[7] = __nv_cvt_float_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
  o[8] = __nv_cvt_float_to_e8m0(x, __NV_NOSAT, cudaRoundZero);
  o[9] = __float_as_uint(float(__nv_fp8_e8m0(x)));
}

int main() {
  const float values[] = {0.f,        -0.f,     1.f,      1.0625f,   1.1875f, -3.f,    17.f,
                          448.f,      464.f,    465.f,    57344.f,   61440.f, 0x1p-9f, 0x1p-10f,
                          0x1.8p-10f, 0x1p-17f, INFINITY, -INFINITY, NAN};
  constexpr int n = sizeof values / sizeof *values;
  float* in;
  unsigned *out, host[n * kForms];
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  convert<<<1, n>>>(in, out);
  printf("%s\n", cudaGetErrorName(cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost)));
  for (int i = 0; i < n; ++i, printf("\n")) {
    printf("%12g:", values[i]);
    for (int f = 0; f < kForms; ++f) printf(" %x", host[i * kForms + f]);
  }
}
