// Which bytes of a buffer a call touches. Only those may be copied: a kernel may be at work in the
// gaps of a datatype while the message is under way.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace lockstep::mpi {

/// `count` elements from `offset` bytes on.
struct Block {
  MPI_Aint offset;
  int64_t count;
  MPI_Datatype type;
};

using Blocks = std::vector<Block>;

/// These leave out what is empty, or so wrong that MPI will refuse it.
Blocks items(int64_t count, MPI_Datatype type, MPI_Aint offset = 0);
/// One block for each of `peers`. `starts` count elements.
Blocks items(int peers, const int* counts, const int* starts, MPI_Datatype type);
/// Here they count bytes.
template <class Offset>
Blocks items(int peers, const int* counts, const Offset* starts, const MPI_Datatype* types) {
  Blocks all;
  for (int peer = 0; counts && starts && types && peer < peers; ++peer) {
    for (const Block& block : items(counts[peer], types[peer], starts[peer])) all.push_back(block);
  }
  return all;
}

/// The bytes of `count` elements without their gaps.
int64_t packedBytes(int64_t count, MPI_Datatype type);

struct Span {
  MPI_Aint begin, end;
};

/// From the first byte to the last. There must be a block.
Span spanOf(const Blocks& blocks);

/// What one two-dimensional copy moves.
struct Rows {
  MPI_Aint offset, width, pitch, height;
};

std::vector<Rows> rowsOf(const Blocks& blocks);

/// The part of the block that a message of `bytes` fills.
std::vector<Rows> rowsOf(const Block& block, int64_t bytes);

/// A handle that stays valid until it is released, whatever becomes of the program's.
MPI_Datatype keep(MPI_Datatype type);
void release(MPI_Datatype kept);

}  // namespace lockstep::mpi
