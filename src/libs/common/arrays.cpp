#include "libs/common/arrays.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::libs {
namespace {

/// More than any allocation, and little enough that sums of sizes do not wrap around.
constexpr double kMostBytes = 0x1p60;

}  // namespace

Matrix Array::viewAt(std::byte* place) const {
  const int64_t first = origin + (ld < 0 && columns > 0 ? (columns - 1) * -ld : 0);
  const Matrix view = {place + first * bytesOf(at.type), at.type, rows, columns, 1, ld};
  return isTransposed ? view.transposed() : view;
}

std::byte* Reach::find(const Array& array, Use use) const {
  if (array.rows <= 0 || array.columns <= 0) return nullptr;
  const uint64_t size = bytesOf(array.at.type), step = std::abs(array.ld);
  const auto part = [&](uint64_t first, uint64_t rows, uint64_t columns) {
    if (step == 0) columns = 1;
    if ((static_cast<double>(columns - 1) * step + rows) * size > kMostBytes) {
      rows = static_cast<uint64_t>(kMostBytes) / size;
      columns = 1;
    }
    if (step == rows) rows *= std::exchange(columns, 1);
    const uint64_t offset = (array.origin + first) * size;
    return locate_({array.name, reinterpret_cast<uint64_t>(array.at.address) + offset, rows * size,
                    columns, (columns > 1 ? step : rows) * size, static_cast<uint32_t>(size),
                    use != Use::Write, use != Use::Read}) -
           offset;
  };
  if (array.below == Array::kAll && array.above == Array::kAll)
    return part(0, array.rows, array.columns);
  std::byte* place = nullptr;
  for (int64_t column = 0; column < array.columns; ++column) {
    const int64_t begin = std::max<int64_t>(column - array.above, 0);
    const int64_t end = std::min(column + array.below + 1, array.rows);
    if (begin < end) place = part(column * step + begin, end - begin, 1);
  }
  return place;
}

std::vector<std::byte*> Reach::findBatch(const Array& array, int64_t count, Use use) const {
  if (array.rows <= 0 || array.columns <= 0) return std::vector<std::byte*>(count);
  if (!array.at.isList && array.batchStride == 0) return std::vector(count, find(array, use));
  const auto* list = reinterpret_cast<const void* const*>(
      array.at.isList ? find(vectorAt(array.name, {array.at.address, CUDA_R_64I}, count), Use::Read)
                      : nullptr);
  std::vector<std::byte*> places;
  Array item = array;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t offset = static_cast<uint64_t>(array.batchStride) * i * bytesOf(array.at.type);
    item.at.address =
        list != nullptr
            ? list[i]
            : reinterpret_cast<const void*>(reinterpret_cast<uint64_t>(array.at.address) + offset);
    places.push_back(find(item, use));
  }
  return places;
}

abi::Work workOf(double products, cudaDataType type) {
  using enum abi::Work::Precision;
  const size_t bytes = bytesOf(realTypeOf(type));
  return {(isComplex(type) ? 8 : 2) * products, bytes == 8   ? Double
                                                : bytes == 4 ? Single
                                                : bytes == 2 ? Half
                                                             : Byte};
}

}  // namespace lockstep::libs
