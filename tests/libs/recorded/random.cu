// cuRAND's generators in kernels, and its host API through a series of calls on each generator.
#include <curand_kernel.h>

#include <cstdio>
#include <type_traits>
#include <vector>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

using Long = unsigned long long;
constexpr int kThreads = 3, kEach = 16;

template <class State>
__device__ void draw(State& state, double* out) {
  *out++ = curand(&state) % (1ull << 40);
  *out++ = curand_uniform(&state);
  *out++ = curand_uniform_double(&state);
  for (int i = 0; i < 3; ++i) *out++ = curand_normal(&state);
  for (int i = 0; i < 2; ++i) *out++ = curand_normal_double(&state);
  *out++ = curand_log_normal(&state, 0.5f, 0.25f);
  *out++ = curand_log_normal_double(&state, 0.5, 0.25);
  skipahead(1000003, &state);
  *out++ = curand(&state) % (1ull << 40);
}

template <class State>
__global__ void pseudo(double* out) {
  // MRG32k3a has only 2^51 subsequences.
  const Long far =
      threadIdx.x * 0x7edcba9876543211ull >> (std::is_same_v<State, curandStateMRG32k3a> ? 16 : 0);
  State state;
  curand_init(threadIdx.x * 0x100000005ull, far, far / 3, &state);
  draw(state, out += threadIdx.x * kEach);
  skipahead_sequence(77, &state);
  out[11] = curand_poisson(&state, 7.5);
  out[12] = curand_poisson(&state, 5000);
  out[13] = curand_normal2(&state).y;
  if constexpr (sizeof(State) == sizeof(curandStatePhilox4_32_10_t)) {
    out[14] = curand4(&state).z % 1000 + curand_uniform4(&state).w;
    out[15] = curand_normal4(&state).z + curand_uniform2_double(&state).y;
  }
}

template <class State, class Word>
__global__ void quasi(double* out, Word* directions) {
  State state;
  curand_init(directions + threadIdx.x * 8 * sizeof(Word), 12345, &state);
  draw(state, out + threadIdx.x * kEach);
}

template <class Launch>
void inKernel(const char* name, size_t stateBytes, Launch launch) {
  double* out;
  cudaMallocManaged(&out, kThreads * kEach * sizeof(double));
  memset(out, 0, kThreads * kEach * sizeof(double));
  launch(out);
  cudaDeviceSynchronize();
  printf("%s of %zu bytes\n", name, stateBytes);
  for (int i = 0; i < kThreads * kEach; ++i)
    printf(out[i] == floor(out[i]) ? "%.0f%c" : "%.3f%c", out[i],
           i % kEach == kEach - 1 ? '\n' : ' ');
  cudaFree(out);
}

template <class State, class Word, size_t kBits>
void inKernel(const char* name, Word (*vectors)[kBits]) {
  Word* directions;
  cudaMallocManaged(&directions, kThreads * sizeof *vectors);
  for (int i = 0; i < kThreads; ++i)
    memcpy(directions + i * kBits, vectors[i * 1800], sizeof *vectors);
  inKernel(name, sizeof(State),
           [=](double* out) { quasi<State><<<1, kThreads>>>(out, directions); });
  cudaFree(directions);
}

/// Integers and uniform numbers are compared bit for bit, and others by their ends.
template <class T, class... Parameters>
void generate(curandGenerator_t generator,
              curandStatus_t (*call)(curandGenerator_t, T*, size_t, Parameters...), size_t count,
              Parameters... parameters) {
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  const int status = call(generator, device, count, parameters...);
  std::vector<T> host(count);
  cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  cudaFree(device);
  unsigned digest = 0;
  for (size_t i = 0; i < count * sizeof(T) / 4; ++i)
    digest = digest * 31 + ((unsigned*)host.data())[i];
  if (status != 0)
    printf(" !%d", status);
  else if (sizeof...(Parameters) == 0)
    printf(" %08x", digest);
  else
    printf(" %.3f,%.3f", double(host.front()), double(host.back()));
}

void series(curandRngType_t type, curandOrdering_t ordering, size_t many) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, type);
  printf("type %d ordering %d: %d", type, ordering,
         curandSetGeneratorOrdering(generator, ordering));
  printf(" %d", curandSetQuasiRandomGeneratorDimensions(generator, 3));
  generate(generator, curandGenerate, 6);
  printf(" %d", curandSetPseudoRandomGeneratorSeed(generator, 0x123456789));
  for (const Long offset : {0ull, 1000002ull}) {
    if (offset != 0) curandSetGeneratorOffset(generator, offset);
    generate(generator, curandGenerateUniform, many);
    generate(generator, curandGenerateNormal, many, 1.f, 2.f);
    generate(generator, curandGenerateUniformDouble, many);
    generate(generator, curandGenerateLogNormalDouble, many, 0., 0.5);
    generate(generator, curandGenerateNormalDouble, 6, 0., 1.);
    generate(generator, curandGenerate, many + 3);
    generate(generator, curandGenerateLongLong, 6);
    generate(generator, curandGenerateLogNormal, 7, 0.f, 1.f);
    generate(generator, curandGenerateNormal, 6, 0.f, 1.f);
  }
  printf("\n");
  curandDestroyGenerator(generator);
}

int main() {
  inKernel("XORWOW", sizeof(curandState),
           [](double* out) { pseudo<curandState><<<1, kThreads>>>(out); });
  inKernel("Philox", sizeof(curandStatePhilox4_32_10_t),
           [](double* out) { pseudo<curandStatePhilox4_32_10_t><<<1, kThreads>>>(out); });
  inKernel("MRG32k3a", sizeof(curandStateMRG32k3a),
           [](double* out) { pseudo<curandStateMRG32k3a><<<1, kThreads>>>(out); });
  curandDirectionVectors32_t* short_;
  curandDirectionVectors64_t* long_;
  SHOW(curandGetDirectionVectors32(&short_, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  SHOW(curandGetDirectionVectors64(&long_, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  inKernel<curandStateSobol32>("Sobol32", short_);
  inKernel<curandStateSobol64>("Sobol64", long_);

  series(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT, 9006);
  series(CURAND_RNG_PSEUDO_XORWOW, CURAND_ORDERING_QUASI_DEFAULT, 6);
  series(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_BEST, 270006);
  series(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_DEFAULT, 170004);
  series(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_LEGACY, 9006);
  series(CURAND_RNG_QUASI_SOBOL32, CURAND_ORDERING_QUASI_DEFAULT, 18006);
  series(CURAND_RNG_QUASI_SOBOL64, CURAND_ORDERING_PSEUDO_DEFAULT, 606);

  curandGenerator_t generator;
  unsigned numbers[4];
  int value;
  SHOW(curandCreateGenerator(&generator, curandRngType_t(7)));

  SHOW(curandGetProperty(libraryPropertyType(7), &value));
  SHOW(curandGetDirectionVectors32(&short_, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  SHOW(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  SHOW((curandGenerate(generator, numbers, 4), numbers[3]));
  SHOW(curandGenerate(generator, numbers, 0));
  SHOW(curandGeneratePoisson(generator, numbers, 4, 0));
  SHOW(curandGeneratePoisson(generator, numbers, 4, 500000));
  SHOW(curandDestroyGenerator(generator));
}
