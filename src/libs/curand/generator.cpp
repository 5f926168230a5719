#include "libs/curand/generator.h"

#include <lockstep/device/support.h>
// The inverse of the normal distribution, which needs the header above.
#include <lockstep/device/host_math.h>
// The generators of kernels, which need that.
#include <curand_kernel.h>

#include <random>
#include <variant>

#include "libs/curand/directions.h"

namespace lockstep::libs::rng {
namespace {

constexpr uint64_t kXorwowLanes = 4096, kMrgLanes = 81920, kLegacyMrgLanes = 4096,
                   kPhiloxLanes = 65536, kTwisterLanes = 512;
constexpr uint64_t kLanesPerPiece = 256, kNumbersPerPiece = 1 << 14;

struct Twister {
  std::mt19937 engine;
  LOCKSTEP_SPARE_NORMALS;
};

unsigned curand(Twister* state) { return state->engine(); }

template <class State>
constexpr bool kIsQuasi = requires { typename State::Bits; };

template <class State>
constexpr bool kMakesPairs = !kIsQuasi<State> && !std::is_same_v<State, Twister>;

/// Calls `use` with a function that writes the state's next number or pair.
template <class State, class Use>
auto withDraw(const Request& request, Use use) {
  const bool isDouble = request.type == CUDA_R_64F,
             isLogarithmic = request.distribution == Distribution::LogNormal;
  const auto normal = [&]<class Real>(Real mean, Real deviation, auto standard) {
    return use(
        [=](State* state, Real* out) {
          const auto shaped = [&](Real x) {
            return isLogarithmic ? std::exp(mean + deviation * x) : mean + deviation * x;
          };
          if constexpr (!kMakesPairs<State>) {
            *out = shaped(standard(state));
          } else {
            const auto pair = standard(state);
            out[0] = shaped(pair.x);
            out[1] = shaped(pair.y);
          }
        },
        mean);
  };
  const auto single = [&](auto next) {
    using Value = decltype(next(nullptr));
    return use([=](State* state, Value* out) { *out = next(state); }, Value());
  };
  if (request.distribution == Distribution::Bits)
    return single([](State* state) { return curand(state); });
  if (request.distribution == Distribution::Uniform && !isDouble)
    return single([](State* state) { return curand_uniform(state); });
  if constexpr (kIsQuasi<State>) {
    if (request.distribution == Distribution::Uniform)
      return single([](State* state) { return curand_uniform_double(state); });
  } else {
    if (request.distribution == Distribution::Uniform)
      return single([](State* state) { return __lockstep::fineDouble(state); });
    if (request.distribution == Distribution::Poisson)
      return single([mean = request.mean](State* state) { return curand_poisson(state, mean); });
  }
  const float mean = request.mean, deviation = request.deviation;
  if constexpr (kMakesPairs<State>) {
    if (isDouble)
      return normal(request.mean, request.deviation,
                    [](State* state) { return curand_normal2_double(state); });
    return normal(mean, deviation, [](State* state) { return curand_normal2(state); });
  } else {
    if (isDouble)
      return normal(request.mean, request.deviation,
                    [](State* state) { return curand_normal_double(state); });
    return normal(mean, deviation, [](State* state) { return curand_normal(state); });
  }
}

abi::Stage inPieces(uint64_t count, uint64_t pieceSize,
                    std::function<void(uint64_t, uint64_t)> work) {
  return {(count + pieceSize - 1) / pieceSize, [=, work = std::move(work)](uint64_t piece) {
            work(piece * pieceSize, std::min(count, (piece + 1) * pieceSize));
          }};
}

/// Each lane is one subsequence further than the last, and then at its part of the offset.
template <class State, class Next>
void spread(std::vector<State>& lanes, uint64_t count, uint64_t seed, uint64_t offset, Next next) {
  State state;
  curand_init(seed, 0, offset / count, &state);
  for (uint64_t lane = 0; lane < count; ++lane, next(state)) {
    lanes.push_back(state);
    if (lane < offset % count) curand(&lanes.back());
  }
}

void start(std::vector<curandStateXORWOW_t>& lanes, const curandGenerator_st& settings) {
  spread(lanes, kXorwowLanes, settings.seed, settings.position,
         [](auto& state) { skipahead_sequence(1, &state); });
}

void start(std::vector<curandStateMRG32k3a_t>& lanes, const curandGenerator_st& settings) {
  using namespace __lockstep;
  const auto first = FirstRecurrence::jumpOf(kMrgSubsequenceShift);
  const auto second = SecondRecurrence::jumpOf(kMrgSubsequenceShift);
  const uint64_t count =
      settings.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? kLegacyMrgLanes : kMrgLanes;
  spread(lanes, count, settings.seed, settings.position, [&](auto& state) {
    FirstRecurrence::skip(state.s1, 1, first);
    SecondRecurrence::skip(state.s2, 1, second);
  });
}

void start(std::vector<Twister>& lanes, const curandGenerator_st& settings) {
  for (uint64_t lane = 0; lane < kTwisterLanes; ++lane) {
    std::seed_seq seeds = {settings.seed, settings.seed >> 32, lane};
    lanes.push_back({std::mt19937(seeds)});
  }
}

/// Each number or pair comes from the lane after the last one's.
template <class State>
abi::Stage dealOut(std::vector<State>& lanes, uint64_t position, const Request& request,
                   std::byte* out) {
  const uint64_t width = request.isNormal() && kMakesPairs<State> ? 2 : 1,
                 turns = request.count / width, count = lanes.size();
  return withDraw<State>(request, [=, &lanes]<class Value>(auto draw, Value) {
    return inPieces(
        std::min(turns, count), kLanesPerPiece, [=, &lanes](uint64_t begin, uint64_t end) {
          const uint64_t firstLane = (position % count + begin) % count;
          for (; begin < turns; begin += count, end += count) {
            for (uint64_t turn = begin, lane = firstLane; turn < std::min(end, turns); ++turn) {
              draw(&lanes[lane], reinterpret_cast<Value*>(out) + turn * width);
              if (++lane == count) lane = 0;
            }
          }
        });
  });
}

/// Philox needs no state: each four numbers come from the lane after the last four's.
abi::Stage countOut(uint64_t seed, uint64_t position, const Request& request, std::byte* out) {
  // A Poisson number takes an unknown amount of integers, but never this many.
  const uint64_t integersEach =
      request.distribution == Distribution::Poisson ? 1 << 12 : bytesOf(request.type) / 4;
  const uint64_t skipped = position % 4;
  return withDraw<curandStatePhilox4_32_10_t>(request, [=]<class Value>(auto draw, Value) {
    return inPieces(skipped + request.count, kNumbersPerPiece, [=](uint64_t begin, uint64_t end) {
      for (uint64_t first = begin; first < end; first += 4) {
        const uint64_t group = position / 4 + first / 4;
        curandStatePhilox4_32_10_t state;
        curand_init(seed, group % kPhiloxLanes, group / kPhiloxLanes * 4 * integersEach, &state);
        Value four[4];
        for (int i = 0; i < 4; i += request.isNormal() ? 2 : 1) draw(&state, four + i);
        for (uint64_t i = std::max(first, skipped); i < std::min(first + 4, end); ++i)
          reinterpret_cast<Value*>(out)[i - skipped] = four[i - first];
      }
    });
  });
}

/// All the numbers of one dimension, and then those of the next.
template <class State>
abi::Stage byDimension(unsigned dimensions, uint64_t position, const Request& request,
                       std::byte* out) {
  using Bits = State::Bits;
  const uint64_t points = request.count / dimensions;
  return withDraw<State>(request, [=]<class Value>(auto draw, Value) {
    return inPieces(request.count, kNumbersPerPiece, [=](uint64_t begin, uint64_t end) {
      State state;
      for (uint64_t i = begin; i < end; ++i) {
        if (i == begin || i % points == 0)
          curand_init(directionVectors<Bits>() + i / points * 8 * sizeof(Bits),
                      position + i % points, &state);
        draw(&state, reinterpret_cast<Value*>(out) + i);
      }
    });
  });
}

}  // namespace

struct Subsequences {
  std::variant<std::vector<curandStateXORWOW_t>, std::vector<curandStateMRG32k3a_t>,
               std::vector<Twister>>
      lanes;

