#include <cudnn.h>

#include "samples.h"

cudnnHandle_t cudnn;

template <class T>
constexpr cudnnDataType_t kTypeOf = sizeof(T) == 8   ? CUDNN_DATA_DOUBLE
                                    : sizeof(T) == 4 ? CUDNN_DATA_FLOAT
                                                     : CUDNN_DATA_HALF;
template <class T>
using Factor = std::conditional_t<sizeof(T) == 8, double, float>;
using Sizes = std::vector<int>;
constexpr float kOne = 1, kZero = 0, kTwo = 2, kHalf = 0.5f;

int volumeOf(const Sizes& sizes) {
  int volume = 1;
  for (const int size : sizes) volume *= size;
  return volume;
}

template <class T = float>
struct Tensor {
  OnDevice<T> data;
  cudnnTensorDescriptor_t shape;

  Tensor(const Sizes& sizes, unsigned seed, cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW)
      : data(sample<T>(volumeOf(sizes), seed)) {
    MUST(cudnnCreateTensorDescriptor(&shape));
    MUST(cudnnSetTensorNdDescriptorEx(shape, format, kTypeOf<T>, sizes.size(), sizes.data()));
  }
};
#define BOTH(x) x.shape, x.data

template <class T>
void convolve(const Sizes& input, const Sizes& filters, const Sizes& padding, const Sizes& strides,
              const Sizes& dilations, cudnnConvolutionMode_t mode, cudnnTensorFormat_t format) {
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t it;
  MUST(cudnnCreateFilterDescriptor(&filter));
  MUST(cudnnSetFilterNdDescriptor(filter, kTypeOf<T>, format, filters.size(), filters.data()));
  MUST(cudnnCreateConvolutionDescriptor(&it));
  MUST(cudnnSetConvolutionNdDescriptor(it, padding.size(), padding.data(), strides.data(),
                                       dilations.data(), mode, kTypeOf<Factor<T>>));
  MUST(cudnnSetConvolutionGroupCount(it, input[1] / filters[1]));
  const Tensor<T> x(input, 1, format), dx(input, 2, format);
  const OnDevice<T> w = sample<T>(volumeOf(filters), 3), dw = w;
  Sizes output = input;
  MUST(cudnnGetConvolutionNdForwardOutputDim(it, x.shape, filter, output.size(), output.data()));
  const Tensor<T> y(output, 4, format), dy(output, 5, format);
  const Factor<T> alpha = 2, beta = sizeof(T) == 4 ? 0.5 : 0;
  int count;
  size_t bytes;
  cudnnConvolutionFwdAlgoPerf_t forward;
  cudnnConvolutionBwdDataAlgoPerf_t toData;
  cudnnConvolutionBwdFilterAlgoPerf_t toFilter;
  MUST(cudnnGetConvolutionForwardAlgorithm_v7(cudnn, x.shape, filter, it, y.shape, 1, &count,
                                              &forward));
  MUST(cudnnGetConvolutionForwardWorkspaceSize(cudnn, x.shape, filter, it, y.shape, forward.algo,
                                               &bytes));
  MUST(cudnnConvolutionForward(cudnn, &alpha, BOTH(x), filter, w, it, forward.algo,
                               zeros<char>(bytes), bytes, &beta, BOTH(y)));
  MUST(cudnnFindConvolutionBackwardDataAlgorithm(cudnn, filter, y.shape, it, x.shape, 1, &count,
                                                 &toData));
  MUST(cudnnConvolutionBackwardData(cudnn, &alpha, filter, w, BOTH(dy), it, toData.algo,
                                    zeros<char>(toData.memory), toData.memory, &beta, BOTH(dx)));
  MUST(cudnnGetConvolutionBackwardFilterAlgorithm_v7(cudnn, x.shape, y.shape, it, filter, 1, &count,
                                                     &toFilter));
  MUST(cudnnConvolutionBackwardFilter(cudnn, &alpha, BOTH(x), BOTH(dy), it, toFilter.algo,
                                      zeros<char>(toFilter.memory), toFilter.memory, &beta, filter,
                                      dw));
  show("y", y.data), show("dx", dx.data), show("dw", dw);
}

