// The symbols of liblockstep-cufft.so: plans, and the checks of their descriptions.
#include <cufftXt.h>
#include <algorithm>

#include <bit>
#include <map>
#include <mutex>
#include <span>

#include "libs/common/device.h"
#include "libs/cufft/transform.h"
#include "libs/define_call.h"
#include "support/language.h"

namespace lockstep::libs::fft {
namespace {

/// The name of the call in progress. Each function takes it first.
using Name = const char*;

/// More than any device holds, and little enough that no offset wraps around.
constexpr double kMostElements = 0x1p48;

struct Plan {
  std::shared_ptr<const Transform> transform;  ///< None until it is made.
  cudaStream_t stream = nullptr;
};

struct Plans {
  std::mutex mutex;
  std::map<cufftHandle, Plan> all;
  cufftHandle last = 0;
};

/// Never destroyed, because destructors of globals destroy plans.
Plans& plans() {
  static auto* const instance = new Plans;
  return *instance;
}

template <class Visit>
auto withPlan(cufftHandle handle, const Visit& visit) {
  const std::lock_guard lock(plans().mutex);
  const auto found = plans().all.find(handle);
  require(found != plans().all.end(), CUFFT_INVALID_PLAN);
  return visit(found->second);
}

Plan planAt(cufftHandle handle) { return withPlan(handle, std::identity()); }

constexpr auto at = pointee<CUFFT_INVALID_VALUE>;

std::pair<cudaDataType, cudaDataType> typesOf(cufftType type) {
  switch (type) {
    case CUFFT_C2C: return {CUDA_C_32F, CUDA_C_32F};
    case CUFFT_R2C: return {CUDA_R_32F, CUDA_C_32F};
    case CUFFT_C2R: return {CUDA_C_32F, CUDA_R_32F};
    case CUFFT_Z2Z: return {CUDA_C_64F, CUDA_C_64F};
    case CUFFT_D2Z: return {CUDA_R_64F, CUDA_C_64F};
    case CUFFT_Z2D: return {CUDA_C_64F, CUDA_R_64F};
  }
  refuse(CUFFT_INVALID_TYPE);
}

template <class Int>
std::optional<Extents> stridesOf(int rank, const Extents& lengths, const Int* embed, Int stride,
                                 Int distance) {
  if (embed == nullptr) return std::nullopt;
  require(stride > 0 && distance > 0, CUFFT_INVALID_VALUE);
  Extents strides = {distance, 0, 0, stride};
  require(static_cast<double>(distance) * lengths[0] < kMostElements, CUFFT_INVALID_SIZE);
  for (size_t axis = kLastAxis; rank > 0; --axis) {
    require(static_cast<double>(strides[axis]) * lengths[axis] < kMostElements, CUFFT_INVALID_SIZE);
    if (--rank == 0) break;
    require(embed[rank] >= 0 && static_cast<double>(strides[axis]) * embed[rank] < kMostElements,
            CUFFT_INVALID_SIZE);
    strides[axis - 1] = strides[axis] * embed[rank];
  }
  return strides;
}

template <class Int>
Shape describeMany(int rank, Int* n, Int* inEmbed, Int inStride, Int inDistance, Int* outEmbed,
                   Int outStride, Int outDistance, cufftType type, Int batch) {
  const auto [in, out] = typesOf(type);
  require(rank >= 1 && rank <= 3 && n != nullptr && (inEmbed == nullptr) == (outEmbed == nullptr),
          CUFFT_INVALID_VALUE);
  Extents lengths = {batch, 1, 1, 1};
  std::copy_n(n, rank, lengths.end() - rank);
  double elements = 1;
  for (const int64_t length : lengths)
    require(length > 0 && (elements *= length) < kMostElements, CUFFT_INVALID_SIZE);
  return {lengths,
          {in, stridesOf(rank, lengths, inEmbed, inStride, inDistance)},
          {out, stridesOf(rank, lengths, outEmbed, outStride, outDistance)}};
}

Shape describeBasic(std::vector<int> n, cufftType type, int batch) {
  return describeMany<int>(n.size(), n.data(), nullptr, 1, 1, nullptr, 1, 1, type, batch);
}
Shape describe1d(int nx, cufftType type, int batch) { return describeBasic({nx}, type, batch); }
Shape describe2d(int nx, int ny, cufftType type) { return describeBasic({nx, ny}, type, 1); }
Shape describe3d(int nx, int ny, int nz, cufftType type) {
  return describeBasic({nx, ny, nz}, type, 1);
}

void create(Name, cufftHandle* handle) {
  const std::lock_guard lock(plans().mutex);
  plans().all[at(handle) = ++plans().last];
}

void destroy(Name, cufftHandle handle) {
  withPlan(handle, [&](Plan&) { plans().all.erase(handle); });
}

std::shared_ptr<const Transform> prepare(const Shape& shape) {
  require(isDeviceUsable(), CUFFT_INTERNAL_ERROR);
  return std::make_shared<Transform>(shape);
}

// A transform's scratch memory is the host's, so no plan needs a work area.
void getSize(cufftHandle handle, const Shape&, size_t* workBytes) {
  planAt(handle);
  at(workBytes) = 0;
}

void makePlan(cufftHandle handle, const Shape& shape, size_t* workBytes) {
  require(planAt(handle).transform == nullptr, CUFFT_INVALID_PLAN);
  at(workBytes) = 0;
  withPlan(handle, [transform = prepare(shape)](Plan& plan) { plan.transform = transform; });
}

void getWorkSize(Name, cufftHandle handle, size_t* workBytes) {
  require(planAt(handle).transform != nullptr, CUFFT_INVALID_PLAN);
  at(workBytes) = 0;
}

void ignoreWorkArea(Name, cufftHandle handle, auto...) { planAt(handle); }

template <auto describe, class = decltype(describe)>
struct Uses;

template <auto describe, class... Description>
struct Uses<describe, Shape (*)(Description...)> {
  static void plan(Name name, cufftHandle* handle, Description... description) {
    at(handle) = CUFFT_PLAN_NULL;
    const auto transform = prepare(describe(description...));
    create(name, handle);
    withPlan(*handle, [&](Plan& plan) { plan.transform = transform; });
  }
  static void estimate(Name, Description... description, size_t* workBytes) {
    describe(description...);
    at(workBytes) = 0;
  }
  static void makePlan(Name, cufftHandle handle, Description... description, size_t* workBytes) {
    fft::makePlan(handle, describe(description...), workBytes);
  }
  static void getSize(Name, cufftHandle handle, Description... description, size_t* workBytes) {
    fft::getSize(handle, describe(description...), workBytes);
  }
};

template <auto use, class Int>
void withTypes(Name, cufftHandle handle, int rank, Int* n, Int* inEmbed, Int inStride,
               Int inDistance, cudaDataType in, Int* outEmbed, Int outStride, Int outDistance,
               cudaDataType out, Int batch, size_t* workBytes, cudaDataType execution) {
  const cudaDataType real = realTypeOf(execution);
  require(isComplex(execution) && (in == execution || in == real) &&
              (out == execution || out == real) && (in != real || out != real),
          CUFFT_INVALID_TYPE);
  Shape shape = describeMany(rank, n, inEmbed, inStride, inDistance, outEmbed, outStride,
                             outDistance, CUFFT_C2C, batch);
  shape.in.type = in;
  shape.out.type = out;
  for (const uint64_t length : std::span(shape.lengths).subspan(1))
    require(bytesOf(real) > 2 || std::has_single_bit(length), CUFFT_NOT_SUPPORTED);
  use(handle, shape, workBytes);
}

void setStream(Name, cufftHandle handle, cudaStream_t stream) {
  withPlan(handle, [&](Plan& plan) { plan.stream = stream; });
}

template <class In, class Out>
void execute(Name name, cufftHandle handle, In* in, Out* out,
             int direction = std::is_class_v<In> ? CUFFT_INVERSE : CUFFT_FORWARD) {
  const auto [transform, stream] = planAt(handle);
  require(transform != nullptr, CUFFT_INVALID_PLAN);
  const cudaDataType from = transform->shape().in.type, to = transform->shape().out.type;
  // Like NVIDIA's library, this goes by the plan. That is hardly what the program means.
  if (!std::is_void_v<In> && (kTypeOf<In> != from || kTypeOf<Out> != to))
    report(tr("{0} was given a plan for another type of transform", name));
  require(
      direction == CUFFT_FORWARD ? isComplex(to) : direction == CUFFT_INVERSE && isComplex(from),
      CUFFT_INVALID_VALUE);
  const uint64_t addresses = reinterpret_cast<uint64_t>(in) | reinterpret_cast<uint64_t>(out);
  require(addresses % std::max(bytesOf(from), bytesOf(to)) == 0, CUFFT_INVALID_VALUE);
  if (!isOnDevice(out))
    refuse(CUFFT_EXEC_FAILED, tr("{0} cannot reach `odata`: it needs a pointer from cudaMalloc, "
                                 "cudaMallocManaged or cudaHostAlloc",
                                 name));
  const auto plan = [=](const abi::Locate& locate, uint32_t threads) {
    return transform->plan({locate, threads}, in, out, direction == CUFFT_INVERSE);
  };
  require(issue(stream, {name, plan}) == CUDA_SUCCESS, CUFFT_EXEC_FAILED);
}

void getVersion(Name, int* version) {
  if (version != nullptr) *version = CUFFT_VERSION;
}

void getProperty(Name, libraryPropertyType property, int* value) {
  at(value) =
      Version{CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}.part(property, CUFFT_INVALID_TYPE);
}

void onlyOnGpus(Name name, auto...) {
  refuse(CUFFT_NOT_SUPPORTED,
         tr("the CPU device does not support {0}, or transforms on several devices", name));
}

}  // namespace
}  // namespace lockstep::libs::fft

using namespace lockstep::libs::fft;

#define LOCKSTEP_CUFFT_CALL(name, parameters, function) \
  LOCKSTEP_DEFINE_LIBRARY_CALL(                         \
      name, lockstep::libs::statusOf(CUFFT_ALLOC_FAILED, [&] { function(#name, arguments...); }))
#define LOCKSTEP_CUFFT_XT_CALL LOCKSTEP_CUFFT_CALL
#include <lockstep/libs/cufft.def>
