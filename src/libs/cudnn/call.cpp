#include "libs/cudnn/call.h"

#include <numeric>

#include "support/language.h"

namespace lockstep::libs::dnn {
namespace {

template <class T>
void blend(const Crew& crew, const Operand& result, const Matrix& fresh, const Matrix& target) {
  shareRange(crew, result.count(), 1,
             [&, alpha = T(result.alpha), beta = T(result.beta)](Int begin, Int end) {
               const T* from = fresh.as<T>();
               T* to = target.as<T>();
               for (Int i = begin; i < end; ++i)
                 to[i] = alpha * from[i] + (beta == 0 ? 0 : beta * to[i]);
             });
}

void deliver(const Crew& crew, const Operand& result, const Matrix& fresh, std::byte* place) {
  const auto blendInto = fresh.type == CUDA_R_64F ? blend<double> : blend<float>;
  if (result.isPacked(fresh.type)) return blendInto(crew, result, fresh, fresh.movedTo(place));
  const Buffer target(fresh.type, result.count(), 1);
  if (result.beta != 0) result.pack(crew, place, target);
  blendInto(crew, result, fresh, target);
  result.unpack(crew, target, place);
}

}  // namespace

Call::Call(Signature signature, NoHandle, CUstream stream)
    : JobCall(signature.name, stream,
              {CUDNN_STATUS_BAD_PARAM, CUDNN_STATUS_NOT_SUPPORTED, CUDNN_STATUS_EXECUTION_FAILED}) {
}

Call::Call(Signature signature, cudnnHandle_t context)
    : Call(signature, handle, pointee<CUDNN_STATUS_BAD_PARAM>(context).stream) {}

Sizes Call::listOf(const int* values, int count) const {
  expectValid(values != nullptr && count > 0, "rank");
  expectSupport(count <= CUDNN_DIM_MAX, N_("it has no form for this number of dimensions"));
  return {values, values + count};
}

Tensor Call::strided(cudnnDataType_t type, const Sizes& sizes, const Sizes& strides) const {
  expect(std::ranges::min(sizes) > 0 && std::ranges::min(strides) > 0,
         N_("each size and stride must be at least 1"));
  expectSupport(type <= CUDNN_DATA_HALF || type == CUDNN_DATA_BFLOAT16,
                N_("the CPU device has only tensors of floating-point numbers"));
  expectSupport(sizes.size() > 1, N_("it has no form for this number of dimensions"));
  expectSupport(std::accumulate(sizes.begin(), sizes.end(), 1., std::multiplies()) <= INT_MAX,
                N_("a tensor must have fewer than 2^31 elements"));
  return {type, sizes, strides};
}

Tensor Call::packed(cudnnDataType_t type, cudnnTensorFormat_t format, const Sizes& sizes) const {
  expectValid(format == CUDNN_TENSOR_NCHW || format == CUDNN_TENSOR_NHWC, "format");
  Tensor tensor = strided(type, sizes, sizes);
  Sizes order = sizes;
  const int moved = format == CUDNN_TENSOR_NHWC;
  std::rotate(order.begin() + 1, order.begin() + 1 + moved, order.end());
  tensor.strides = packedStridesOf(order);
  std::rotate(tensor.strides.begin() + 1, tensor.strides.end() - moved, tensor.strides.end());
  return tensor;
}

Operand Call::operand(const char* name, const Tensor* tensor, const void* data) const {
  expectValid(tensor != nullptr && tensor->rank() > 0 && data != nullptr, name);
  return {*tensor, name, data};
}

double Call::factor(const char* name, const void* place, const Tensor& target) const {
  expectOnHost(name, place);
  return load(place, target.working()).real();
}

Operand Call::blended(Operand result, const void* alpha, const void* beta) const {
  result.alpha = factor("alpha", alpha, result);
  result.beta = factor("beta", beta, result);
  return result;
}

Operand Call::broadcast(Operand input, const Tensor& target) const {
  expectFit(input.rank() == target.rank());
  for (int i = 0; i < input.rank(); ++i) {
    expectFit(input.sizes[i] == target.sizes[i] || input.sizes[i] == 1);
    if (input.sizes[i] == 1) input.strides[i] = 0;
  }
  input.sizes = target.sizes;
  return input;
}

void Call::expectOneType(std::initializer_list<Tensor> tensors) const {
  for (const Tensor& tensor : tensors)
    expect(tensor.type == tensors.begin()->type, N_("it has no such combination of types"));
}

void Call::expectAlike(std::initializer_list<Tensor> tensors) const {
  for (const Tensor& tensor : tensors) expectFit(tensor.sizes == tensors.begin()->sizes);
  expectOneType(tensors);
}

void Call::run(const Operands& operands,
               const std::function<void(const Crew&, Places)>& routine) const {
  const cudaDataType type = operands.results[0].working();
  const auto plan = [=](const Reach& reach) -> Job {
    std::vector<std::byte*> found;
    const auto find = [&](const Operand& it, Use use) {
      found.push_back(it.data ? it.find(reach, it.name, it.data, use) : nullptr);
    };
    for (const Operand& input : operands.inputs) find(input, Use::Read);
    for (const Operand& result : operands.results)
      find(result, result.beta == 0 ? Use::Write : Use::Update);
    for (const Opaque& it : operands.opaques)
      found.push_back(reach.find(vectorAt(it.name, {it.data, CUDA_R_8I}, it.bytes), it.use));
    return [=](const Crew& crew) {
      std::vector<std::byte*> places = found;
      std::vector<Buffer> copies;
      const auto copyOf = [&](const Operand& it, size_t index) {
        places[index] = copies.emplace_back(type, it.count(), 1).data;
        return copies.back();
      };
      size_t index = 0;
      for (const Operand& input : operands.inputs) {
        if (input.data && !input.isPacked(type))
          input.pack(crew, found[index], copyOf(input, index));
        ++index;
      }
      for (const Operand& result : operands.results) {
        if (!result.data || !result.isPacked(type) || result.alpha != 1 || result.beta != 0)
          copyOf(result, index);
        ++index;
      }
      routine(crew, places);
      index = operands.inputs.size();
      for (const Operand& result : operands.results) {
        if (result.data && places[index] != found[index])
          deliver(crew, result, {places[index], type, result.count()}, found[index]);
        ++index;
      }
    };
  };
  abi::Work onGpu = workOf(operands.products, operands.results[0].elements());
  if (onGpu.precision == abi::Work::Precision::Single) onGpu.precision = abi::Work::Precision::Tf32;
  issue(plan, onGpu);
}

}  // namespace lockstep::libs::dnn
