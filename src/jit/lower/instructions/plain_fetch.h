// Fetches from lines and planes as ordinary loads, which then become vector code. They give the
// same bits as device/units/sampler.cpp, which still serves the edges and the rarer kinds of
// texture.
#pragma once

#include "jit/lower/emitter.h"

namespace lockstep::lower {

struct PlainFetch {
  Expr handle;
  uint32_t mode;      ///< As for the service textureFetch.
  Expr x, y;          ///< As raw words.
  unsigned channels;  ///< That the program reads.
};

/// Four words. Empty, with nothing emitted, if none of the program's textures would gain.
std::vector<Expr> fetchPlainly(Emitter& e, const PlainFetch& fetch);

}  // namespace lockstep::lower