template <class T>
void convolutions() {
  convolve<T>({2, 4, 7, 6}, {6, 2, 3, 2}, {1, 2}, {2, 1}, {1, 2}, CUDNN_CONVOLUTION,
              CUDNN_TENSOR_NCHW);
  convolve<T>({2, 3, 5, 5}, {4, 3, 2, 2}, {0, 1}, {1, 2}, {1, 1}, CUDNN_CROSS_CORRELATION,
              sizeof(T) == 8 ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC);
  convolve<T>({1, 2, 4, 3, 5}, {2, 2, 2, 3, 2}, {0, 1, 1}, {1, 1, 2}, {1, 1, 1},
              CUDNN_CROSS_CORRELATION, CUDNN_TENSOR_NCHW);
}

void layers() {
  const Sizes sizes = {2, 5, 4, 3};
  const Tensor x(sizes, 1), dy(sizes, 2);
  cudnnActivationDescriptor_t activation;
  MUST(cudnnCreateActivationDescriptor(&activation));
  for (const int mode : {0, 1, 2, 3, 4, 6}) {
    const Tensor y(sizes, 3), dx(sizes, 4);
    MUST(cudnnSetActivationDescriptor(activation, cudnnActivationMode_t(mode), CUDNN_PROPAGATE_NAN,
                                      1.25));
    MUST(cudnnSetActivationDescriptorSwishBeta(activation, 1.5));
    MUST(cudnnActivationForward(cudnn, activation, &kOne, BOTH(x), &kZero, BOTH(y)));
    MUST(cudnnActivationBackward(cudnn, activation, &kTwo, BOTH(y), BOTH(dy), BOTH(x), &kHalf,
                                 BOTH(dx)));
    printf("activation %d ", mode), show("y", y.data), show("  dx", dx.data);
  }
  for (int choice = 0; choice < 6; ++choice) {
    const Tensor y(sizes, 3), dx(sizes, 4);
    const auto algorithm = cudnnSoftmaxAlgorithm_t(choice / 2);
    const auto mode = cudnnSoftmaxMode_t(choice % 2);
    MUST(cudnnSoftmaxForward(cudnn, algorithm, mode, &kOne, BOTH(x), &kZero, BOTH(y)));
    MUST(cudnnSoftmaxBackward(cudnn, algorithm, mode, &kTwo, BOTH(y), BOTH(dy), &kZero, BOTH(dx)));
    printf("softmax %d ", choice), show("y", y.data), show("  dx", dx.data);
  }
  cudnnPoolingDescriptor_t pooling;
  MUST(cudnnCreatePoolingDescriptor(&pooling));
  for (int mode = 0; mode < 4; ++mode) {
    MUST(cudnnSetPooling2dDescriptor(pooling, cudnnPoolingMode_t(mode), CUDNN_NOT_PROPAGATE_NAN, 3,
                                     2, 1, 1, 2, 1));
    Sizes pooled(4);
    MUST(cudnnGetPoolingNdForwardOutputDim(pooling, x.shape, 4, pooled.data()));
    const Tensor y(pooled, 3), slopes(pooled, 5), dx(sizes, 4);
    MUST(cudnnPoolingForward(cudnn, pooling, &kOne, BOTH(x), &kZero, BOTH(y)));
    MUST(cudnnPoolingBackward(cudnn, pooling, &kOne, BOTH(y), BOTH(slopes), BOTH(x), &kZero,
                              BOTH(dx)));
    printf("pooling %d ", mode), show("y", y.data), show("  dx", dx.data);
  }
  cudnnLRNDescriptor_t local;
  MUST(cudnnCreateLRNDescriptor(&local));
  for (const int n : {3, 4}) {
    const Tensor y(sizes, 3), dx(sizes, 4);
    MUST(cudnnSetLRNDescriptor(local, n, 0.5, 0.75, 2));
    MUST(cudnnLRNCrossChannelForward(cudnn, local, CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, BOTH(x),
                                     &kZero, BOTH(y)));
    MUST(cudnnLRNCrossChannelBackward(cudnn, local, CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, BOTH(y),
                                      BOTH(dy), BOTH(x), &kZero, BOTH(dx)));
    show("LRN", y.data), show("  dx", dx.data);
  }
}

