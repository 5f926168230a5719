#pragma once

#include "libs/cudnn/geometry.h"

struct cudnnConvolutionStruct {
  using Call = lockstep::libs::dnn::Call;
  using Tensor = lockstep::libs::dnn::Tensor;

  lockstep::libs::dnn::Slide slide;
  cudnnConvolutionMode_t mode = CUDNN_CONVOLUTION;
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
  int groups = 1;

  void set(const Call& call, const lockstep::libs::dnn::Slide& how, cudnnConvolutionMode_t kind,
           cudnnDataType_t sums);
  lockstep::libs::dnn::Sizes sizesOfResult(const Call& call, const Tensor& x,
                                           const Tensor& w) const;
};

namespace lockstep::libs::dnn {

struct Rating {
  int algorithm;
  cudnnStatus_t status;
  float milliseconds;
  size_t bytes;
};

int algorithmCountOf(Direction direction);

/// All algorithms compute alike here. But each refuses what a GPU's does, and may need a workspace.
class Convolver {
 public:
  Convolver(const Call& call, Direction direction, const cudnnConvolutionStruct& setting,
            const Tensor& x, const Tensor& w, const Tensor& y);

  std::vector<Rating> rate(bool measures, size_t mostBytes = SIZE_MAX) const;
  size_t workspaceOf(int algorithm) const;
  /// The inputs are in the order of the call's parameters.
  void run(int algorithm, Opaque workspace, const Operand& first, const Operand& second,
           const Operand& result) const;
  /// y = activation(alpha1 conv(x, w) + alpha2 z + bias)
  void runFused(int algorithm, Opaque workspace, const void* alpha1, const Operand& x,
                const Operand& w, const void* alpha2, Operand z, const Operand& bias,
                const cudnnActivationStruct& activation, const Operand& y) const;

 private:
  bool allows(int algorithm) const;
  Opaque checked(int algorithm, Opaque workspace) const;
  double products() const;
  float measure() const;

  const Call& call_;
  Direction direction_;
  const Tensor &x_, &w_, &y_;
  bool flips_;
  Geometry geometry_;
};

}  // namespace lockstep::libs::dnn
