// The host API's generators. NVIDIA's deal a call's numbers out among many subsequences, as its
// threads do. Ours deal them out alike, so the same seed gives the same array.
#pragma once

#include <curand.h>

#include <memory>

#include "libs/common/arrays.h"

namespace lockstep::libs::rng {

enum class Distribution { Bits, Uniform, Normal, LogNormal, Poisson };

struct Request {
  Distribution distribution;
  cudaDataType type;  ///< Integers count as signed.
  uint64_t count;
  double mean = 0, deviation = 0;

  bool isNormal() const {
    return distribution == Distribution::Normal || distribution == Distribution::LogNormal;
  }
};

struct Subsequences;

}  // namespace lockstep::libs::rng

struct curandGenerator_st {
  curandRngType_t type;
  bool isOnHost;
  cudaStream_t stream = nullptr;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
  uint64_t seed = 0;
  uint64_t position = 0;  ///< The offset, and all that has been drawn since it was set.
  uint64_t restart = 0;   ///< The position after a change of seed.
  unsigned dimensions = 1;
  /// Null after a setting has changed. Work in the stream keeps those that it was issued with.
  std::shared_ptr<lockstep::libs::rng::Subsequences> subsequences;

  bool isQuasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
  bool isTwister() const {
    return type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937;
  }

  /// How many of the request's numbers each step of the position gives.
  uint64_t stepOf(const lockstep::libs::rng::Request& request) const {
    const bool makesPairs = !isTwister() && type != CURAND_RNG_PSEUDO_PHILOX4_32_10;
    return isQuasi() ? dimensions : request.isNormal() && makesPairs ? 2 : 1;
  }

  /// Moves on past the request. The result plans the work, for wherever the numbers are to go.
  std::function<lockstep::libs::Stages(std::byte*)> draw(
      const lockstep::libs::rng::Request& request);
};