void batchNormalisation() {
  const Sizes sizes = {4, 3, 2, 2};
  for (const auto mode : {CUDNN_BATCHNORM_SPATIAL, CUDNN_BATCHNORM_PER_ACTIVATION}) {
    const Tensor x(sizes, 1), dy(sizes, 2), y(sizes, 3), dx(sizes, 4);
    const Sizes each = mode == CUDNN_BATCHNORM_SPATIAL ? Sizes{1, 3, 1, 1} : Sizes{1, 3, 2, 2};
    const Tensor scale(each, 5), bias(each, 6), mean(each, 7), saved(each, 8), inverse(each, 9),
        dScale(each, 10), dBias(each, 11);
    const OnDevice<float> variance = std::vector<float>(volumeOf(each), 1);
    MUST(cudnnDeriveBNTensorDescriptor(scale.shape, x.shape, mode));
    MUST(cudnnBatchNormalizationForwardTraining(cudnn, mode, &kOne, &kZero, BOTH(x), BOTH(y),
                                                BOTH(scale), bias.data, 0.3, mean.data, variance,
                                                1e-3, saved.data, inverse.data));
    show("trained", y.data), show("mean", mean.data), show("variance", variance),
        show("saved", saved.data), show("inverse", inverse.data);
    for (const bool usesSaved : {true, false}) {
      MUST(cudnnBatchNormalizationBackward(cudnn, mode, &kOne, &kZero, &kTwo, &kHalf, BOTH(x),
                                           BOTH(dy), BOTH(dx), BOTH(scale), dScale.data, dBias.data,
                                           1e-3, usesSaved ? saved.data + 0 : nullptr,
                                           usesSaved ? inverse.data + 0 : nullptr));
      show("dx", dx.data), show("dScale", dScale.data), show("dBias", dBias.data);
    }
    MUST(cudnnBatchNormalizationForwardInference(cudnn, mode, &kTwo, &kHalf, BOTH(x), BOTH(y),
                                                 BOTH(scale), bias.data, mean.data, variance,
                                                 1e-3));
    show("inferred", y.data);
  }
}

void wholeTensors() {
  const Tensor a({2, 3, 1, 2}, 1), bias({1, 3, 1, 1}, 2),
      turned({2, 3, 1, 2}, 3, CUDNN_TENSOR_NHWC), padded({1, 1, 3, 4}, 4);
  MUST(cudnnTransformTensor(cudnn, &kTwo, BOTH(a), &kHalf, BOTH(turned)));
  MUST(cudnnAddTensor(cudnn, &kTwo, BOTH(bias), &kHalf, BOTH(a)));
  MUST(cudnnScaleTensor(cudnn, BOTH(a), &kTwo));
  MUST(cudnnSetTensor4dDescriptorEx(padded.shape, CUDNN_DATA_FLOAT, 1, 1, 3, 2, 12, 12, 4, 2));
  MUST(cudnnSetTensor(cudnn, BOTH(padded), &kTwo));
  show("transformed", turned.data), show("added", a.data), show("set", padded.data);
  cudnnOpTensorDescriptor_t op;
  MUST(cudnnCreateOpTensorDescriptor(&op));
  for (const int kind : {0, 1, 2, 3, 5}) {
    const Tensor c({2, 3, 1, 2}, 5);
    MUST(cudnnSetOpTensorDescriptor(op, cudnnOpTensorOp_t(kind), CUDNN_DATA_FLOAT,
                                    CUDNN_PROPAGATE_NAN));
    MUST(cudnnOpTensor(cudnn, op, &kHalf, BOTH(a), &kTwo, BOTH(bias), &kHalf, BOTH(c)));
    show("combined", c.data);
  }
  cudnnReduceTensorDescriptor_t reduction;
  MUST(cudnnCreateReduceTensorDescriptor(&reduction));
  for (int kind = 0; kind < 9; ++kind) {
    const OnDevice<int> indices = zeros<int>(64);
    size_t bytes;
    MUST(cudnnSetReduceTensorDescriptor(
        reduction, cudnnReduceTensorOp_t(kind), CUDNN_DATA_FLOAT, CUDNN_PROPAGATE_NAN,
        cudnnReduceTensorIndices_t(kind == 2 || kind == 3), CUDNN_32BIT_INDICES));
    MUST(cudnnGetReductionWorkspaceSize(cudnn, reduction, a.shape, bias.shape, &bytes));
    MUST(cudnnReduceTensor(cudnn, reduction, indices, 256, zeros<char>(bytes), bytes, &kOne,
                           BOTH(a), &kZero, BOTH(bias)));
    show("reduced", bias.data), show("  indices", indices, true, 3);
  }
  MUST(cudnnConvolutionBackwardBias(cudnn, &kTwo, BOTH(a), &kZero, BOTH(bias)));
  show("db", bias.data);
}