  explicit Subsequences(const curandGenerator_st& settings) {
    if (settings.type == CURAND_RNG_PSEUDO_MRG32K3A) lanes.emplace<1>();
    if (settings.isTwister()) lanes.emplace<2>();
    std::visit([&](auto& states) { start(states, settings); }, lanes);
  }
};

}  // namespace lockstep::libs::rng

std::function<lockstep::libs::Stages(std::byte*)> curandGenerator_st::draw(
    const lockstep::libs::rng::Request& request) {
  using namespace lockstep::libs::rng;
  const bool isCounting = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
  if (!isQuasi() && !isCounting && !subsequences)
    subsequences = std::make_shared<Subsequences>(*this);
  const curandGenerator_st before = *this;
  position += request.count / stepOf(request);
  return [=](std::byte* out) -> lockstep::libs::Stages {
    if (isCounting) return {countOut(before.seed, before.position, request, out)};
    if (before.type == CURAND_RNG_QUASI_SOBOL64)
      return {byDimension<curandStateSobol64_t>(before.dimensions, before.position, request, out)};
    if (before.isQuasi())
      return {byDimension<curandStateSobol32_t>(before.dimensions, before.position, request, out)};
    const auto stage =
        std::visit([&](auto& lanes) { return dealOut(lanes, before.position, request, out); },
                   before.subsequences->lanes);
    return {{stage.pieces,
             [run = stage.run, kept = before.subsequences](uint64_t piece) { run(piece); }}};
  };
}
