#include "libs/cudnn/tensor.h"

#include <numeric>

namespace lockstep::libs::dnn {
namespace {

struct Axis {
  Int size, stride;
};

/// A tensor as a row of matrices, with as few axes as its strides allow.
struct Sheets {
  std::vector<Axis> outer;
  Axis columns = {1, 0}, rows = {1, 1};

  explicit Sheets(const std::vector<Axis>& axes) {
    for (const Axis& axis : axes) {
      if (axis.size == 1) continue;
      if (!outer.empty() && outer.back().stride == axis.size * axis.stride)
        outer.back() = {outer.back().size * axis.size, axis.stride};
      else
        outer.push_back(axis);
    }
    for (Axis* inner : {&rows, &columns}) {
      if (outer.empty()) break;
      *inner = outer.back();
      outer.pop_back();
    }
  }

  Int count() const {
    return std::accumulate(outer.begin(), outer.end(), Int{1},
                           [](Int all, Axis axis) { return all * axis.size; });
  }

  Int offsetOf(Int sheet) const {
    Int offset = 0;
    for (auto axis = outer.rbegin(); axis != outer.rend(); sheet /= axis++->size)
      offset += sheet % axis->size * axis->stride;
    return offset;
  }
};

std::vector<Axis> axesOf(const Tensor& tensor) {
  std::vector<Axis> axes(tensor.rank());
  for (int i = 0; i < tensor.rank(); ++i) axes[i] = {tensor.sizes[i], tensor.strides[i]};
  return axes;
}

void forEachSheet(const Crew& crew, const Tensor& tensor, std::byte* data, const Matrix& packed,
                  void (*visit)(const Matrix& own, const Matrix& packed)) {
  const Sheets sheets(axesOf(tensor));
  const Int rows = sheets.rows.size, columns = sheets.columns.size,
            bytes = bytesOf(tensor.elements());
  shareItems(crew, sheets.count(), rows * columns, [&](Int sheet) {
    visit({data + sheets.offsetOf(sheet) * bytes, tensor.elements(), rows, columns,
           sheets.rows.stride, sheets.columns.stride},
          {packed.at(sheet * rows * columns, 0), packed.type, rows, columns, 1, rows});
  });
}

}  // namespace

Int volumeOf(std::span<const Int> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Int{1}, std::multiplies());
}

Sizes packedStridesOf(const Sizes& sizes) {
  Sizes strides(sizes.size());
  std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), Int{1}, std::multiplies());
  return strides;
}

Int Tensor::bytes() const {
  Int last = 0;
  for (const Axis& axis : axesOf(*this)) last += (axis.size - 1) * axis.stride;
  return (last + 1) * bytesOf(elements());
}

cudaDataType Tensor::elements() const {
  return type == CUDNN_DATA_HALF       ? CUDA_R_16F
         : type == CUDNN_DATA_BFLOAT16 ? CUDA_R_16BF
                                       : working();
}

bool Tensor::isPacked(cudaDataType as) const {
  const Sheets sheets(axesOf(*this));
  return elements() == as && sheets.columns.size == 1 && sheets.rows.stride == 1;
}

std::byte* Tensor::find(const Reach& reach, const char* name, const void* data, Use use) const {
  std::vector<Axis> axes = axesOf(*this);
  std::erase_if(axes, [](Axis axis) { return axis.stride == 0; });
  std::ranges::sort(axes, std::greater(), &Axis::stride);
  Sheets sheets(axes);
  if (sheets.rows.stride != 1) {
    sheets.outer.push_back(sheets.columns);
    sheets.columns = std::exchange(sheets.rows, {1, 1});
  }
  std::byte* place = nullptr;
  for (Int sheet = 0; sheet < sheets.count(); ++sheet) {
    place = reach.find({.name = name,
                        .at = {data, elements()},
                        .rows = sheets.rows.size,
                        .columns = sheets.columns.size,
                        .ld = sheets.columns.stride,
                        .origin = sheets.offsetOf(sheet)},
                       use);
  }
  return place;
}

void Tensor::pack(const Crew& crew, std::byte* data, const Matrix& packed) const {
  forEachSheet(crew, *this, data, packed, convert);
}

void Tensor::unpack(const Crew& crew, const Matrix& packed, std::byte* data) const {
  forEachSheet(crew, *this, data, packed,
               [](const Matrix& own, const Matrix& source) { convert(source, own); });
}

}  // namespace lockstep::libs::dnn