void dropout() {
  const Tensor x({1, 1, 100, 101}, 1), y({1, 1, 100, 101}, 2), dx({1, 1, 100, 101}, 3);
  cudnnDropoutDescriptor_t it;
  size_t stateBytes, maskBytes;
  MUST(cudnnSetTensor(cudnn, BOTH(x), &kOne));
  MUST(cudnnCreateDropoutDescriptor(&it));
  MUST(cudnnDropoutGetStatesSize(cudnn, &stateBytes));
  MUST(cudnnDropoutGetReserveSpaceSize(x.shape, &maskBytes));
  const auto states = zeros<char>(stateBytes), mask = zeros<char>(maskBytes);
  MUST(cudnnSetDropoutDescriptor(it, cudnn, 0.75f, states, stateBytes, 7));
  MUST(cudnnDropoutForward(cudnn, it, BOTH(x), BOTH(y), mask, maskBytes));
  MUST(cudnnDropoutBackward(cudnn, it, BOTH(x), BOTH(dx), mask, maskBytes));
  const std::vector<float> first = y.data.values();
  MUST(cudnnDropoutForward(cudnn, it, BOTH(x), BOTH(y), mask, maskBytes));
  int kept = 0;
  for (const float value : first) kept += value == 4;
  printf("a quarter is kept: %d, backward alike: %d, again alike: %d\n",
         std::abs(kept - 2525) < 200, first == dx.data.values(), first == y.data.values());
}

