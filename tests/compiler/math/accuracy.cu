// Measures each math function against MPFR and prints the table of docs/math.md. The exit status
// is 1 if an error passes CUDA's documented bound.
//
//   accuracy SAMPLES [NAME]
//
// An error is the number of steps from the correctly rounded result. A wrong NaN or a zero of the
// wrong sign counts as infinitely many. With -DEVERY_FLOAT, which wants a GPU's speed, functions of
// one float are also compared with their double versions at all 2^32 arguments.
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "reference.h"

namespace {

/// Half the samples lie between `low` and `high`. The others have any size, unless `only` is set.
struct Range {
  double low, high;
  bool only = false;
};

struct Bound {
  int ofFloat, ofDouble;
  bool absolute = false;  // the result counts as if its size were at least 1
};

template <class Real>
__host__ __device__ double steps(Real found, Real wanted, bool absolute) {
  if (found != found || wanted != wanted)
    return (found != found) == (wanted != wanted) ? 0 : INFINITY;
  if (absolute && fabs(wanted) < 1)
    return ceil(fabs(found - wanted) / std::numeric_limits<Real>::epsilon());
  if (signbit(found) != signbit(wanted)) return INFINITY;
  using Bits = std::conditional_t<sizeof(Real) == 4, int, long long>;
  return llabs(__builtin_bit_cast(Bits, found) - __builtin_bit_cast(Bits, wanted));
}

template <class Real>
struct Sample {
  Real x, y, result;
};

template <class Real>
std::vector<Sample<Real>> makeSamples(int count, Range range, bool binary) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> edges;
  for (Real edge : std::initializer_list<Real>{0, Limits::denorm_min(), Limits::min(), 0.5, 1, 1.5,
                                               2, 3, 10, 1e10, Limits::max(), INFINITY, NAN}) {
    for (Real x : {edge, -edge}) {
      if (!range.only || (x >= range.low && x <= range.high)) edges.push_back(x);
    }
  }
  std::vector<Sample<Real>> samples;
  for (Real x : edges) {
    for (Real y : binary ? edges : std::vector<Real>{0}) samples.push_back({x, y});
  }
  std::mt19937_64 random(1);
  auto between = [&](double low, double high) {
    return std::uniform_real_distribution<>(low, high)(random);
  };
  auto draw = [&](int kind) -> Real {
    if (kind < 2 || range.only) return between(range.low, range.high);
    double exponent = kind == 2
                          ? between(-30, 30)
                          : between(Limits::min_exponent - Limits::digits, Limits::max_exponent);
    return std::copysign(std::exp2(exponent), between(-1, 3));
  };
  for (int i = 0; i < count; ++i) samples.push_back({draw(i % 4), draw(i / 4 % 4)});
  return samples;
}

template <class Real, class Function>
__global__ void evaluate(Function function, Sample<Real>* samples, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) samples[i].result = function(samples[i].x, samples[i].y);
}

template <class Function>
__global__ void evaluateEveryFloat(Function function, Range range, bool absolute, unsigned* worst) {
  double error = 0;
  for (unsigned low = 0; low < 1024; ++low) {
    float x = __uint_as_float((blockIdx.x * blockDim.x + threadIdx.x) << 10 | low);
    if (range.only && !(x >= range.low && x <= range.high)) continue;
    error = max(error, steps<float>(function(x, x), function(double(x), double(x)), absolute));
  }
  atomicMax(worst, __double2uint_rn(error));
}

struct Survey {
  int count;
  std::string only;
  bool failed = false;

  /// `compute` fills in the samples' results.
  template <class Real, class Compute, class Reference>
  double worstError(const char* name, Bound bound, Range range, Compute compute,
                    Reference reference) {
    std::vector<Sample<Real>> samples = makeSamples<Real>(count, range, strstr(name, ", y"));
    compute(samples);
    double worst = 0;
    int allowed = sizeof(Real) == 4 ? bound.ofFloat : bound.ofDouble;
    for (auto [x, y, result] : samples) {
      Real wanted = reference(Exact(x), Exact(y)).template rounded<Real>();
      double error = steps(result, wanted, bound.absolute);
      if (error > worst && error > allowed) {
        fprintf(stderr, "%s in %zu bytes at %a, %a: %a, not %a\n", name, sizeof(Real), x, y, result,
                wanted);
        failed = true;
      }
      worst = max(worst, error);
    }
    return worst;
  }

