// Routines that treat each element alike, and reductions.
#define EIGEN_NO_DEBUG
#include <Eigen/Core>
#include <numeric>

#include "libs/cudnn/layers.h"
#include "support/language.h"

namespace lockstep::libs::dnn {
namespace {

template <class T>
T combined(const cudnnOpTensorStruct& how, T a, T b) {
  switch (how.op) {
    case CUDNN_OP_TENSOR_ADD: return a + b;
    case CUDNN_OP_TENSOR_MUL: return a * b;
    case CUDNN_OP_TENSOR_MIN: return exceeds(-a, -b, how.nans) ? a : b;
    case CUDNN_OP_TENSOR_MAX: return exceeds(a, b, how.nans) ? a : b;
    case CUDNN_OP_TENSOR_SQRT: return std::sqrt(a);
    default: return 1 - a;
  }
}

template <class T>
double reduced(const cudnnReduceTensorStruct& how, std::span<const T> values, int* index) {
  const auto fold = [&](double start, auto step) {
    return std::accumulate(values.begin(), values.end(), start, step);
  };
  if (how.chooses()) {
    const auto key = [&](T x) {
      return how.op == CUDNN_REDUCE_TENSOR_MIN   ? -x
             : how.op == CUDNN_REDUCE_TENSOR_MAX ? x
                                                 : std::abs(x);
    };
    const auto best =
        std::ranges::max_element(values, [&](T a, T b) { return exceeds(b, a, how.nans); }, key);
    if (index != nullptr) *index = static_cast<int>(best - values.begin());
    return how.op == CUDNN_REDUCE_TENSOR_MIN ? *best : key(*best);
  }
  switch (how.op) {
    case CUDNN_REDUCE_TENSOR_ADD: return fold(0, std::plus());
    case CUDNN_REDUCE_TENSOR_AVG: return fold(0, std::plus()) / values.size();
    case CUDNN_REDUCE_TENSOR_MUL: return fold(1, std::multiplies());
    case CUDNN_REDUCE_TENSOR_NORM1:
      return fold(0, [](double sum, T x) { return sum + std::abs(x); });
    case CUDNN_REDUCE_TENSOR_NORM2:
      return std::sqrt(fold(0, [](double sum, double x) { return sum + x * x; }));
    default: return fold(1, [](double product, T x) { return x == 0 ? product : product * x; });
  }
}

template <class T>
T slopeAt(const cudnnActivationStruct& how, T x, T y) {
  switch (how.mode) {
    case CUDNN_ACTIVATION_SIGMOID: return y * (1 - y);
    case CUDNN_ACTIVATION_RELU: return x > 0;
    case CUDNN_ACTIVATION_TANH: return 1 - y * y;
    case CUDNN_ACTIVATION_CLIPPED_RELU: return x > 0 && x <= how.coefficient;
    case CUDNN_ACTIVATION_ELU: return x >= 0 ? 1 : y + T(how.coefficient);
    default:
      const T scaled = T(how.swishBeta) * x, gate = 1 / (1 + std::exp(-scaled));
      return gate * (1 + scaled * (1 - gate));
  }
}

/// `element(arrays, index)` gives each element of the result.
void eachElement(const Call& call, const std::vector<Operand>& inputs, const Operand& result,
                 auto element) {
  call.compute({inputs, {result}}, [element, last = inputs.size(),
                                    count = result.count()](const auto& it) {
    shareItems(it.crew, count, 1, [&, target = it[last]](Int i) { target[i] = element(it, i); });
  });
}

}  // namespace

void fill(const Call& call, double value, const Operand& y) {
  eachElement(call, {}, y, [value](const auto&, Int) { return value; });
}

void setTensor(const Call& call, const Operand& y, const void* value) {
  call.expectOnHost("value", value);
  fill(call, load(value, y.elements()).real(), y);
}

void transform(const Call& call, const Operand& x, const Operand& y) {
  call.expectFit(x.sizes == y.sizes);
  // It blends by itself, which saves a copy of the tensor.
  const Operand old = {y, y.name, y.beta != 0 ? y.data : nullptr};
  eachElement(call, {x, old}, {y, y.name, y.data},
              [alpha = y.alpha, beta = y.beta]<class T>(const Arrays<T>& it, Int i) {
                return T(alpha) * it[0][i] + (beta != 0 ? T(beta) * it[1][i] : 0);
              });
}

void addTensor(const Call& call, const Operand& x, const Operand& y) {
  call.expectOneType({x, y});
  transform(call, call.broadcast(x, y), y);
}

void combine(const Call& call, const cudnnOpTensorStruct& how, const void* alpha1, const Operand& a,
             const void* alpha2, const Operand& b, const void* beta, Operand c) {
  call.expectFit(a.sizes == c.sizes);
  c.beta = call.factor("beta", beta, c);
  eachElement(call, {a, how.op < CUDNN_OP_TENSOR_SQRT ? call.broadcast(b, c) : a}, c,
              [how, first = call.factor("alpha1", alpha1, c),
               second = call.factor("alpha2", alpha2, c)]<class T>(const Arrays<T>& it, Int i) {
                return combined<T>(how, first * it[0][i], second * it[1][i]);
              });
}

void reduce(const Call& call, const cudnnReduceTensorStruct& how, const Operand& x,
            const Operand& y, Opaque indices) {
  call.broadcast(y, x);
  const size_t indexBytes = how.indexBytes({y});
  call.expectWorkspace(indices.bytes, indexBytes, CUDNN_STATUS_BAD_PARAM);
  indices.bytes = indexBytes;
  // With the axes that go last, each result comes from one run of elements.
  Sizes order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](Int axis) { return y.sizes[axis] > 1; });
  Operand turned = x;
  for (int i = 0; i < x.rank(); ++i)
    std::tie(turned.sizes[i], turned.strides[i]) =
        std::pair(x.sizes[order[i]], x.strides[order[i]]);
  call.compute({{turned}, {y}, {indices}},
               [how, count = y.count(), run = x.count() / y.count()]<class T>(const Arrays<T>& it) {
                 int* chosen = reinterpret_cast<int*>(it[2]);
                 shareItems(it.crew, count, run, [&](Int i) {
                   it[1][i] = reduced<T>(how, std::span(it[0] + i * run, run),
                                         chosen != nullptr ? chosen + i : nullptr);
                 });
               });
}

