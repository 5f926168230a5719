// A small convolutional network on cuDNN: convolution, ReLU, max pooling, a dense layer and
// softmax. It learns in which direction the stripes of a noisy picture run.
#pragma once

#include <cudnn.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#define CHECK(call)                                       \
  if (const int status = (call)) {                        \
    printf("line %d failed with %d\n", __LINE__, status); \
    exit(1);                                              \
  }

constexpr int kSide = 10, kMaps = 8, kClasses = 4, kPooledSide = (kSide - 2) / 2;
constexpr float kOne = 1, kZero = 0;

template <class T>
T* allocate(size_t count) {
  T* data;
  CHECK(cudaMalloc(&data, count * sizeof(T)));
  return data;
}

/// The values of a layer, and how the loss changes with each.
struct Tensor {
  cudnnTensorDescriptor_t shape;
  float *values, *slopes;

  Tensor(int n, int c, int side)
      : values(allocate<float>(n * c * side * side)), slopes(allocate<float>(n * c * side * side)) {
    CHECK(cudnnCreateTensorDescriptor(&shape));
    CHECK(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, side, side));
  }
  ~Tensor() { cudaFree(values), cudaFree(slopes); }
};

/// A dense layer is a convolution whose window is as large as its input.
struct Convolution {
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t setting;
  int first, count;  ///< Of its weights, among those of the network.

  Convolution(int firstWeight, int outputs, int inputs, int side)
      : first(firstWeight), count(outputs * inputs * side * side) {
    CHECK(cudnnCreateFilterDescriptor(&filter));
    CHECK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, outputs, inputs,
                                     side, side));
    CHECK(cudnnCreateConvolutionDescriptor(&setting));
    CHECK(cudnnSetConvolution2dDescriptor(setting, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                          CUDNN_DATA_FLOAT));
  }
};

/// Of the mean cross-entropy, by the scores before the softmax.
__global__ void findSlopes(const float* chances, const int* labels, float* slopes, int pictures) {
  const int picture = blockIdx.x, label = threadIdx.x, i = picture * kClasses + label;
  slopes[i] = (chances[i] - (label == labels[picture])) / pictures;
}

__global__ void descend(float* weights, const float* slopes, float rate) {
  weights[blockIdx.x] -= rate * slopes[blockIdx.x];
}

