// link: -lcudnn
// The forward pass of a tiny network with cuDNN's classic calls: convolution, bias, ReLU, max
// pooling and softmax.
#include <cudnn.h>
#include <cmath>
#include <cstdio>
#include <vector>
#define OK(call)                                                                     \
  do {                                                                               \
    if (const int status = (call)) printf("line %d: status %d\n", __LINE__, status); \
  } while (0)
template <class Make>
static float* filled(int count, Make make) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = make(i);
  float* device;
  cudaMalloc(&device, count * sizeof(float));
  cudaMemcpy(device, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  return device;
}
static void show(const char* name, const float* device, int count) {
  std::vector<float> values(count);
  cudaMemcpy(values.data(), device, count * sizeof(float), cudaMemcpyDeviceToHost);
  printf("%s:", name);
  for (float value : values) printf(" %g", std::round(value * 1e3) / 1e3 + 0.0);
  printf("\n");
}
static cudnnTensorDescriptor_t tensor(int n, int c, int h, int w) {
  cudnnTensorDescriptor_t descriptor;
  OK(cudnnCreateTensorDescriptor(&descriptor));
  OK(cudnnSetTensor4dDescriptor(descriptor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, h, w));
  return descriptor;
}
int main() {
  const float one = 1, zero = 0;
  const auto zeros = [](int) { return 0; };
  cudnnHandle_t cudnn;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t convolution;
  OK(cudnnCreate(&cudnn));
  const auto input = tensor(1, 2, 4, 4);
  float* image = filled(32, [](int i) { return i * 7 % 5 - 2; });
  float* weights = filled(3 * 2 * 9, [](int i) { return (i * 5 % 7 - 3) * 0.25f; });
  float* bias = filled(3, [](int i) { return 0.5f * i - 0.5f; });
  OK(cudnnCreateFilterDescriptor(&filter));
  OK(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 3, 2, 3, 3));
  OK(cudnnCreateConvolutionDescriptor(&convolution));
  OK(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                     CUDNN_DATA_FLOAT));
  int n = 0, c = 0, h = 0, w = 0, found = 0;
  OK(cudnnGetConvolution2dForwardOutputDim(convolution, input, filter, &n, &c, &h, &w));
  printf("convolved %d x %d x %d x %d\n", n, c, h, w);
  const auto features = tensor(n, c, h, w);
  float* maps = filled(n * c * h * w, zeros);
  cudnnConvolutionFwdAlgoPerf_t best;
  size_t bytes = 0;
  void* work;
  OK(cudnnGetConvolutionForwardAlgorithm_v7(cudnn, input, filter, convolution, features, 1, &found,
                                            &best));
  OK(cudnnGetConvolutionForwardWorkspaceSize(cudnn, input, filter, convolution, features, best.algo,
                                             &bytes));
  cudaMalloc(&work, bytes + 16);
  OK(cudnnConvolutionForward(cudnn, &one, input, image, filter, weights, convolution, best.algo,
                             work, bytes, &zero, features, maps));
  for (int i = 0; i < c; ++i) show("map", maps + i * h * w, h * w);

  cudnnActivationDescriptor_t relu;
  OK(cudnnAddTensor(cudnn, &one, tensor(1, c, 1, 1), bias, &one, features, maps));
  OK(cudnnCreateActivationDescriptor(&relu));
  OK(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, 0));
  OK(cudnnActivationForward(cudnn, relu, &one, features, maps, &zero, features, maps));
  show("first map after ReLU", maps, h * w);

  cudnnPoolingDescriptor_t pooling;
  OK(cudnnCreatePoolingDescriptor(&pooling));
  OK(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN, 2, 2, 0, 0, 2,
                                 2));
  OK(cudnnGetPooling2dForwardOutputDim(pooling, features, &n, &c, &h, &w));
  const auto pooled = tensor(n, c, h, w);
  float *small = filled(c * h * w, zeros), *shares = filled(c * h * w, zeros);
  OK(cudnnPoolingForward(cudnn, pooling, &one, features, maps, &zero, pooled, small));
  show("pooled", small, c * h * w);
  OK(cudnnSoftmaxForward(cudnn, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, &one, pooled,
                         small, &zero, pooled, shares));
  show("softmax", shares, c * h * w);
  OK(cudnnDestroyConvolutionDescriptor(convolution));
  OK(cudnnDestroyFilterDescriptor(filter));
  OK(cudnnDestroyTensorDescriptor(input));
  OK(cudnnDestroy(cudnn));
  return 0;
}