  template <class Compute, class Reference>
  void row(const char* name, Bound bound, Range range, Compute compute, Reference reference,
           double floatError = 0) {
    floatError = max(floatError, worstError<float>(name, bound, range, compute, reference));
    failed |= floatError > bound.ofFloat;
    printf("| `%s` | %g | %d | %g | %d |\n", name, floatError, bound.ofFloat,
           worstError<double>(name, bound, range, compute, reference), bound.ofDouble);
  }

  template <class Function, class Reference>
  void onDevice(const char* name, Bound bound, Range range, Function function,
                Reference reference) {
    if (std::string(name).find(only) != 0) return;
    unsigned floatError = 0;
#ifdef EVERY_FLOAT
    if (!strstr(name, ", y")) {
      unsigned* worst;
      cudaMallocManaged(&worst, sizeof *worst);
      *worst = 0;
      evaluateEveryFloat<<<1 << 14, 256>>>(function, range, bound.absolute, worst);
      failed |= cudaDeviceSynchronize() != cudaSuccess;
      floatError = *worst;
    }
#endif
    auto compute = [&](auto& samples) {
      size_t bytes = samples.size() * sizeof samples[0];
      decltype(samples.data()) copy;
      cudaMalloc(&copy, bytes);
      cudaMemcpy(copy, samples.data(), bytes, cudaMemcpyHostToDevice);
      evaluate<<<(samples.size() + 127) / 128, 128>>>(function, copy, samples.size());
      failed |= cudaMemcpy(samples.data(), copy, bytes, cudaMemcpyDeviceToHost) != cudaSuccess;
      cudaFree(copy);
    };
    row(name, bound, range, compute, reference, floatError);
  }

  template <class Function, class Reference>
  void onHost(const char* name, Bound bound, Range range, Function function, Reference reference) {
    if (std::string(name).find(only) != 0) return;
    auto compute = [&](auto& samples) {
      for (auto& sample : samples) sample.result = function(sample.x);
    };
    row(name, bound, range, compute, reference);
  }
};

template <class Real>
__device__ Real sineOfBoth(Real x) {
  Real sine, cosine;
  sincos(x, &sine, &cosine);
  return cosine == cos(x) || x - x != 0 ? sine : 2;
}

template <class Real>
__device__ Real splitAndJoined(Real x) {
  int exponent;
  Real whole;
  Real fraction = frexp(x, &exponent);
  bool normal = x == 0 || !isfinite(x) ||
                (fabs(fraction) >= 0.5 && fabs(fraction) < 1 && ilogb(x) == exponent - 1 &&
                 logb(x) == exponent - 1);
  Real part = modf(ldexp(fraction, exponent), &whole);
  return normal && whole == trunc(x) ? whole + part : NAN;
}

}  // namespace

#define CHECK(call, reference, ...)                                       \
  survey.onDevice(                                                        \
      #call, __VA_ARGS__, [] __device__(auto x, auto y) { return call; }, \
      [](const Exact& x, const Exact& y) { return reference; })
#define CHECK_1(name, ...) CHECK(name(x), MPFR(name, x), __VA_ARGS__)
#define CHECK_2(name, ...) CHECK(name(x, y), MPFR(name, x, y), __VA_ARGS__)
#define CHECK_WITH_HOST(call, reference, ...)                         \
  CHECK(call, reference, __VA_ARGS__);                                \
  survey.onHost(                                                      \
      #call " on the host", __VA_ARGS__, [](auto x) { return call; }, \
      [](const Exact& x, const Exact&) { return reference; })

