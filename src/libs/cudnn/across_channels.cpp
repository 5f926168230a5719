// Softmax and local response normalisation: each treats the channels of one pixel together.
#include "libs/cudnn/layers.h"

namespace lockstep::libs::dnn {
namespace {

/// The elements that belong together, of which a tensor has `count`.
struct Fibres {
  Int length, step, count;

  Fibres(const Tensor& x, bool areWholeImages)
      : length(areWholeImages ? x.count() / x.sizes[0] : x.sizes[1]),
        step(x.count() / x.sizes[0] / length),
        count(x.count() / length) {}

  /// `visit` gets a function from an array's number and a place in the fibre to that element.
  template <class T, class Visit>
  void forEach(const Arrays<T>& arrays, Visit visit) const {
    shareItems(arrays.crew, count, 8 * length, [&](Int fibre) {
      const Int first = fibre / step * length * step + fibre % step;
      visit([&](size_t array, Int i) -> T& { return arrays[array][first + i * step]; });
    });
  }
};

Fibres classesOf(const Call& call, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode,
                 const Tensor& x) {
  call.expectValid(static_cast<unsigned>(algorithm) <= CUDNN_SOFTMAX_LOG, "algorithm");
  call.expectValid(static_cast<unsigned>(mode) <= CUDNN_SOFTMAX_MODE_CHANNEL, "mode");
  return {x, mode == CUDNN_SOFTMAX_MODE_INSTANCE};
}

/// Calls `visit` with each channel in the window of `centre`.
void forEachNeighbour(const cudnnLRNStruct& how, Int centre, Int channels, auto visit) {
  const Int first = centre - (how.n - 1) / 2;
  for (Int i = std::max<Int>(first, 0); i < std::min(first + how.n, channels); ++i) visit(i);
}

/// Of the first array.
std::vector<double> energiesOf(const cudnnLRNStruct& how, Int channels, auto at) {
  std::vector<double> energies(channels, how.k);
  for (Int i = 0; i < channels; ++i)
    forEachNeighbour(how, i, channels,
                     [&](Int j) { energies[i] += how.alpha / how.n * at(0, j) * at(0, j); });
  return energies;
}

}  // namespace

void softmax(const Call& call, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode,
             const Operand& x, const Operand& y) {
  call.expectAlike({x, y});
  call.compute({{x}, {y}}, [algorithm, fibres = classesOf(call, algorithm, mode, x)]<class T>(
                               const Arrays<T>& it) {
    fibres.forEach(it, [&](auto at) {
      // The fast algorithm overflows, as on a GPU.
      T largest = algorithm == CUDNN_SOFTMAX_FAST ? 0 : at(0, 0);
      for (Int i = 0; i < fibres.length && algorithm != CUDNN_SOFTMAX_FAST; ++i)
        largest = std::max(largest, at(0, i));
      double sum = 0;
      for (Int i = 0; i < fibres.length; ++i) {
        const T shifted = at(0, i) - largest, power = std::exp(shifted);
        at(1, i) = algorithm == CUDNN_SOFTMAX_LOG ? shifted : power;
        sum += power;
      }
      const double logarithm = algorithm == CUDNN_SOFTMAX_LOG ? std::log(sum) : 0;
      for (Int i = 0; i < fibres.length; ++i)
        at(1, i) = algorithm == CUDNN_SOFTMAX_LOG ? at(1, i) - logarithm : at(1, i) / sum;
    });
  });
}

void softmaxBackward(const Call& call, cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode,
                     const Operand& y, const Operand& dy, const Operand& dx) {
  call.expectAlike({y, dy, dx});
  call.compute({{y, dy}, {dx}}, [isLog = algorithm == CUDNN_SOFTMAX_LOG,
                                 fibres = classesOf(call, algorithm, mode, y)](const auto& it) {
    fibres.forEach(it, [&](auto at) {
      double sum = 0;
      for (Int i = 0; i < fibres.length; ++i) sum += isLog ? at(1, i) : at(1, i) * at(0, i);
      for (Int i = 0; i < fibres.length; ++i)
        at(2, i) = isLog ? at(1, i) - std::exp(at(0, i)) * sum : at(0, i) * (at(1, i) - sum);
    });
  });
}

void normaliseLocally(const Call& call, const cudnnLRNStruct& how, const Operand& x,
                      const Operand& y) {
  call.expectAlike({x, y});
  call.compute({{x}, {y}}, [how, fibres = Fibres(x, false)](const auto& it) {
    fibres.forEach(it, [&](auto at) {
      const std::vector energies = energiesOf(how, fibres.length, at);
      for (Int i = 0; i < fibres.length; ++i)
        at(1, i) = at(0, i) * std::pow(energies[i], -how.beta);
    });
  });
}

void normaliseLocallyBackward(const Call& call, const cudnnLRNStruct& how, const Operand& y,
                              const Operand& dy, const Operand& x, const Operand& dx) {
  call.expectAlike({x, y, dy, dx});
  call.compute({{x, y, dy}, {dx}}, [how, fibres = Fibres(x, false)](const auto& it) {
    fibres.forEach(it, [&](auto at) {
      const std::vector energies = energiesOf(how, fibres.length, at);
      std::vector<double> pulls(fibres.length);
      for (Int i = 0; i < fibres.length; ++i)
        forEachNeighbour(how, i, fibres.length,
                         [&](Int j) { pulls[j] += at(2, i) * at(1, i) / energies[i]; });
      for (Int i = 0; i < fibres.length; ++i)
        at(3, i) = at(2, i) * std::pow(energies[i], -how.beta) -
                   2 * how.alpha * how.beta / how.n * at(0, i) * pulls[i];
    });
  });
}

}  // namespace lockstep::libs::dnn
