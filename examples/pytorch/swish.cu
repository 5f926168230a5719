// The activation x * sigmoid(x) and its gradient, as an extension of PyTorch.
#include <c10/cuda/CUDAStream.h>
#include <torch/extension.h>

constexpr int kBlock = 256;

__global__ void swish(const float* x, float* y, int count, bool isGuarded) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (isGuarded && i >= count) return;  // Without it, the last block overruns both tensors.
  y[i] = x[i] / (1 + expf(-x[i]));
}

__global__ void swishGradient(const float* x, const float* outer, float* inner, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float sigmoid = 1 / (1 + expf(-x[i]));
  inner[i] = outer[i] * sigmoid * (1 + x[i] * (1 - sigmoid));
}

int blocksFor(const torch::Tensor& x) { return (x.numel() + kBlock - 1) / kBlock; }

torch::Tensor forward(const torch::Tensor& x, bool isGuarded) {
  torch::Tensor y = torch::empty_like(x);
  swish<<<blocksFor(x), kBlock, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.data_ptr<float>(), y.data_ptr<float>(), x.numel(), isGuarded);
  return y;
}

torch::Tensor backward(const torch::Tensor& x, const torch::Tensor& outer) {
  torch::Tensor inner = torch::empty_like(x);
  swishGradient<<<blocksFor(x), kBlock, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.data_ptr<float>(), outer.data_ptr<float>(), inner.data_ptr<float>(), x.numel());
  return inner;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("forward", forward);
  module.def("backward", backward);
}