class Network {
 public:
  /// It is shown this many pictures at a time.
  explicit Network(int pictures) : pictures_(pictures) {
    CHECK(cudnnCreate(&cudnn_));
    CHECK(cudnnCreateActivationDescriptor(&relu_));
    CHECK(cudnnSetActivationDescriptor(relu_, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
    CHECK(cudnnCreatePoolingDescriptor(&pooling_));
    CHECK(cudnnSetPooling2dDescriptor(pooling_, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 2, 2, 0, 0,
                                      2, 2));
    std::mt19937 random(1);
    std::vector<float> start(weightCount());
    for (float& weight : start) weight = std::uniform_real_distribution(-0.2f, 0.2f)(random);
    CHECK(cudaMemcpy(weights_.values, start.data(), start.size() * sizeof(float),
                     cudaMemcpyHostToDevice));
  }
  ~Network() { cudaFree(labels_), cudnnDestroy(cudnn_); }

  int weightCount() const { return dense_.first + dense_.count; }
  float* gradient() const { return weights_.slopes; }

  /// Finds the gradient for the pictures from this number on. Returns their mean loss.
  float study(int firstPicture) {
    const std::vector<int> labels = draw(firstPicture);
    forward(edges_, input_, maps_);
    CHECK(cudnnActivationForward(cudnn_, relu_, &kOne, maps_.shape, maps_.values, &kZero,
                                 active_.shape, active_.values));
    CHECK(cudnnPoolingForward(cudnn_, pooling_, &kOne, active_.shape, active_.values, &kZero,
                              pooled_.shape, pooled_.values));
    forward(dense_, pooled_, scores_);
    CHECK(cudnnSoftmaxForward(cudnn_, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE, &kOne,
                              scores_.shape, scores_.values, &kZero, scores_.shape,
                              scores_.values));

    findSlopes<<<pictures_, kClasses>>>(scores_.values, labels_, scores_.slopes, pictures_);
    backward(dense_, pooled_, scores_);
    CHECK(cudnnPoolingBackward(cudnn_, pooling_, &kOne, pooled_.shape, pooled_.values,
                               pooled_.shape, pooled_.slopes, active_.shape, active_.values, &kZero,
                               active_.shape, active_.slopes));
    CHECK(cudnnActivationBackward(cudnn_, relu_, &kOne, active_.shape, active_.values,
                                  active_.shape, active_.slopes, maps_.shape, maps_.values, &kZero,
                                  maps_.shape, maps_.slopes));
    backward(edges_, input_, maps_);

    std::vector<float> chances(pictures_ * kClasses);
    CHECK(cudaMemcpy(chances.data(), scores_.values, chances.size() * sizeof(float),
                     cudaMemcpyDeviceToHost));
    float loss = 0;
    for (int i = 0; i < pictures_; ++i)
      loss -= std::log(chances[i * kClasses + labels[i]]) / pictures_;
    return loss;
  }

  void learn(float rate) { descend<<<weightCount(), 1>>>(weights_.values, weights_.slopes, rate); }

 private:
  /// A picture depends only on its number. Returns the labels.
  std::vector<int> draw(int firstPicture) {
    std::vector<float> pixels;
    std::vector<int> labels;
    for (int i = 0; i < pictures_; ++i) {
      std::mt19937 random(firstPicture + i);
      const int label = labels.emplace_back(random() % kClasses), shift = random() % 4;
      for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x) {
          const int across[kClasses] = {x, y, x + y, x - y + kSide};
          pixels.push_back(((across[label] + shift) % 4 < 2) +
                           std::uniform_real_distribution(-1.f, 0.f)(random));
        }
      }
    }
    CHECK(cudaMemcpy(input_.values, pixels.data(), pixels.size() * sizeof(float),
                     cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(labels_, labels.data(), labels.size() * sizeof(int), cudaMemcpyHostToDevice));
    return labels;
  }

  // These three algorithms need no workspace.
  void forward(const Convolution& layer, const Tensor& x, const Tensor& y) {
    CHECK(cudnnConvolutionForward(cudnn_, &kOne, x.shape, x.values, layer.filter,
                                  weights_.values + layer.first, layer.setting,
                                  CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, nullptr, 0, &kZero,
                                  y.shape, y.values));
  }

  void backward(const Convolution& layer, const Tensor& x, const Tensor& y) {
    CHECK(cudnnConvolutionBackwardFilter(cudnn_, &kOne, x.shape, x.values, y.shape, y.slopes,
                                         layer.setting, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0,
                                         nullptr, 0, &kZero, layer.filter,
                                         weights_.slopes + layer.first));
    CHECK(cudnnConvolutionBackwardData(
        cudnn_, &kOne, layer.filter, weights_.values + layer.first, y.shape, y.slopes,
        layer.setting, CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, nullptr, 0, &kZero, x.shape, x.slopes));
  }

  int pictures_;
  cudnnHandle_t cudnn_;
  cudnnActivationDescriptor_t relu_;
  cudnnPoolingDescriptor_t pooling_;
  Convolution edges_{0, kMaps, 1, 3}, dense_{edges_.count, kClasses, kMaps, kPooledSide};
  Tensor weights_{1, weightCount(), 1}, input_{pictures_, 1, kSide},
      maps_{pictures_, kMaps, kSide - 2}, active_{pictures_, kMaps, kSide - 2},
      pooled_{pictures_, kMaps, kPooledSide}, scores_{pictures_, kClasses, 1};
  int* labels_ = allocate<int>(pictures_);
};
