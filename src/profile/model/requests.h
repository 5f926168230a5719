// What one warp's access costs a GPU. tests/profile/recorded/lanes.txt holds the evidence.
#pragma once

#include <cstdint>

namespace lockstep::profile {

constexpr uint32_t kSectorBytes = 32;

struct Request {
  const uint64_t* addresses;  ///< For each of the 32 lanes.
  uint32_t lanes;             ///< The active ones; at least one.
  uint32_t bytes;             ///< For each lane: 1, 2, 4, 8 or 16, and aligned.
};

struct Price {
  uint32_t cost = 0;
  uint32_t leastCost = 0;  ///< Had the addresses been adjacent.
  uint32_t addresses = 0;  ///< The distinct ones.
};

/// Global memory moves each 32-byte sector that any lane touches, once.
Price globalSectors(const Request& request);

/// Local memory interleaves the threads' words, so eight lanes at one offset share a sector.
Price localSectors(const Request& request);

/// In one wavefront each of shared memory's 32 banks serves one word, to any number of lanes.
///
/// Wider accesses are served in parts: half a warp at a time for 64 bits, and a quarter for 128.
/// A load's parts are twice as large if all lanes agree in pairs, either each with lane ^ 1 or each
/// with lane ^ 2. So a broadcast of 128 bits takes two wavefronts, not four.
Price sharedWavefronts(const Request& request, bool isLoad);

}  // namespace lockstep::profile
