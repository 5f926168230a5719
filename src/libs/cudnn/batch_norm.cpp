#include "libs/cudnn/layers.h"
#include "support/language.h"

namespace lockstep::libs::dnn {
namespace {

/// The elements of a packed tensor that share a mean and a variance.
struct Feature {
  Int index, images, features, run;

  Int size() const { return images * run; }

  void forEach(auto visit) const {
    for (Int image = 0; image < images; ++image) {
      for (Int first = (image * features + index) * run, i = first; i < first + run; ++i) visit(i);
    }
  }

  double meanOf(auto term) const {
    double sum = 0;
    forEach([&](Int i) { sum += term(i); });
    return sum / size();
  }

  std::pair<double, double> meanAndVarianceOf(const auto* x) const {
    const double mean = meanOf([&](Int i) { return x[i]; });
    return {mean, meanOf([&](Int i) { return (x[i] - mean) * (x[i] - mean); })};
  }

  /// The first three arrays are x, the scales and the biases.
  template <class T>
  void normalise(const Arrays<T>& it, T mean, T inverse, T* y) const {
    forEach([=, x = it[0], scale = it[1][index] * inverse, bias = it[2][index]](Int i) {
      y[i] = (x[i] - mean) * scale + bias;
    });
  }
};

void eachFeature(const Call& call, const Operands& operands, Int features, auto visit) {
  const Tensor& x = operands.inputs[0];
  call.compute(operands, [=, images = x.sizes[0], size = x.count() / features](const auto& it) {
    shareItems(it.crew, features, 4 * size,
               [&](Int index) { visit(it, Feature{index, images, features, size / images}); });
  });
}

}  // namespace

Tensor featuresOf(const Call& call, const Tensor& x, cudnnBatchNormMode_t mode) {
  call.expectValid(static_cast<unsigned>(mode) <= CUDNN_BATCHNORM_SPATIAL_PERSISTENT, "mode");
  call.expect(x.rank() == 4 || x.rank() == 5, N_("it has no form for this number of dimensions"));
  Sizes sizes = mode == CUDNN_BATCHNORM_PER_ACTIVATION ? x.sizes : Sizes(x.rank(), 1);
  sizes[0] = 1;
  sizes[1] = x.sizes[1];
  return call.packed(x.type == CUDNN_DATA_DOUBLE ? x.type : CUDNN_DATA_FLOAT,
                     x.hasChannelsLast() ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW, sizes);
}

BatchNorm::BatchNorm(const Call& call, cudnnBatchNormMode_t mode, const Tensor& x,
                     const Tensor& features, double epsilon)
    : call_(call), features_(features), epsilon_(epsilon) {
  call.expectAlike({features, featuresOf(call, x, mode)});
  call.expectValid(epsilon >= CUDNN_BN_MIN_EPSILON, "epsilon");
}

void BatchNorm::infer(const Operand& x, const Operand& y, const void* scale, const void* bias,
                      const void* mean, const void* variance) const {
  call_.expectAlike({x, y});
  const auto input = [&](const char* name, const void* data) {
    return call_.operand(name, &features_, data);
  };
  eachFeature(call_,
              {{x, input("scale", scale), input("bias", bias), input("mean", mean),
                input("variance", variance)},
               {y}},
              features_.count(),
              [epsilon = epsilon_]<class T>(const Arrays<T>& it, const Feature& feature) {
                feature.normalise<T>(it, it[3][feature.index],
                                     1 / std::sqrt(it[4][feature.index] + epsilon), it[5]);
              });
}

void BatchNorm::train(const Operand& x, const Operand& y, const void* scale, const void* bias,
                      double factor, void* runningMean, void* runningVariance, void* savedMean,
                      void* savedInverse) const {
  call_.expectAlike({x, y});
  call_.expectValid((runningMean == nullptr) == (runningVariance == nullptr), "runningVariance");
  call_.expectValid((savedMean == nullptr) == (savedInverse == nullptr), "savedInverse");
  const Operands operands = {
      {x, call_.operand("scale", &features_, scale), call_.operand("bias", &features_, bias)},
      {y,
       {features_, "runningMean", runningMean, factor, 1 - factor},
       {features_, "runningVariance", runningVariance, factor, 1 - factor},
       {features_, "savedMean", savedMean},
       {features_, "savedInverse", savedInverse}}};
  eachFeature(call_, operands, features_.count(),
              [epsilon = epsilon_]<class T>(const Arrays<T>& it, const Feature& feature) {
                const auto [mean, variance] = feature.meanAndVarianceOf(it[0]);
                const Int i = feature.index;
                it[4][i] = it[6][i] = mean;
                it[5][i] = variance * feature.size() / (feature.size() - 1.);
                it[7][i] = 1 / std::sqrt(variance + epsilon);
                feature.normalise<T>(it, mean, it[7][i], it[3]);
              });
}

void BatchNorm::backward(const Operand& x, const Operand& dy, const Operand& dx, const void* scale,
                         const Operand& dScale, const Operand& dBias, const void* savedMean,
                         const void* savedInverse) const {
  call_.expectAlike({x, dy, dx});
  call_.expectValid((savedMean == nullptr) == (savedInverse == nullptr), "savedInverse");
  const Operands operands = {{x,
                              dy,
                              call_.operand("scale", &features_, scale),
                              {features_, "savedMean", savedMean},
                              {features_, "savedInverse", savedInverse}},
                             {dx, dScale, dBias}};
  eachFeature(call_, operands, features_.count(),
              [epsilon = epsilon_]<class T>(const Arrays<T>& it, const Feature& feature) {
                const T *values = it[0], *slopes = it[1];
                const Int index = feature.index;
                const bool wasSaved = it[3] != nullptr;
                const auto [mean, variance] = wasSaved ? std::pair<double, double>(it[3][index], 0)
                                                       : feature.meanAndVarianceOf(values);
                const double inverse = wasSaved ? it[4][index] : 1 / std::sqrt(variance + epsilon);
                const auto normal = [&](Int i) { return (values[i] - mean) * inverse; };
                const double shift = feature.meanOf([&](Int i) { return slopes[i]; });
                const double stretch = feature.meanOf([&](Int i) { return slopes[i] * normal(i); });
                it[6][index] = stretch * feature.size();
                it[7][index] = shift * feature.size();
                feature.forEach([&, factor = it[2][index] * inverse, result = it[5]](Int i) {
                  result[i] = factor * (slopes[i] - shift - stretch * normal(i));
                });
              });
}

}  // namespace lockstep::libs::dnn
