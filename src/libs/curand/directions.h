// Sobol's direction numbers, from the initial ones of Joe and Kuo.
#pragma once

namespace lockstep::libs::rng {

/// cuRAND has 20,000, but our source of the initial numbers ends here.
constexpr unsigned kDimensions = 3667;

template <class Word>
constexpr unsigned kBitsOf = 8 * sizeof(Word);

/// For each dimension, a number for each bit of `Word`.
template <class Word>
Word* directionVectors();

}  // namespace lockstep::libs::rng
