// Checksums of the integer, SIMD-in-a-word, rounding, memory, warp and atomic intrinsics.
#include <cuComplex.h>
#include <device_launch_parameters.h>
#include <math_constants.h>

#include <cstdio>

const int kSamples = 1024;

__device__ unsigned bits(unsigned long long x) { return unsigned(x) ^ unsigned(x >> 32) * 3; }
__device__ unsigned bits(float x) { return isnan(x) ? 1 : __float_as_uint(x); }
__device__ unsigned bits(double x) {
  return isnan(x) ? 1 : __double2hiint(x) * 3 + __double2loint(x);
}
template <class Integer>
__device__ unsigned bits(Integer x) {
  return bits((unsigned long long)x);
}
__device__ unsigned mix() { return 1; }
template <class First, class... Rest>
__device__ unsigned mix(First first, Rest... rest) {
  return bits(first) + 0x9e3779b1 * mix(rest...);
}

#define MODES(name, ...)                                                      \
  mix(name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), \
      name##_rd(__VA_ARGS__))
#define LANES(name, ...) mix(name##2(__VA_ARGS__), name##4(__VA_ARGS__))
#define SIGNS(name) mix(LANES(name##s, a, b), LANES(name##u, a, b))

#define RESULTS(X)                                                                                 \
  X("counts", __popc(a), __popcll(w), __clz(a), __clzll(w), __ffs(a), __ffsll(w), __brev(a),       \
    __brevll(w))                                                                                   \
  X("products", __mul24(a, b), __umul24(a, b), __mulhi(a, b), __umulhi(a, b), __mul64hi(w, ~w),    \
    __umul64hi(w, ~w))                                                                             \
  X("averages", __hadd(int(a), int(b)), __rhadd(a, b), __uhadd(a, b), __urhadd(a, b),              \
    __sad(a, b, 1), __usad(a, b, 1))                                                               \
  X("shifts", __funnelshift_l(a, b, i), __funnelshift_r(a, b, i), __funnelshift_lc(a, b, i % 40),  \
    __funnelshift_rc(a, b, i % 40), __byte_perm(a, b, a ^ b), __fns(a, i % 32, i % 7 - 3))         \
  X("dots", __dp4a(a, b, 1u), __dp4a(int(a), int(b), 1), __dp2a_lo(a, b, 1u),                      \
    __dp2a_hi(int(a), int(b), 1))                                                                  \
  X("min and max", min(int(a), b), max(int(a), int(b)), min(w, 5ll), max(x, d), umin(a, b),        \
    abs(int(a) / 2), llabs(w / 2))                                                                 \
  X("lane signs", LANES(__vabs, a), LANES(__vabsss, a), LANES(__vneg, a), LANES(__vnegss, a))      \
  X("lane sums", LANES(__vadd, a, b), LANES(__vaddss, a, b), LANES(__vaddus, a, b),                \
    LANES(__vsub, a, b), LANES(__vsubss, a, b), LANES(__vsubus, a, b))                             \
  X("lane averages", LANES(__vhaddu, a, b), SIGNS(__vavg), SIGNS(__vabsdiff), SIGNS(__vsad))       \
  X("lane order", SIGNS(__vmax), SIGNS(__vmin), SIGNS(__vcmpge), SIGNS(__vcmplt), SIGNS(__vsetgt), \
    SIGNS(__vsetle), LANES(__vcmpeq, a, b), LANES(__vsetne, a, b))                                 \
  X("float rounding", MODES(__fadd, x, y), MODES(__fsub, x, y), MODES(__fmul, x, y),               \
    MODES(__fdiv, x, y), MODES(__fmaf, x, y, x), MODES(__frcp, x), MODES(__fsqrt, x),              \
    __frsqrt_rn(x), __saturatef(x))                                                                \
  X("double rounding", MODES(__dadd, d, e), MODES(__dsub, d, e), MODES(__dmul, d, e),              \
    MODES(__ddiv, d, e), MODES(__fma, d, e, d), MODES(__drcp, d), MODES(__dsqrt, d))               \
  X("to integers", MODES(__float2int, x), MODES(__float2ull, x), MODES(__double2uint, d),          \
    MODES(__double2ll, d), lrintf(x), llrint(d))                                                   \
  X("to reals", MODES(__int2float, a), MODES(__ull2float, w), MODES(__ll2double, w),               \
    MODES(__double2float, d), __hiloint2double(a, b))                                              \
  X("loads", __ldg(words + i), __ldcs((const signed char*)words + i),                              \
    __ldca((const short*)words + i), __ldcg((const float2*)words + i / 2).y,                       \
    __ldcv((const double*)words + i / 2), __ldg((const int4*)words + i / 4).z)                     \
  X("shuffles", __shfl_sync(~0u, w, a, 8), __shfl_up_sync(~0u, d, 3, 16),                          \
    __shfl_down_sync(~0u, x, 5), __shfl_xor_sync(~0u, a, 6, 4), __match_any_sync(~0u, w & 3),      \
    __ballot_sync(~0u, a & 2), __syncthreads_count(a & 1), __syncthreads_or(a == 1))               \
  X("scaling", scalbnf(x, i - 512), ldexp(d, 5 * i - 2500), ilogbf(x), logb(d))                    \
  X("neighbours", nextafterf(x, y), nextafter(d, e))                                               \
  X("remainders", remquoBits(x, y), remquoBits(d, e))                                              \
  X("constants", CUDART_PI_F, CUDART_PI_LO, CUDART_L2E, CUDART_SQRT_2PI, CUDART_LNPI_F,            \
    CUDART_INF,                                                                                    \
    cuCimagf(cuCdivf(cuCmulf(make_cuComplex(i, 3), make_cuComplex(4, -4)), make_cuComplex(2, 2))))

