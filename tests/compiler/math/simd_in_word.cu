// Compares each intrinsic for lanes within a word with a formula for one lane, and prints those
// that differ. The words are seeded, and rich in the numbers next to a lane's limits.
#include <cstdio>
#include <limits>

template <class Lane>
__device__ int saturate(int x) {
  return max(min(x, std::numeric_limits<Lane>::max()), std::numeric_limits<Lane>::min());
}

template <class Lane, class Formula>
__device__ void check(const char* name, unsigned got, unsigned x, unsigned y, Formula formula,
                      bool sums = false) {
  constexpr int width = 8 * sizeof(Lane);
  unsigned word = 0;
  for (int shift = 0; shift < 32; shift += width) {
    const unsigned lane = formula(Lane(x >> shift), Lane(y >> shift));
    word += sums ? lane : lane % (1 << width) << shift;
  }
  if (word != got) printf("%s(%x, %x) is %x, not %x\n", name, x, y, got, word);
}

#define UNARY(name, Lane, result) \
  check<Lane>(#name, name(x), x, y, [](int a, int) -> int { return result; })
#define BINARY(name, Lane, result, ...) \
  check<Lane>(#name, name(x, y), x, y, [](int a, int b) -> int { return result; }, ##__VA_ARGS__)
#define RELATION(name, Lane, holds) \
  BINARY(__vcmp##name, Lane, -(holds)), BINARY(__vset##name, Lane, holds)
#define ORDERED(end, Lane)                                                                \
  BINARY(__vabsdiff##end, Lane, abs(a - b)), BINARY(__vsad##end, Lane, abs(a - b), true), \
      BINARY(__vavg##end, Lane, (a + b + (a + b >= 0)) >> 1),                             \
      BINARY(__vmax##end, Lane, max(a, b)), BINARY(__vmin##end, Lane, min(a, b)),         \
      RELATION(ge##end, Lane, a >= b), RELATION(gt##end, Lane, a > b),                    \
      RELATION(le##end, Lane, a <= b), RELATION(lt##end, Lane, a < b)
#define ALL(n, S, U)                                                                          \
  UNARY(__vabs##n, S, abs(a)), UNARY(__vabsss##n, S, saturate<S>(abs(a))),                    \
      UNARY(__vneg##n, S, -a), UNARY(__vnegss##n, S, saturate<S>(-a)),                        \
      BINARY(__vadd##n, U, a + b), BINARY(__vsub##n, U, a - b),                               \
      BINARY(__vaddss##n, S, saturate<S>(a + b)), BINARY(__vaddus##n, U, saturate<U>(a + b)), \
      BINARY(__vsubss##n, S, saturate<S>(a - b)), BINARY(__vsubus##n, U, saturate<U>(a - b)), \
      BINARY(__vhaddu##n, U, (a + b) >> 1), RELATION(eq##n, U, a == b),                       \
      RELATION(ne##n, U, a != b), ORDERED(s##n, S), ORDERED(u##n, U)

__device__ unsigned draw(unsigned& state) {
  unsigned word = 0;
  for (int byte = 0; byte < 4; byte++) {
    state = state * 1664525 + 1013904223;
    const unsigned edge = 0xfffe81807f7e0100ull >> 8 * (state >> 20 & 7) & 0xff;
    word = word << 8 | (state >> 16 & 1 ? edge : state >> 24);
  }
  return word;
}

__global__ void compare() {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u;
  const unsigned x = draw(state), y = draw(state);
  ALL(2, short, unsigned short);
  ALL(4, signed char, unsigned char);
  if (blockIdx.x + threadIdx.x == 0) printf("done\n");
}

int main() {
  compare<<<1024, 256>>>();
  return cudaDeviceSynchronize();
}