int main(int count, char** arguments) {
  Survey survey{atoi(arguments[1]), count > 2 ? arguments[2] : ""};
  puts("| Function | float | bound | double | bound |\n|---|--:|--:|--:|--:|");
  // clang-format off
  CHECK_1(exp, {2, 1}, {-110, 110});
  CHECK_1(exp2, {2, 1}, {-160, 160});
  CHECK_1(exp10, {2, 1}, {-50, 50});
  CHECK_1(expm1, {1, 1}, {-3, 3});
  CHECK_1(log, {1, 1}, {0, 3});
  CHECK_1(log2, {1, 1}, {0, 3});
  CHECK_1(log10, {2, 1}, {0, 3});
  CHECK_1(log1p, {1, 1}, {-1, 3});
  CHECK_2(pow, {4, 2}, {-2, 30});
  CHECK(pow(x, y * 256), MPFR(pow, x, y * 256), {4, 2}, {0.7, 1.5, true});
  CHECK_1(sqrt, {0, 0}, {0, 4});
  CHECK_WITH_HOST(rsqrt(x), 1 / MPFR(sqrt, x), {2, 1}, {0, 4});
  CHECK_1(cbrt, {1, 1}, {-8, 8});
  CHECK_WITH_HOST(rcbrt(x), 1 / MPFR(cbrt, x), {1, 1}, {-8, 8});
  CHECK_2(hypot, {3, 2}, {-4, 4});
  CHECK(rhypot(x, y), 1 / MPFR(hypot, x, y), {2, 1}, {-4, 4});
  CHECK(norm3d(x, y, x), exact::length(x, y, x), {3, 2}, {-4, 4});
  CHECK(rnorm4d(x, y, x, y), 1 / exact::length(x, y, x, y), {2, 1}, {-4, 4});
  CHECK_1(sin, {2, 2}, {-20, 20});
  CHECK_1(cos, {2, 2}, {-20, 20});
  CHECK_1(tan, {4, 2}, {-20, 20});
  CHECK(sineOfBoth(x), MPFR(sin, x), {2, 2}, {-20, 20});
  CHECK_WITH_HOST(sinpi(x), MPFR(sinpi, x), {1, 2}, {-4, 4});
  CHECK_WITH_HOST(cospi(x), MPFR(cospi, x), {1, 2}, {-4, 4});
  CHECK_1(asin, {2, 2}, {-1, 1});
  CHECK_1(acos, {2, 2}, {-1, 1});
  CHECK_1(atan, {2, 2}, {-4, 4});
  CHECK_2(atan2, {3, 2}, {-4, 4});
  CHECK_1(sinh, {3, 2}, {-10, 10});
  CHECK_1(cosh, {2, 1}, {-10, 10});
  CHECK_1(tanh, {2, 1}, {-3, 3});
  CHECK_1(asinh, {3, 3}, {-4, 4});
  CHECK_1(acosh, {4, 3}, {1, 4});
  CHECK_1(atanh, {3, 2}, {-1, 1});
  CHECK_1(erf, {2, 2}, {-4, 4});
  CHECK_1(erfc, {4, 5}, {-2, 28});
  CHECK_WITH_HOST(erfcx(x), exact::erfcx(x), {4, 4}, {-10, 10});
  CHECK_WITH_HOST(normcdf(x), MPFR(erfc, (0 - x) / exact::rootTwo()) / 2, {5, 5}, {-16, 4});
  CHECK_WITH_HOST(erfinv(x), exact::erfinv(x), {2, 5}, {-1, 1});
  CHECK_WITH_HOST(erfcinv(x), exact::erfcinv(x), {4, 6}, {0, 2});
  CHECK_WITH_HOST(normcdfinv(x), 0 - exact::rootTwo() * exact::erfcinv(2 * x), {5, 8}, {0, 1});
  CHECK(tgamma(x), MPFR(gamma, x), {5, 10}, {-180, 180});
  CHECK(lgamma(fabs(x)), exact::lgamma(MPFR(abs, x)), {6, 4}, {0, 12});
  CHECK(lgamma(x), exact::lgamma(x), {6, 4}, {-2.26, 0, true});
  CHECK_1(j0, {9, 7}, {-8, 8, true});
  CHECK_1(j1, {9, 7}, {-8, 8, true});
  CHECK_1(y0, {9, 7}, {0, 8, true});
  CHECK_1(y1, {9, 7}, {0, 8, true});
  CHECK(jn(5, x), MPFR(jn, 5, x), {18, 22500, true}, {-60, 60});
  CHECK(yn(2, x), MPFR(yn, 2, x), {18, 22500, true}, {0, 60});
  CHECK(cyl_bessel_i0(x), exact::besselI(0, x), {6, 6}, {-40, 40});
  CHECK(cyl_bessel_i1(x), exact::besselI(1, x), {6, 6}, {-40, 40});
  CHECK_2(fmod, {0, 0}, {-9, 9});
  CHECK_2(remainder, {0, 0}, {-9, 9});
  CHECK(fdim(x, y), MPFR(dim, x, y), {0, 0}, {-9, 9});
  CHECK(round(x), MPFR(rint_round, x), {0, 0}, {-9, 9});
  CHECK(ldexp(x, -140), MPFR(mul_2si, x, -140), {0, 0}, {-9, 9});
  CHECK(splitAndJoined(x), x, {0, 0}, {-9, 9});
  // clang-format on
  return survey.failed;
}