template <class Real>
__device__ unsigned remquoBits(Real x, Real y) {
  int quotient;
  Real rest = remquo(x, y, &quotient);
  return isnan(rest) ? 0 : mix(rest, quotient % 8);
}

#define NAME(label, ...) label,
#define COMPUTE(label, ...) atomicAdd(sums++, mix(__VA_ARGS__) * (2 * i + 1));
const char* kNames[] = {RESULTS(NAME)};

__global__ void evaluate(const unsigned* words, unsigned* sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned a = words[i < 64 ? i % 8 : i], b = words[i < 64 ? i / 8 : i - 1];
  long long w = (unsigned long long)a << 32 | b;
  float x = i % 2 ? __uint_as_float(a) : int(a) / 0x1p20f,
        y = i % 4 == 1 ? __uint_as_float(b) : int(b) / 0x1p24f;
  double d = i % 2 ? __longlong_as_double(w) : w / 0x1p40, e = __ddiv_rn(int(b), 7);
  RESULTS(COMPUTE)
}

struct Cells {
  int least, most;
  unsigned highest, ring, down;
  long long deepest;
  unsigned long long flips;
  float real;
  double precise;
  unsigned short small[2];
  alignas(16) int4 stored;
};

__global__ void contend(Cells* cells) {
  __shared__ unsigned local;
  int i = threadIdx.x;
  if (i == 0) local = 0;
  __syncthreads();
  atomicMin_block(&cells->least, 40 - i);
  atomicSub_system(&cells->most, i);
  atomicMax_system(&cells->highest, i * 0x2000000u);
  atomicInc_block(&cells->ring, 6);
  atomicDec(&cells->down, 10);
  atomicMin(&cells->deepest, -(1ll << i % 60));
  atomicXor_system(&cells->flips, 1ull << i % 61);
  atomicAdd_block(&cells->real, 0.5f);
  atomicAdd_system(&cells->precise, i);
  atomicCAS(&cells->small[1], (unsigned short)0, (unsigned short)7);
  atomicOr_block(&local, 1 << i % 9);
  __syncthreads();
  if (i == 0)
    __stcs(&cells->stored,
           make_int4(local, __isShared(&local), __isGlobal(cells), __isLocal(cells)));
}

int main() {
  unsigned *words, *sums;
  cudaMallocManaged(&words, kSamples * sizeof *words);
  cudaMallocManaged(&sums, sizeof kNames);
  cudaMemset(sums, 0, sizeof kNames);
  cudaDeviceSynchronize();
  const unsigned edges[] = {0, 1, 0x7fffffff, 0x80000000, ~0u, 0x80807f7f, 0x7f800000, 0x80008000};
  for (unsigned i = 0, state = 1; i < kSamples; ++i) {
    state = state * 1664525 + 1013904223;
    words[i] = i < 8 ? edges[i] : state ^ state >> 15;
  }
  evaluate<<<kSamples / 128, 128>>>(words, sums);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (const char* name : kNames) printf("%s %08x\n", name, *sums++);

  Cells* c;
  cudaMallocManaged(&c, sizeof *c);
  *c = {};
  contend<<<1, 100>>>(c);
  cudaDeviceSynchronize();
  printf("atomics %d %d %x %u %u %lld %llx %g %g %d %d\n", c->least, c->most, c->highest, c->ring,
         c->down, c->deepest, c->flips, c->real, c->precise, c->small[0], c->small[1]);
  printf("stored %x %d %d %d\n", c->stored.x, c->stored.y, c->stored.z, c->stored.w);
}
