// A window that slides over a plane of any rank, as in convolution and pooling.
#pragma once

#include "libs/cudnn/call.h"

namespace lockstep::libs::dnn {

struct Slide {
  Sizes padding, strides, dilations;

  void validate(const Call& call) const;
  /// The images and channels of `x`, and then the number of windows along each axis.
  Sizes sizesOfResult(const Call& call, const Tensor& x, const Sizes& window) const;
};

struct Windows {
  Slide slide;
  Sizes input, window, output;

  /// Calls `visit(first, count, taps)` for runs of windows. For each window in turn, `taps` has the
  /// index in the input of each of its elements, or -1 in the padding.
  void forEachRun(const std::function<void(Int, Int, const int*)>& visit) const;
};

enum class Direction { Forward, BackwardData, BackwardFilter };

struct Geometry {
  Windows windows;
  Int images, groups;
  Int channels, filters;  ///< In one group.
};

/// Gives the one of the three packed arrays that the direction names.
void convolveWithOneDnn(const Crew& crew, Direction direction, const Geometry& it, float* x,
                        float* w, float* y);

}  // namespace lockstep::libs::dnn
