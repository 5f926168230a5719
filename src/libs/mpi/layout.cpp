// MPI has a dozen ways to build a datatype. Instead of decoding them, we let it receive a message
// of ones into a buffer of zeros, and look where they land.
#include "libs/mpi/layout.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

namespace lockstep::mpi {
namespace {

using Spans = std::vector<Span>;

struct Shape {
  explicit Shape(MPI_Datatype type) {
    MPI_Aint lowerBound = 0;
    PMPI_Type_size_x(type, &bytes);
    PMPI_Type_get_extent(type, &lowerBound, &stride);
    PMPI_Type_get_true_extent(type, &first, &reach);
  }

  MPI_Count bytes = 0;
  MPI_Aint stride = 0, first = 0, reach = 0;
};

bool isPredefined(MPI_Datatype type) {
  int integers = 0, addresses = 0, types = 0, combiner = 0;
  PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  return combiner == MPI_COMBINER_NAMED;
}

std::mutex probing;

/// Where the first `bytes` of one element lie. Needs the lock.
Spans probe(MPI_Datatype type, const Shape& shape, int64_t bytes) {
  static const MPI_Comm self = [] {
    MPI_Comm made = MPI_COMM_NULL;
    PMPI_Comm_dup(MPI_COMM_SELF, &made);
    return made;
  }();
  // The pages in the gaps are never written, and so cost no memory.
  const std::unique_ptr<char, void (*)(void*)> marks(
      static_cast<char*>(std::calloc(shape.reach + 1, 1)), std::free);
  if (!marks || bytes > INT_MAX) throw std::bad_alloc();
  const std::vector<char> ones(bytes, 1);
  PMPI_Sendrecv(ones.data(), bytes, MPI_PACKED, 0, 0, marks.get() - shape.first, 1, type, 0, 0,
                self, MPI_STATUS_IGNORE);
  Spans spans;
  for (MPI_Aint end = 0; const void* one = std::memchr(marks.get() + end, 1, shape.reach - end);) {
    const MPI_Aint begin = static_cast<const char*>(one) - marks.get();
    end = begin + std::strlen(marks.get() + begin);
    spans.push_back({shape.first + begin, shape.first + end});
  }
  return spans;
}

/// The datatype keeps the answer, as an attribute.
Spans spansOfElement(MPI_Datatype type, const Shape& shape) {
  if (shape.bytes == shape.reach) return {{shape.first, shape.first + shape.reach}};
  const std::lock_guard lock(probing);
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    const auto copy = [](MPI_Datatype, int, void*, void* spans, void* duplicate, int* isCopied) {
      *static_cast<Spans**>(duplicate) = new Spans(*static_cast<Spans*>(spans));
      *isCopied = 1;
      return MPI_SUCCESS;
    };
    const auto forget = [](MPI_Datatype, int, void* spans, void*) {
      delete static_cast<Spans*>(spans);
      return MPI_SUCCESS;
    };
    PMPI_Type_create_keyval(copy, forget, &made, nullptr);
    return made;
  }();
  Spans* spans = nullptr;
  int isKnown = 0;
  PMPI_Type_get_attr(type, key, static_cast<void*>(&spans), &isKnown);
  if (isKnown == 0)
    PMPI_Type_set_attr(type, key, spans = new Spans(probe(type, shape, shape.bytes)));
  return *spans;
}

/// Joins spans that touch, and then those of one width at even distances.
class RowFinder {
 public:
  void add(MPI_Aint offset, const Spans& spans) {
    for (const auto& [begin, end] : spans) {
      if (offset + begin != open_.end) close(offset + begin);
      open_.end = offset + end;
    }
  }

  void add(const Block& block) {
    const Shape shape(block.type);
    if (block.count == 0) return;
    if (shape.bytes == shape.reach && shape.bytes == shape.stride)
      return add(block.offset + shape.first, {{0, block.count * shape.stride}});
    const Spans spans = spansOfElement(block.type, shape);
    for (int64_t index = 0; index < block.count; ++index)
      add(block.offset + index * shape.stride, spans);
  }

  std::vector<Rows> finish() {
    close(0);
    return std::move(rows_);
  }

 private:
  void close(MPI_Aint next) {
    const auto [begin, end] = std::exchange(open_, {next, next});
    if (begin != end && !extendsLast(begin, end - begin))
      rows_.push_back({begin, end - begin, end - begin, 1});
  }

  bool extendsLast(MPI_Aint begin, MPI_Aint width) {
    if (rows_.empty() || rows_.back().width != width) return false;
    Rows& last = rows_.back();
    const MPI_Aint pitch = last.height == 1 ? begin - last.offset : last.pitch;
    // A GPU allows no larger pitch.
    if (pitch < width || pitch > INT_MAX || begin != last.offset + last.height * pitch)
      return false;
    last.pitch = pitch;
    ++last.height;
    return true;
  }

  std::vector<Rows> rows_;
  Span open_ = {0, 0};
};

}  // namespace

int64_t packedBytes(int64_t count, MPI_Datatype type) {
  return count > 0 && type != nullptr && type != MPI_DATATYPE_NULL ? count * Shape(type).bytes : 0;
}

Blocks items(int64_t count, MPI_Datatype type, MPI_Aint offset) {
  return packedBytes(count, type) > 0 ? Blocks{{offset, count, type}} : Blocks{};
}

Blocks items(int peers, const int* counts, const int* starts, MPI_Datatype type) {
  Blocks all;
  for (int peer = 0; counts && starts && peer < peers; ++peer) {
    if (packedBytes(counts[peer], type) > 0)
      all.push_back({starts[peer] * Shape(type).stride, counts[peer], type});
  }
  return all;
}

Span spanOf(const Blocks& blocks) {
  Span all = {PTRDIFF_MAX, PTRDIFF_MIN};
  for (const auto& [offset, count, type] : blocks) {
    const Shape shape(type);
    const MPI_Aint first = offset + shape.first, last = first + (count - 1) * shape.stride;
    all = {std::min({all.begin, first, last}),
           std::max(all.end, std::max(first, last) + shape.reach)};
  }
  return all;
}

std::vector<Rows> rowsOf(const Blocks& blocks) {
  RowFinder finder;
  for (const Block& block : blocks) finder.add(block);
  return finder.finish();
}

std::vector<Rows> rowsOf(const Block& block, int64_t bytes) {
  const Shape shape(block.type);
  const int64_t whole = std::min<int64_t>(bytes / shape.bytes, block.count);
  RowFinder finder;
  finder.add({block.offset, whole, block.type});
  if (whole < block.count && bytes % shape.bytes != 0) {
    const std::lock_guard lock(probing);
    finder.add(block.offset + whole * shape.stride, probe(block.type, shape, bytes % shape.bytes));
  }
  return finder.finish();
}

MPI_Datatype keep(MPI_Datatype type) {
  if (isPredefined(type)) return type;
  spansOfElement(type, Shape(type));  // Once for the original, instead of for each duplicate.
  PMPI_Type_dup(type, &type);
  return type;
}

void release(MPI_Datatype kept) {
  if (!isPredefined(kept)) PMPI_Type_free(&kept);
}

}  // namespace lockstep::mpi
