// The bits of a tensor core's inexact sums, for terms of near and of very different sizes.
#include <cstdint>
#include <cstdio>

constexpr int kWarps = 64, kLanes = 32 * kWarps;

struct Lane {
  uint32_t a[4], b[2], c[4], d[4];
};

#define R(field, i) "r"(lane.field[i])
#define W(i) "=r"(lane.d[i])
#define KERNEL(name, ...)                              \
  __global__ void name(Lane* lanes) {                  \
    Lane& lane = lanes[blockIdx.x * 32 + threadIdx.x]; \
    asm("mma.sync.aligned." __VA_ARGS__);              \
  }
#define WHOLE(name, form)                                                                      \
  KERNEL(name, form " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};" : W(0), W(1), \
         W(2), W(3) : R(a, 0), R(a, 1), R(a, 2), R(a, 3), R(b, 0), R(b, 1), R(c, 0), R(c, 1),  \
         R(c, 2), R(c, 3))
#define SHALLOW(name, form)                                                              \
  KERNEL(name, form " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%7,%8,%9,%10};" : W(0), W(1), W(2), \
         W(3) : R(a, 0), R(a, 1), R(b, 0), R(c, 0), R(c, 1), R(c, 2), R(c, 3))

WHOLE(halves, "m16n8k16.row.col.f32.f16.f16.f32")
SHALLOW(fewHalves, "m16n8k8.row.col.f32.f16.f16.f32")
WHOLE(bfloats, "m16n8k16.row.col.f32.bf16.bf16.f32")
WHOLE(tf32, "m16n8k8.row.col.f32.tf32.tf32.f32")
SHALLOW(fewTf32, "m16n8k4.row.col.f32.tf32.tf32.f32")
WHOLE(e4m3, "m16n8k32.row.col.f32.e4m3.e4m3.f32")
WHOLE(e5m2, "m16n8k32.row.col.f32.e5m2.e5m2.f32")
KERNEL(halfSums,
       "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%8,%9};" : W(0),
       W(1) : R(a, 0), R(a, 1), R(a, 2), R(a, 3), R(b, 0), R(b, 1), R(c, 0), R(c, 1))

struct Format {
  int exponentBits, fractionBits;
};

static uint32_t randomBits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

// A register of finite numbers, whose exponents lie within `spread` of `centre`. Some are zero.
static uint32_t randomRegister(Format format, int centre, int spread) {
  const int bits = 1 + format.exponentBits + format.fractionBits;
  const int bias = (1 << (format.exponentBits - 1)) - 1;
  uint32_t word = 0;
  for (int at = 0; at < 32; at += bits) {
    const int exponent =
        min(max(bias + centre - spread + int(randomBits() % (2 * spread + 1)), 0), 2 * bias);
    const uint32_t sign = randomBits() % 2, fraction = randomBits() % (1u << format.fractionBits);
    if (randomBits() % 8 == 0) continue;
    word |= (sign << (bits - 1) | exponent << format.fractionBits | fraction) << at;
  }
  return word;
}

static void tell(const char* name, void (*kernel)(Lane*), Format input, Format sum) {
  Lane* lanes;
  cudaMallocManaged(&lanes, kLanes * sizeof(Lane));
  printf("%s:", name);
  const int ranges[][2] = {{0, 0}, {0, 2}, {0, 6}, {-13, 3}, {5, 2}};
  for (const auto& [centre, spread] : ranges) {
    for (int i = 0; i < kLanes; i++) {
      lanes[i] = {};
      for (uint32_t& word : lanes[i].a) word = randomRegister(input, centre, spread);
      for (uint32_t& word : lanes[i].b) word = randomRegister(input, 0, spread);
      for (uint32_t& word : lanes[i].c) word = randomRegister(sum, centre, 2 * spread);
    }
    kernel<<<kWarps, 32>>>(lanes);
    cudaDeviceSynchronize();
    uint32_t hash = 0;
    for (int i = 0; i < kLanes; i++) {
      for (const uint32_t word : lanes[i].d) hash = hash * 31 + word;
    }
    printf(" %08x", hash);
  }
  printf("\n");
  cudaFree(lanes);
}

int main() {
  const Format half = {5, 10}, bfloat = {8, 7}, single = {8, 23};
  tell("f16, 16 terms", halves, half, single);
  tell("f16, 8 terms", fewHalves, half, single);
  tell("bf16", bfloats, bfloat, single);
  tell("tf32, 8 terms", tf32, single, single);
  tell("tf32, 4 terms", fewTf32, single, single);
  tell("e4m3", e4m3, {4, 3}, single);
  tell("e5m2", e5m2, {5, 2}, single);
  tell("f16 sums", halfSums, half, half);
}