void activate(const Call& call, const cudnnActivationStruct& how, const Operand& x,
              const Operand& y) {
  call.expect(how.mode != CUDNN_ACTIVATION_IDENTITY, N_("it has no such activation"));
  call.expectAlike({x, y});
  call.compute({{x}, {y}}, [how, count = y.count()](const auto& it) {
    shareRange(it.crew, count, 1,
               [&](Int begin, Int end) { how.apply(it[0] + begin, it[1] + begin, end - begin); });
  });
}

void activateBackward(const Call& call, const cudnnActivationStruct& how, const Operand& y,
                      const Operand& dy, const Operand& x, const Operand& dx) {
  call.expect(how.mode != CUDNN_ACTIVATION_IDENTITY, N_("it has no such activation"));
  call.expectAlike({x, y, dy, dx});
  eachElement(call, {x, y, dy}, dx,
              [how](const auto& it, Int i) { return slopeAt(how, it[0][i], it[1][i]) * it[2][i]; });
}

}  // namespace lockstep::libs::dnn

template <class T>
void cudnnActivationStruct::apply(const T* inputs, T* results, int64_t count) const {
  const Eigen::Map<const Eigen::ArrayX<T>> x(inputs, count);
  Eigen::Map<Eigen::ArrayX<T>> y(results, count);
  switch (mode) {
    case CUDNN_ACTIVATION_SIGMOID: y = x.logistic(); return;
    case CUDNN_ACTIVATION_TANH: y = x.tanh(); return;
    case CUDNN_ACTIVATION_ELU: y = (x > 0).select(x, T(coefficient) * x.expm1()); return;
    case CUDNN_ACTIVATION_SWISH: y = x * (T(swishBeta) * x).logistic(); return;
    case CUDNN_ACTIVATION_IDENTITY: y = x; return;
    default: break;
  }
  if (nans == CUDNN_PROPAGATE_NAN)
    y = x.template max<Eigen::PropagateNaN>(T(0));
  else
    y = x.template max<Eigen::PropagateNumbers>(T(0));
  if (mode == CUDNN_ACTIVATION_CLIPPED_RELU)
    y = y.template min<Eigen::PropagateNaN>(T(coefficient));
}

template void cudnnActivationStruct::apply(const float*, float*, int64_t) const;
template void cudnnActivationStruct::apply(const double*, double*, int64_t) const;
