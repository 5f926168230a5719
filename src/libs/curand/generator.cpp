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
  return {static_cast<uint64_t>(piecesOf(count, pieceSize)),
          [=, work = std::move(work)](uint64_t piece) {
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

void start(std::vector<uint64_t>& used, const curandGenerator_st& settings) {
  const uint64_t groups = settings.position / 4;
  for (uint64_t lane = 0; lane < kPhiloxLanes; ++lane)
    used.push_back((groups / kPhiloxLanes + (lane < groups % kPhiloxLanes)) * 4);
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

/// Philox's lanes are only counts of the integers that they have used. Each four numbers come from
/// the lane after the last four's, and a lane moves on when all four are taken.
Stages countOut(std::vector<uint64_t>& used, uint64_t seed, uint64_t position,
                const Request& request, std::byte* out) {
  // A Poisson number takes an unknown amount of integers, but never this many.
  const uint64_t integersEach =
      request.distribution == Distribution::Poisson ? 1 << 12 : bytesOf(request.type) / 4;
  const uint64_t skipped = position % 4, groups = (skipped + request.count) / 4;
  const auto fill =
      withDraw<curandStatePhilox4_32_10_t>(request, [=, &used]<class Value>(auto draw, Value) {
        return inPieces(
            skipped + request.count, kNumbersPerPiece, [=, &used](uint64_t begin, uint64_t end) {
              for (uint64_t first = begin; first < end; first += 4) {
                const uint64_t lane = (position / 4 + first / 4) % kPhiloxLanes;
                curandStatePhilox4_32_10_t state;
                curand_init(seed, lane, used[lane] + first / 4 / kPhiloxLanes * 4 * integersEach,
                            &state);
                Value four[4];
                for (int i = 0; i < 4; i += request.isNormal() ? 2 : 1) draw(&state, four + i);
                for (uint64_t i = std::max(first, skipped); i < std::min(first + 4, end); ++i)
                  reinterpret_cast<Value*>(out)[i - skipped] = four[i - first];
              }
            });
      });
  const auto moveOn = [=, &used](uint64_t) {
    for (uint64_t i = 0; i < std::min(groups, kPhiloxLanes); ++i)
      used[(position / 4 + i) % kPhiloxLanes] +=
          piecesOf(groups - i, kPhiloxLanes) * 4 * integersEach;
  };
  return {fill, {1, moveOn}};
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
          curand_init(directionVectors<Bits>() + i / points * kBitsOf<Bits>, position + i % points,
                      &state);
        draw(&state, reinterpret_cast<Value*>(out) + i);
      }
    });
  });
}

}  // namespace

struct Subsequences {
  std::variant<std::vector<curandStateXORWOW_t>, std::vector<curandStateMRG32k3a_t>,
               std::vector<Twister>, std::vector<uint64_t>>
      lanes;

  explicit Subsequences(const curandGenerator_st& settings) {
    if (settings.type == CURAND_RNG_PSEUDO_MRG32K3A) lanes.emplace<1>();
    if (settings.isTwister()) lanes.emplace<2>();
    if (settings.type == CURAND_RNG_PSEUDO_PHILOX4_32_10) lanes.emplace<3>();
    std::visit([&](auto& states) { start(states, settings); }, lanes);
  }
};

}  // namespace lockstep::libs::rng

std::function<lockstep::libs::Stages(std::byte*)> curandGenerator_st::draw(
    const lockstep::libs::rng::Request& request) {
  using namespace lockstep::libs;
  using namespace rng;
  if (!isQuasi() && !subsequences) {
    position = restart;
    subsequences = std::make_shared<Subsequences>(*this);
  }
  const curandGenerator_st before = *this;
  position += request.count / stepOf(request);
  // NVIDIA's Philox counts its groups of four here.
  restart += type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? position / 4 - before.position / 4
                                                     : position - before.position;
  return [=](std::byte* out) -> Stages {
    if (before.type == CURAND_RNG_QUASI_SOBOL64)
      return {byDimension<curandStateSobol64_t>(before.dimensions, before.position, request, out)};
    if (before.isQuasi())
      return {byDimension<curandStateSobol32_t>(before.dimensions, before.position, request, out)};
    const auto plan = [&]<class State>(std::vector<State>& lanes) -> Stages {
      if constexpr (std::is_integral_v<State>)
        return countOut(lanes, before.seed, before.position, request, out);
      else
        return {dealOut(lanes, before.position, request, out)};
    };
    Stages stages = std::visit(plan, before.subsequences->lanes);
    // The lanes must outlive the work.
    stages.push_back({0, [kept = before.subsequences](uint64_t) {}});
    return stages;
  };
}
