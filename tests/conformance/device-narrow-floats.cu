// Half, bfloat16 and fp8: checksums of conversions, arithmetic and comparisons over edge values and
// random bits, on the device and, for what the host has too, on the host.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <cstring>

const int kSamples = 4096;

struct Sample {
  unsigned short a, b, c;
  float real;
  double precise;
  long long integer;
};

#define BOTH __host__ __device__

// The bits of a NaN are not specified.
BOTH unsigned bits(half x) { return __hisnan(x) ? 0x7fff : __half_as_ushort(x); }
BOTH unsigned bits(nv_bfloat16 x) { return __hisnan(x) ? 0x7fff : __bfloat16_as_ushort(x); }
BOTH unsigned bits(half2 x) { return bits(x.x) | bits(x.y) << 16; }
BOTH unsigned bits(nv_bfloat162 x) { return bits(x.x) | bits(x.y) << 16; }
template <class Integer>
BOTH unsigned bits(Integer x) {
  return unsigned(x) ^ unsigned((unsigned long long)x >> 32) * 3;
}
BOTH unsigned mix() { return 1; }
template <class First, class... Rest>
BOTH unsigned mix(First first, Rest... rest) {
  return bits(first) + 0x9e3779b1 * mix(rest...);
}

#define MODES(name, x) mix(name##_rn(x), name##_rz(x), name##_ru(x), name##_rd(x))
#define ORDER(prefix, two, a, b)                                                                  \
  mix(prefix##eq##two(a, b), prefix##ne##two(a, b), prefix##lt##two(a, b), prefix##le##two(a, b), \
      prefix##gt##two(a, b), prefix##ge##two(a, b))

#define SHARED(X, name)                                                                        \
  X("from float", MODES(__float2##name, s.real))                                               \
  X("from double", __double2##name(s.precise))                                                 \
  X("constructors",                                                                            \
    mix(One(int(s.integer)), One(s.integer), One(unsigned(s.integer)), One(short(s.integer)))) \
  X("casts", mix(int(a), unsigned(a), (long long)a, (unsigned long long)a, short(a),           \
                 (unsigned char)a, bool(a)))                                                   \
  X("operators",                                                                               \
    mix(a + b, a - b, a * b, a / b, -a, a < b, a != b, p + q, p * q, p / q, p == q, p != q))   \
  X("saturating", mix(__hadd_sat(a, b), __hsub_sat(a, b), __hmul2_sat(p, q)))                  \
  X("comparisons",                                                                             \
    mix(ORDER(__h, , a, b), ORDER(__h, u, a, b), ORDER(__h, 2, p, q), ORDER(__hb, u2, p, q),   \
        ORDER(__h, 2_mask, p, q), __hisinf(a), __hisnan2(p)))                                  \
  X("pairs", mix(__lowhigh2highlow(p), __lows2##name##2(p, q), __highs2##name##2(p, q),        \
                 __floats2##name##2_rn(s.real, __high2float(q))))                              \
  X("fp8", mix(__nv_fp8_e4m3(a).__x, __nv_fp8_e5m2(a).__x, __nv_fp8x2_e4m3(p).__x,             \
               __nv_cvt_float_to_fp8(s.real, __NV_NOSAT, __NV_E4M3),                           \
               __nv_cvt_double_to_fp8(fmin(s.precise, 1e9), __NV_NOSAT, __NV_E5M2),            \
               half(__nv_cvt_fp8_to_halfraw(s.a, __NV_E4M3)),                                  \
               half2(__nv_cvt_fp8x2_to_halfraw2(s.a, __NV_E5M2))))

#define DEVICE_ONLY(X, name)                                                                      \
  X("to integers",                                                                                \
    mix(MODES(__##name##2int, a), MODES(__##name##2ushort, a), MODES(__##name##2ull, a)))         \
  X("from integers", mix(MODES(__int2##name, s.integer), MODES(__ull2##name, s.integer),          \
                         MODES(__short2##name, s.integer)))                                       \
  X("extremes", mix(__hmax(a, b), __hmin(a, b), __hmax_nan(a, b), __hmin2_nan(p, q), __habs2(p))) \
  X("fma", mix(__hfma(a, b, c), __hfma2(p, q, p), __hfma_sat(a, b, c), __hcmadd(p, q, p)))        \
  X("roots and rounding", mix(hsqrt(a), hceil(a), hfloor(a), htrunc(a), h2rint(p)))

#define NAME(label, value) label,
#define COMPUTE(label, value) *out++ = bits(value);
const char* kShared[] = {SHARED(NAME, half)};
const char* kDeviceOnly[] = {DEVICE_ONLY(NAME, half)};
const int kSharedCount = sizeof kShared / sizeof *kShared;
const int kCount = kSharedCount + sizeof kDeviceOnly / sizeof *kDeviceOnly;

#define DEFINE(qualifiers, function, LIST, name, Single, Pair)                                 \
  qualifiers void function(Single, const Sample& s, unsigned* out) {                           \
    using One = Single;                                                                        \
    One a = __ushort_as_##name(s.a), b = __ushort_as_##name(s.b), c = __ushort_as_##name(s.c); \
    Pair p(a, c), q(b, a);                                                                     \
    LIST(COMPUTE, name)                                                                        \
  }
DEFINE(BOTH, shared, SHARED, half, half, half2)
DEFINE(BOTH, shared, SHARED, bfloat16, nv_bfloat16, nv_bfloat162)
DEFINE(__device__, deviceOnly, DEVICE_ONLY, half, half, half2)
DEFINE(__device__, deviceOnly, DEVICE_ONLY, bfloat16, nv_bfloat16, nv_bfloat162)

template <class One>
__global__ void evaluate(const Sample* samples, unsigned (*results)[kCount], One* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  shared(One(), samples[i], results[i]);
  deviceOnly(One(), samples[i], results[i] + kSharedCount);
  if (i < 64) atomicAdd(total, __shfl_xor_sync(~0u, One(i % 3), 1));
}

template <class One>
void report(const char* type, const Sample* samples) {
  unsigned (*results)[kCount];
  One* total;
  cudaMallocManaged(&results, kSamples * sizeof *results);
  cudaMallocManaged(&total, 4);
  *total = 0;
  evaluate<<<kSamples / 128, 128>>>(samples, results, total);
  printf("%s: %s\n", type, cudaGetErrorName(cudaDeviceSynchronize()));
  printf("atomic total %g\n", float(*total));
  for (int k = 0; k < kCount; ++k) {
    unsigned sum = 0, differences = 0;
    for (int i = 0; i < kSamples; ++i) {
      unsigned onHost[kCount];
      shared(One(), samples[i], onHost);
      differences += k < kSharedCount && onHost[k] != results[i][k];
      sum = sum * 31 + results[i][k];
    }
    printf("%s %08x, %u differ on the host\n",
           k < kSharedCount ? kShared[k] : kDeviceOnly[k - kSharedCount], sum, differences);
  }
}

int main() {
  const unsigned short edges[] = {0,      0x8000, 1,      0x8001, 0x3c00, 0x3f80, 0x7bff, 0x7c00,
                                  0xfc00, 0x7f7f, 0x7f80, 0xff80, 0x7fff, 0x3800, 0x5f00, 0x0400};
  Sample* samples;
  cudaMallocManaged(&samples, kSamples * sizeof *samples);
  unsigned long long state = 1;
  auto random = [&] { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; };
  for (int i = 0; i < kSamples; ++i) {
    Sample& s = samples[i];
    s.a = i < 256 ? edges[i % 16] : random();
    s.b = i < 256 ? edges[i / 16] : i % 2 ? random() : s.a ^ (random() & 0x87ff);
    s.c = random();
    // Few significant bits make ties, and a double just beside one finds double rounding.
    unsigned word = i < 16  ? edges[i] << 16
                    : i % 4 ? (random() & 0x8ffff000) + 0x32000000 + i % 2
                            : random();
    memcpy(&s.real, &word, sizeof word);
    s.precise = s.real * (1 + (i % 3 - 1) * 1e-13);
    s.integer = (long long)((random() | 1) << 54) >> i % 64;
    s.integer += i % 3 - 1;
  }
  report<half>("half", samples);
  report<nv_bfloat16>("bfloat16", samples);
}
