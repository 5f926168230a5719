// The symbols of liblockstep-curand.so: a generator's settings, and the checks of a request.
#include <utility>

#include "libs/common/device.h"
#include "libs/curand/directions.h"
#include "libs/curand/generator.h"
#include "libs/define_call.h"
#include "support/language.h"

namespace lockstep::libs::rng {
namespace {

/// The name of the call in progress. Each function takes it first.
using Name = const char*;
using Handle = curandGenerator_t;

constexpr auto kWrongType = CURAND_STATUS_TYPE_ERROR, kOutOfRange = CURAND_STATUS_OUT_OF_RANGE;
constexpr double kLargestPoissonMean = 400'000;

constexpr auto at = pointee<CURAND_STATUS_NOT_INITIALIZED>;

[[noreturn]] void refuseScrambling(Name name, curandStatus_t status) {
  refuse(status, tr("{0} on the CPU does not support scrambled Sobol sequences", name));
}

void create(Name name, Handle* handle, curandRngType_t type, bool isOnHost) {
  switch (type) {
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64: refuseScrambling(name, kWrongType);
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937: {
      [[maybe_unused]] static const bool isTold =
          (report(tr("cuRAND's Mersenne Twisters give other numbers on the CPU than on a GPU")),
           true);
      [[fallthrough]];
    }
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
    case CURAND_RNG_PSEUDO_MRG32K3A:
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64: at(handle) = nullptr; break;
    default: refuse(kWrongType);
  }
  *handle = new curandGenerator_st{type, isOnHost};
}

void createOnDevice(Name name, Handle* handle, curandRngType_t type) {
  create(name, handle, type, false);
}
void createOnHost(Name name, Handle* handle, curandRngType_t type) {
  create(name, handle, type, true);
}
void destroy(Name, Handle handle) { delete &at(handle); }
void getVersion(Name, int* version) { at(version) = CURAND_VERSION; }

void getProperty(Name, libraryPropertyType property, int* value) {
  at(value) =
      Version{CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH}.part(property, kOutOfRange);
}

void setStream(Name, Handle handle, cudaStream_t stream) { at(handle).stream = stream; }

void generateSeeds(Name, Handle handle) { at(handle).subsequences = nullptr; }

void setSeed(Name name, Handle handle, unsigned long long seed) {
  require(!at(handle).isQuasi(), kWrongType);
  if (std::exchange(handle->seed, seed) != seed) generateSeeds(name, handle);
}

void setOffset(Name name, Handle handle, unsigned long long offset) {
  require(!at(handle).isTwister(), kWrongType);
  handle->position = handle->restart = offset;
  generateSeeds(name, handle);
}

bool allows(const curandGenerator_st& generator, curandOrdering_t ordering) {
  if (generator.isQuasi()) return ordering == CURAND_ORDERING_QUASI_DEFAULT;
  switch (ordering) {
    case CURAND_ORDERING_PSEUDO_DEFAULT:
    case CURAND_ORDERING_PSEUDO_LEGACY: return true;
    case CURAND_ORDERING_PSEUDO_BEST: return generator.type != CURAND_RNG_PSEUDO_MT19937;
    case CURAND_ORDERING_PSEUDO_SEEDED: return generator.type <= CURAND_RNG_PSEUDO_XORWOW;
    case CURAND_ORDERING_PSEUDO_DYNAMIC:
      return !generator.isOnHost && generator.type != CURAND_RNG_PSEUDO_MT19937;
    default: return false;
  }
}

void setOrdering(Name name, Handle handle, curandOrdering_t ordering) {
  require(allows(at(handle), ordering), kOutOfRange);
  if (std::exchange(handle->ordering, ordering) != ordering) generateSeeds(name, handle);
}

void setDimensions(Name, Handle handle, unsigned dimensions) {
  require(at(handle).isQuasi(), kWrongType);
  require(dimensions != 0, kOutOfRange);
  if (dimensions > kDimensions)
    refuse(kOutOfRange, tr("Sobol sequences on the CPU have at most {0} dimensions", kDimensions));
  handle->dimensions = dimensions;
}

void generate(Name name, Handle handle, void* out, const Request& request) {
  curandGenerator_st& generator = at(handle);
  require(request.count % generator.stepOf(request) == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  require(request.count <= Array::kAll, kOutOfRange);
  if (request.count == 0) return;
  const auto plan = generator.draw(request);
  if (generator.isOnHost) {
    for (const abi::Stage& stage : plan(static_cast<std::byte*>(out))) {
      for (uint64_t piece = 0; piece < stage.pieces; ++piece) stage.run(piece);
    }
    return;
  }
  const Array array = vectorAt("outputPtr", {out, request.type}, request.count);
  const auto planInStream = [=](const abi::Locate& locate, uint32_t threads) {
    Stages stages = plan(Reach(locate, threads).find(array, Use::Write));
    // A GPU's generator keeps so few threads that a number takes as long as these operations.
    if (!stages.empty()) stages.back().onGpu = {(request.isNormal() ? 780.0 : 190) * request.count};
    return stages;
  };
  require(issue(generator.stream, {name, planInStream}) == CUDA_SUCCESS,
          CURAND_STATUS_LAUNCH_FAILURE);
}

template <class Word>
void integers(Name name, Handle handle, Word* out, size_t count) {
  constexpr bool kIsLong = sizeof(Word) == 8;
  require((at(handle).type == CURAND_RNG_QUASI_SOBOL64) == kIsLong || count == 0, kWrongType);
  generate(name, handle, out, {Distribution::Bits, kIsLong ? CUDA_R_64I : CUDA_R_32I, count});
}

template <class Real>
void uniforms(Name name, Handle handle, Real* out, size_t count) {
  generate(name, handle, out, {Distribution::Uniform, kTypeOf<Real>, count});
}

template <class Real>
void normals(Name name, Handle handle, Real* out, size_t count, Real mean, Real deviation) {
  generate(name, handle, out, {Distribution::Normal, kTypeOf<Real>, count, mean, deviation});
}

template <class Real>
void logNormals(Name name, Handle handle, Real* out, size_t count, Real mean, Real deviation) {
  generate(name, handle, out, {Distribution::LogNormal, kTypeOf<Real>, count, mean, deviation});
}

void poissons(Name name, Handle handle, unsigned* out, size_t count, double mean) {
  if (at(handle).isQuasi())
    refuse(kWrongType, tr("{0} on the CPU does not support quasi-random generators", name));
  require(mean > 0 && mean <= kLargestPoissonMean, kOutOfRange);
  generate(name, handle, out, {Distribution::Poisson, CUDA_R_32I, count, mean});
}

template <class Word, size_t kBits>
void getDirections(Name name, Word (**vectors)[kBits], curandDirectionVectorSet_t set) {
  const int plain =
      kBits == 32 ? CURAND_DIRECTION_VECTORS_32_JOEKUO6 : CURAND_DIRECTION_VECTORS_64_JOEKUO6;
  if (set == plain + 1) refuseScrambling(name, kOutOfRange);
  require(set == plain, kOutOfRange);
  at(vectors) = reinterpret_cast<Word(*)[kBits]>(directionVectors<Word>());
}

void getScrambles(Name name, void*) { refuseScrambling(name, kOutOfRange); }

}  // namespace
}  // namespace lockstep::libs::rng

using namespace lockstep::libs::rng;

#define LOCKSTEP_CURAND_CALL(name, parameters, function)                                 \
  LOCKSTEP_DEFINE_LIBRARY_CALL(name,                                                     \
                               lockstep::libs::statusOf(CURAND_STATUS_ALLOCATION_FAILED, \
                                                        [&] { function(#name, arguments...); }))
#include <lockstep/libs/curand.def>
