// The routines other than convolution. They are bound by memory, so plain loops serve every type.
#pragma once

#include "libs/cudnn/geometry.h"

struct cudnnOpTensorStruct {
  cudnnOpTensorOp_t op;
  cudnnNanPropagation_t nans;
};

struct cudnnReduceTensorStruct {
  cudnnReduceTensorOp_t op;
  cudnnNanPropagation_t nans;
  bool wantsIndices;

  bool chooses() const { return op >= CUDNN_REDUCE_TENSOR_MIN && op <= CUDNN_REDUCE_TENSOR_AMAX; }
  size_t indexBytes(const cudnnTensorStruct& y) const {
    return wantsIndices && chooses() ? sizeof(int) * y.count() : 0;
  }
};

struct cudnnActivationStruct {
  cudnnActivationMode_t mode;
  cudnnNanPropagation_t nans;
  double coefficient, swishBeta = 1;

  template <class T>
  void apply(const T* inputs, T* results, int64_t count) const;
};

struct cudnnPoolingStruct {
  using Call = lockstep::libs::dnn::Call;
  using Sizes = lockstep::libs::dnn::Sizes;

  cudnnPoolingMode_t mode;
  cudnnNanPropagation_t nans;
  Sizes window;
  lockstep::libs::dnn::Slide slide;

  void set(const Call& call, cudnnPoolingMode_t kind, cudnnNanPropagation_t propagation,
           const Sizes& sizes, const Sizes& padding, const Sizes& strides);
  bool takesLargest() const {
    return mode == CUDNN_POOLING_MAX || mode == CUDNN_POOLING_MAX_DETERMINISTIC;
  }
  Sizes sizesOfResult(const Call& call, const lockstep::libs::dnn::Tensor& x) const {
    return slide.sizesOfResult(call, x, window);
  }
};

struct cudnnLRNStruct {
  int64_t n = 5;
  double alpha = 1e-4, beta = 0.75, k = 2;
};

struct cudnnDropoutStruct {
  float share = 0;
  const void* states = nullptr;
  uint64_t seed = 0;

  void set(const lockstep::libs::dnn::Call& call, float dropout, lockstep::libs::dnn::Opaque memory,
           uint64_t newSeed, bool seeds);
};

namespace lockstep::libs::dnn {

// elements.cpp

void fill(const Call& call, double value, const Operand& y);
void setTensor(const Call& call, const Operand& y, const void* value);
void transform(const Call& call, const Operand& x, const Operand& y);
void addTensor(const Call& call, const Operand& x, const Operand& y);
void combine(const Call& call, const cudnnOpTensorStruct& how, const void* alpha1, const Operand& a,
             const void* alpha2, const Operand& b, const void* beta, Operand c);
void reduce(const Call& call, const cudnnReduceTensorStruct& how, const Operand& x,
            const Operand& y, Opaque indices);
void activate(const Call& call, const cudnnActivationStruct& how, const Operand& x,
              const Operand& y);
void activateBackward(const Call& call, const cudnnActivationStruct& how, const Operand& y,
                      const Operand& dy, const Operand& x, const Operand& dx);

// pooling.cpp

void pool(const Call& call, const cudnnPoolingStruct& how, const Operand& x, const Operand& y);
void poolBackward(const Call& call, const cudnnPoolingStruct& how, const Operand& y,
                  const Operand& dy, const Operand& x, const Operand& dx);

// across_channels.cpp

void softmax(const Call& call, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode,
             const Operand& x, const Operand& y);
void softmaxBackward(const Call& call, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode,
                     const Operand& y, const Operand& dy, const Operand& dx);
void normaliseLocally(const Call& call, const cudnnLRNStruct& how, const Operand& x,
                      const Operand& y);
void normaliseLocallyBackward(const Call& call, const cudnnLRNStruct& how, const Operand& y,
                              const Operand& dy, const Operand& x, const Operand& dx);

// batch_norm.cpp

/// The shape of the scales, biases and statistics.
Tensor featuresOf(const Call& call, const Tensor& x, cudnnBatchNormMode_t mode);

class BatchNorm {
 public:
  BatchNorm(const Call& call, cudnnBatchNormMode_t mode, const Tensor& x, const Tensor& features,
            double epsilon);

  void infer(const Operand& x, const Operand& y, const void* scale, const void* bias,
             const void* mean, const void* variance) const;
  void train(const Operand& x, const Operand& y, const void* scale, const void* bias, double factor,
             void* runningMean, void* runningVariance, void* savedMean, void* savedInverse) const;
  void backward(const Operand& x, const Operand& dy, const Operand& dx, const void* scale,
                const Operand& dScale, const Operand& dBias, const void* savedMean,
                const void* savedInverse) const;

 private:
  const Call& call_;
  const Tensor& features_;
  double epsilon_;
};

// dropout.cpp

constexpr size_t kDropoutStateBytes = 1024;
size_t maskBytesOf(const Tensor& x);
/// The forward pass draws the mask, and the backward one uses it again.
void drop(const Call& call, const cudnnDropoutStruct& how, const Operand& x, const Operand& y,
          Opaque mask, bool draws);

}  // namespace lockstep::libs::dnn
