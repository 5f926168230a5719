// Every routine of cuDNN reads some tensors, and blends its results into others. So a routine only
// gives a function on packed arrays of `float` or `double`, and the call does the rest.
#pragma once

#include "libs/cudnn/tensor.h"

struct cudnnContext {
  cudaStream_t stream = nullptr;
};

namespace lockstep::libs::dnn {

/// A result becomes alpha times the routine's, plus beta times what it was. One whose `data` is
/// null is left out: a routine gets null for such an input, and writes such a result to nowhere.
struct Operand : Tensor {
  const char* name;
  const void* data;
  double alpha = 1, beta = 0;
};

/// Memory whose layout is the library's secret.
struct Opaque {
  const char* name = nullptr;
  const void* data = nullptr;
  size_t bytes = 0;
  Use use = Use::Write;
};

struct Operands {
  std::vector<Operand> inputs, results;
  std::vector<Opaque> opaques;
  double products = 0;
};

/// The places of the inputs, the results and the opaque operands, in that order.
template <class T>
struct Arrays {
  const Crew& crew;
  std::span<std::byte* const> places;

  T* operator[](size_t index) const { return reinterpret_cast<T*>(places[index]); }
};

class Call : public JobCall {
 public:
  Call(Signature signature, cudnnHandle_t context);
  Call(Signature signature, NoHandle, CUstream stream = nullptr);

  Sizes listOf(const int* values, int count) const;
  Tensor strided(cudnnDataType_t type, const Sizes& sizes, const Sizes& strides) const;
  Tensor packed(cudnnDataType_t type, cudnnTensorFormat_t format, const Sizes& sizes) const;

  Operand operand(const char* name, const Tensor* tensor, const void* data) const;
  double factor(const char* name, const void* place, const Tensor& target) const;
  Operand blended(Operand result, const void* alpha, const void* beta) const;
  /// Repeated along each axis that has the size 1.
  Operand broadcast(Operand input, const Tensor& target) const;

  void expectOneType(std::initializer_list<Tensor> tensors) const;
  /// In shape and type.
  void expectAlike(std::initializer_list<Tensor> tensors) const;

  /// The first result decides on the type of the arrays.
  template <class Routine>
  void compute(const Operands& operands, const Routine& routine) const {
    if (operands.results[0].type == CUDNN_DATA_DOUBLE)
      run(operands,
          [routine](const Crew& crew, Places places) { routine(Arrays<double>{crew, places}); });
    else
      run(operands,
          [routine](const Crew& crew, Places places) { routine(Arrays<float>{crew, places}); });
  }

 private:
  using Places = std::span<std::byte* const>;

  void run(const Operands& operands, const std::function<void(const Crew&, Places)>& routine) const;
};

/// A NaN exceeds every number if NaNs propagate, and else none.
template <class T>
bool exceeds(T value, T other, cudnnNanPropagation_t nans) {
  return (value > other) | std::isnan(nans == CUDNN_PROPAGATE_NAN ? value : other);
}

}  // namespace lockstep::libs::dnn
