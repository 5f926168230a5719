#include "libs/cufft/transform.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lockstep::libs::fft {
namespace {

constexpr int64_t kPointsPerPiece = 1 << 14;

int64_t volumeOf(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

Extents packed(Extents extents) {
  return {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3], 1};
}

struct Grid {
  cudaDataType type;
  Extents extents, strides;
  std::byte* data = nullptr;

  /// Lines with neighbouring numbers are neighbours in memory.
  Matrix line(size_t axis, int64_t number) const {
    int64_t offset = 0;
    for (size_t other = kLastAxis + 1; other-- > 0;) {
      if (other == axis) continue;
      offset += number % extents[other] * strides[other];
      number /= extents[other];
    }
    return {data + offset * bytesOf(type), type, extents[axis], 1, strides[axis]};
  }

  /// Tells the device of just the elements that are used, in as few boxes as the layout allows.
  void map(const Reach& reach, const char* name, const void* address, Use use) {
    std::vector<std::pair<int64_t, int64_t>> axes;  // Stride and extent, the closest first.
    for (size_t axis = 0; axis <= kLastAxis; ++axis) {
      if (extents[axis] > 1) axes.emplace_back(strides[axis], extents[axis]);
    }
    std::ranges::sort(axes);
    std::vector<std::pair<int64_t, int64_t>> merged = {{1, 1}};
    for (const auto& [stride, extent] : axes) {
      auto& [lastStride, lastExtent] = merged.back();
      if (stride == lastStride * lastExtent)
        lastExtent *= extent;
      else
        merged.emplace_back(stride, extent);
    }
    merged.resize(5, {0, 1});
    const int64_t size = bytesOf(type);
    for (int64_t box = merged[2].second * merged[3].second * merged[4].second; box-- > 0;) {
      int64_t offset = 0;
      for (int64_t rest = box, axis = 2; axis < 5; rest /= merged[axis++].second)
        offset += rest % merged[axis].second * merged[axis].first;
      const auto* start =
          reinterpret_cast<const void*>(reinterpret_cast<uint64_t>(address) + offset * size);
      data = reach.find({name, {start, type}, merged[0].second, merged[1].second, merged[1].first},
                        use);
    }
  }
};

/// The complex side of a real transform holds the first half of each row. In place, a real row is
/// padded to the same size.
Grid gridOf(const Shape& shape, const Side& side, bool isInPlace) {
  const bool isReal = !isComplex(shape.in.type) || !isComplex(shape.out.type);
  Extents extents = shape.lengths, stored = extents;
  const int64_t half = extents[kLastAxis] / 2 + 1;
  if (isReal && isComplex(side.type)) stored[kLastAxis] = extents[kLastAxis] = half;
  if (!isComplex(side.type) && isInPlace) stored[kLastAxis] = 2 * half;
  return {side.type, extents, side.strides.value_or(packed(stored))};
}

/// Whether a row that is written in place can only overwrite its own input.
bool rowsCoincide(const Grid& in, const Grid& out) {
  if (in.type == out.type) return in.strides == out.strides;
  for (size_t axis = 0; axis < kLastAxis; ++axis) {
    if (in.extents[axis] > 1 &&
        in.strides[axis] * bytesOf(in.type) != out.strides[axis] * bytesOf(out.type))
      return false;
  }
  return in.strides[kLastAxis] == 1 && out.strides[kLastAxis] == 1;
}

struct Pass {
  std::shared_ptr<const LineTransform> transform;  ///< None for a copy.
  size_t axis;
  Grid from, to;
  bool isInverse;
  std::optional<Buffer> kept;

  int64_t length() const { return std::max(from.extents[axis], to.extents[axis]); }
  int64_t lines() const { return volumeOf(to.extents) / to.extents[axis]; }
  int64_t linesPerPiece() const { return piecesOf(kPointsPerPiece, length()); }

  /// A GPU goes through memory once for a line that fits its shared memory, and else several times.
  abi::Work work(bool isFirst) const {
    constexpr double kBitsOfOneSweep = 13, kBitsOfFurtherSweep = 8;
    const double points = volumeOf(to.extents), bits = std::log2(length());
    const double sweeps = bits <= kBitsOfOneSweep ? 1 : std::ceil(bits / kBitsOfFurtherSweep);
    const bool isDouble = realTypeOf(to.type) == CUDA_R_64F;
    return {5 * points * bits,
            isDouble ? abi::Work::Precision::Double : abi::Work::Precision::Single,
            2 * points * bytesOf(to.type) * (sweeps - isFirst)};
  }

  void operator()(int64_t piece) const {
    std::vector<Number> line(transform ? transform->room() : length()), scratch(line.size());
    const int64_t first = piece * linesPerPiece(), given = from.extents[axis];
    for (int64_t number = first; number < std::min(first + linesPerPiece(), lines()); ++number) {
      convert(from.line(axis, number), vectorOf(line.data(), given));
      for (int64_t i = given; i < length(); ++i) line[i] = std::conj(line[length() - i]);
      if (transform) transform->run(line, scratch, isInverse);
      convert(vectorOf(line.data(), length()), to.line(axis, number));
    }
  }
};

}  // namespace

Transform::Transform(const Shape& shape) : shape_(shape) {
  for (size_t axis = 1; axis <= kLastAxis; ++axis) {
    const bool isRepeated = axis > 1 && shape.lengths[axis] == shape.lengths[axis - 1];
    lines_[axis] =
        isRepeated ? lines_[axis - 1] : std::make_shared<LineTransform>(shape.lengths[axis]);
  }
}

Stages Transform::plan(const Reach& reach, const void* in, const void* out, bool isInverse) const {
  Grid source = gridOf(shape_, shape_.in, in == out),
       target = gridOf(shape_, shape_.out, in == out);
  // As on a GPU, a transform to real numbers over several axes uses its input as scratch.
  const bool endsReal = !isComplex(target.type);
  const bool spoilsInput = endsReal && in != out &&
                           std::count_if(shape_.lengths.begin() + 1, shape_.lengths.end(),
                                         [](int64_t n) { return n > 1; }) > 1;
  source.map(reach, "idata", in, spoilsInput ? Use::Update : Use::Read);
  target.map(reach, "odata", out, Use::Write);

  // The pass that changes between real and complex comes first, or else last.
  std::vector<std::pair<size_t, std::shared_ptr<const LineTransform>>> steps = {
      {kLastAxis, lines_[kLastAxis]}};
  for (size_t axis = kLastAxis - 1; axis > 0; --axis) {
    if (shape_.lengths[axis] > 1) steps.emplace_back(axis, lines_[axis]);
  }
  const bool isHazard = in == out && !rowsCoincide(source, target);
  if (isHazard && steps.size() == 1) steps.emplace_back(kLastAxis, nullptr);
  if (endsReal) std::ranges::reverse(steps);

  // Between passes the numbers stay in the output, if they fit there.
  Grid between = endsReal ? source : target;
  std::optional<Buffer> spare;
  if (isHazard || (endsReal && steps.size() > 1 && !spoilsInput)) {
    spare.emplace(workingTypeOf(between.type), volumeOf(between.extents), 1);
    between = {spare->type, between.extents, packed(between.extents), spare->data};
  }
  Stages stages;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Pass pass = {steps[i].second,
                       steps[i].first,
                       i == 0 ? source : between,
                       i + 1 == steps.size() ? target : between,
                       isInverse,
                       spare};
    stages.push_back({static_cast<uint64_t>(piecesOf(pass.lines(), pass.linesPerPiece())), pass,
                      pass.work(i == 0)});
  }
  return stages;
}

}  // namespace lockstep::libs::fft