void fusedAndMistaken(bool makesMistakes) {
  const Tensor x({1, 2, 6, 6}, 1), y({1, 3, 4, 4}, 2), bias({1, 3, 1, 1}, 3),
      strided({1, 3, 2, 2}, 4);
  const Tensor<double> wide({1, 3, 4, 4}, 5);
  const OnDevice<float> w = sample<float>(54, 4);
  constexpr size_t kPlenty = 1 << 24;
  const auto space = zeros<char>(kPlenty);
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t it;
  cudnnActivationDescriptor_t activation;
  cudnnTensorDescriptor_t shape;
  MUST(cudnnCreateTensorDescriptor(&shape));
  MUST(cudnnCreateFilterDescriptor(&filter));
  MUST(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 3, 2, 3, 3));
  MUST(cudnnCreateConvolutionDescriptor(&it));
  MUST(cudnnSetConvolution2dDescriptor(it, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                       CUDNN_DATA_FLOAT));
  MUST(cudnnCreateActivationDescriptor(&activation));
  MUST(cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
  constexpr auto kIndexed = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
                 kProduct = CUDNN_CONVOLUTION_FWD_ALGO_GEMM;
  MUST(cudnnConvolutionBiasActivationForward(cudnn, &kTwo, BOTH(x), filter, w, it, kIndexed, space,
                                             kPlenty, &kHalf, BOTH(y), BOTH(bias), activation,
                                             BOTH(y)));
  show("fused", y.data);
  if (!makesMistakes) return;

  STATUS(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 0, 1, 1, 1));
  STATUS(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, -1, 1, 1));
  STATUS(cudnnSetConvolution2dDescriptor(it, 0, 0, 0, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                         CUDNN_DATA_FLOAT));
  MUST(cudnnSetConvolution2dDescriptor(it, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                       CUDNN_DATA_FLOAT));
  STATUS(cudnnConvolutionForward(nullptr, &kOne, BOTH(x), filter, w, it, kProduct, space, kPlenty,
                                 &kZero, BOTH(y)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, nullptr, it, kProduct, space,
                                 kPlenty, &kZero, BOTH(y)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, w, it, kProduct, space, 1, &kZero,
                                 BOTH(y)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, w, it, kProduct, nullptr, 0, &kZero,
                                 BOTH(y)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, w, it, kIndexed, nullptr, 0, &kZero,
                                 BOTH(y)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, w, it, kProduct, space, kPlenty,
                                 &kZero, BOTH(strided)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(x), filter, w, it, kProduct, space, kPlenty,
                                 &kZero, BOTH(wide)));
  STATUS(cudnnConvolutionForward(cudnn, &kOne, BOTH(y), filter, w, it, kProduct, space, kPlenty,
                                 &kZero, BOTH(strided)));
  STATUS(cudnnConvolutionBackwardData(cudnn, &kOne, filter, w, BOTH(y), it,
                                      CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, nullptr, 0, &kZero,
                                      BOTH(x)));
  STATUS(cudnnConvolutionBackwardFilter(cudnn, &kOne, BOTH(x), BOTH(y), it,
                                        CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, nullptr, 0, &kZero,
                                        filter, w));
  STATUS(cudnnAddTensor(cudnn, &kOne, BOTH(strided), &kOne, BOTH(y)));
  STATUS(cudnnActivationForward(cudnn, activation, &kOne, BOTH(x), &kZero, BOTH(y)));
  STATUS(cudnnSoftmaxForward(cudnn, CUDNN_SOFTMAX_LOG, CUDNN_SOFTMAX_MODE_CHANNEL, &kOne, BOTH(x),
                             &kZero, BOTH(y)));
  MUST(cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_IDENTITY, CUDNN_PROPAGATE_NAN, 0));
  STATUS(cudnnActivationForward(cudnn, activation, &kOne, BOTH(y), &kZero, BOTH(y)));
  for (const int stride : {1, 2}) {
    MUST(cudnnSetConvolution2dDescriptor(it, 0, 0, stride, stride, 1, 1, CUDNN_CROSS_CORRELATION,
                                         CUDNN_DATA_FLOAT));
    const auto result = stride == 1 ? y.shape : strided.shape;
    size_t bytes;
    printf("algorithms for the stride %d:", stride);
    for (int i = 0; i < 8; ++i)
      printf(" %d", cudnnGetConvolutionForwardWorkspaceSize(cudnn, x.shape, filter, it, result,
                                                            cudnnConvolutionFwdAlgo_t(i), &bytes));
    for (int i = 0; i < 6; ++i)
      printf(" %d",
             cudnnGetConvolutionBackwardDataWorkspaceSize(
                 cudnn, filter, result, it, x.shape, cudnnConvolutionBwdDataAlgo_t(i), &bytes));
    for (int i = 0; i < 7; ++i)
      printf(" %d",
             cudnnGetConvolutionBackwardFilterWorkspaceSize(
                 cudnn, x.shape, result, it, filter, cudnnConvolutionBwdFilterAlgo_t(i), &bytes));
    printf("\n");
  }
  printf("%s\n", cudnnGetErrorString(CUDNN_STATUS_BAD_PARAM));
}

int main(int count, char**) {
  MUST(cudnnCreate(&cudnn));
  convolutions<float>(), convolutions<double>(), convolutions<__half>();
  layers(), batchNormalisation(), wholeTensors(), dropout(), fusedAndMistaken(count == 1);
  MUST(cudnnDestroy(cudnn));
}
