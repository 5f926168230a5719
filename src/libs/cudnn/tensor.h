// A tensor of any layout and type, and its way to and from the packed form that routines work on.
#pragma once

#include <cudnn.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "libs/common/job.h"

namespace lockstep::libs::dnn {

using Sizes = std::vector<Int>;

Int volumeOf(std::span<const Int> sizes);
/// The last axis varies fastest.
Sizes packedStridesOf(const Sizes& sizes);

struct Tensor {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  Sizes sizes, strides;

  int rank() const { return static_cast<int>(sizes.size()); }
  Int count() const { return volumeOf(sizes); }
  /// The sizes after those of the images and the channels.
  Sizes plane() const { return {sizes.begin() + 2, sizes.end()}; }
  /// From its first element to its last.
  Int bytes() const;
  cudaDataType elements() const;
  /// Of its factors, and of its packed form.
  cudaDataType working() const { return type == CUDNN_DATA_DOUBLE ? CUDA_R_64F : CUDA_R_32F; }
  bool hasChannelsLast() const { return sizes[1] > 1 && strides[1] < strides.back(); }
  bool isPacked(cudaDataType as) const;

  std::byte* find(const Reach& reach, const char* name, const void* data, Use use) const;
  void pack(const Crew& crew, std::byte* data, const Matrix& packed) const;
  void unpack(const Crew& crew, const Matrix& packed, std::byte* data) const;
};

}  // namespace lockstep::libs::dnn

struct cudnnTensorStruct : lockstep::libs::dnn::Tensor {};
struct cudnnFilterStruct : lockstep::libs::dnn::Tensor {
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
};
