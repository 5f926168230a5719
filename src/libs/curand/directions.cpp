#include "libs/curand/directions.h"

#include <bit>
#include <boost/random/detail/sobol_table.hpp>

namespace lockstep::libs::rng {
namespace {

using Table = boost::random::detail::qrng_tables::sobol;
static_assert(Table::num_polynomials + 1 >= kDimensions);

/// By the recurrence of the dimension's primitive polynomial.
template <class Word>
void fill(unsigned dimension, Word* vector) {
  constexpr unsigned kBits = kBitsOf<Word>;
  const unsigned polynomial = dimension == 0 ? 0 : Table::polynomial(dimension - 1);
  const unsigned degree = dimension == 0 ? kBits : std::bit_width(polynomial) - 1;
  for (unsigned bit = 0; bit < degree; ++bit)
    vector[bit] = Word(dimension == 0 ? 1 : Table::minit(dimension - 1, bit)) << (kBits - 1 - bit);
  for (unsigned bit = degree; bit < kBits; ++bit) {
    vector[bit] = vector[bit - degree] >> degree;
    for (unsigned back = 1; back <= degree; ++back)
      vector[bit] ^= polynomial >> (degree - back) & 1 ? vector[bit - back] : 0;
  }
}

}  // namespace

template <class Word>
Word* directionVectors() {
  static Word* const vectors = [] {
    auto* made = new Word[kDimensions * kBitsOf<Word>];
    for (unsigned dimension = 0; dimension < kDimensions; ++dimension)
      fill(dimension, made + dimension * kBitsOf<Word>);
    return made;
  }();
  return vectors;
}

template unsigned* directionVectors();
template unsigned long long* directionVectors();

}  // namespace lockstep::libs::rng
