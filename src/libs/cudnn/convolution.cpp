#include "libs/cudnn/convolution.h"

#define EIGEN_NO_DEBUG
#include <Eigen/Core>
#include <chrono>

#include "libs/cudnn/layers.h"
#include "support/language.h"

namespace lockstep::libs::dnn {
namespace {

/// An H200 does smaller convolutions without the workspace that their algorithm is documented to
/// need.
constexpr double kProductsWithoutWorkspace = 1 << 20;

enum class Method { Implicit, Product, Fft, TiledFft, Winograd, Absent };

/// By the algorithm's number, as an H200 has them.
std::span<const Method> methodsOf(Direction direction) {
  using enum Method;
  static const std::vector<Method> kMethods[] = {
      {Implicit, Product, Product, Absent, Fft, TiledFft, Absent, Winograd},
      {Implicit, Product, Fft, TiledFft, Absent, Winograd},
      {Implicit, Product, Fft, Product, Absent, Winograd, Absent}};
  return kMethods[static_cast<int>(direction)];
}

/// The way for every type and processor: the windows become the columns of a matrix.
template <class T>
void convolveAsProducts(const Crew& crew, Direction direction, const Geometry& it, T* x, T* w,
                        T* y) {
  using Map = Eigen::Map<Eigen::MatrixX<T>>;
  const Int inputs = volumeOf(it.windows.input), tapCount = volumeOf(it.windows.window),
            outputs = volumeOf(it.windows.output);
  const Int depth = it.channels * tapCount, slices = it.images * it.groups;
  if (direction == Direction::BackwardData) std::fill_n(x, slices * it.channels * inputs, 0);
  if (direction == Direction::BackwardFilter) std::fill_n(w, it.groups * it.filters * depth, 0);
  it.windows.forEachRun([&](Int first, Int count, const int* taps) {
    const auto convolveSlice = [&](Int slice) {
      Eigen::MatrixX<T> columns = Eigen::MatrixX<T>::Zero(depth, count);
      const auto forEachTap = [&](auto visit) {
        for (Int i = 0; i < count; ++i) {
          for (Int channel = 0; channel < it.channels; ++channel) {
            for (Int tap = 0; tap < tapCount; ++tap) {
              if (const int at = taps[i * tapCount + tap]; at >= 0)
                visit(x[(slice * it.channels + channel) * inputs + at],
                      columns(channel * tapCount + tap, i));
            }
          }
        }
      };
      Map filters(w + slice % it.groups * it.filters * depth, depth, it.filters);
      Map maps(y + slice * it.filters * outputs, outputs, it.filters);
      if (direction == Direction::BackwardData) {
        columns.noalias() = filters * maps.middleRows(first, count).transpose();
        return forEachTap([](T& input, T column) { input += column; });
      }
      forEachTap([](T input, T& column) { column = input; });
      if (direction == Direction::Forward)
        maps.middleRows(first, count).noalias() = columns.transpose() * filters;
      else
        filters.noalias() += columns * maps.middleRows(first, count);
    };
    // All images add to one gradient of the filter.
    const Int apart = direction == Direction::BackwardFilter ? it.groups : slices;
    shareItems(crew, apart, depth * count * it.filters, [&](Int slice) {
      for (; slice < slices; slice += apart) convolveSlice(slice);
    });
  });
}

template <class T>
void correlate(const Crew& crew, Direction direction, const Geometry& it, T* x, T* w, T* y) {
#ifdef LOCKSTEP_HAS_ONEDNN
  if constexpr (std::is_same_v<T, float>)
    convolveWithOneDnn(crew, direction, it, x, w, y);
  else
#endif
    convolveAsProducts(crew, direction, it, x, w, y);
}

template <class T>
void convolve(const Crew& crew, Direction direction, const Geometry& it, bool flips, T* x, T* w,
              T* y) {
  if (!flips) return correlate(crew, direction, it, x, w, y);
  const Int tapCount = volumeOf(it.windows.window),
            count = it.groups * it.filters * it.channels * tapCount;
  std::vector<T> mirrored(count);
  const auto mirror = [&](const T* from, T* to) {
    for (Int i = 0; i < count; i += tapCount)
      std::reverse_copy(from + i, from + i + tapCount, to + i);
  };
  if (direction != Direction::BackwardFilter) mirror(w, mirrored.data());
  correlate(crew, direction, it, x, mirrored.data(), y);
  if (direction == Direction::BackwardFilter) mirror(mirrored.data(), w);
}

}  // namespace

int algorithmCountOf(Direction direction) { return static_cast<int>(methodsOf(direction).size()); }

Convolver::Convolver(const Call& call, Direction direction, const cudnnConvolutionStruct& setting,
                     const Tensor& x, const Tensor& w, const Tensor& y)
    : call_(call),
      direction_(direction),
      x_(x),
      w_(w),
      y_(y),
      flips_(setting.mode == CUDNN_CONVOLUTION) {
  call.expectFit(setting.sizesOfResult(call, x, w) == y.sizes);
  call.expectSupport(x.rank() == 4 || x.rank() == 5,
                     N_("it has no form for this number of dimensions"));
  const bool sumsFit = x.type == CUDNN_DATA_DOUBLE
                           ? setting.type == x.type
                           : setting.type == CUDNN_DATA_FLOAT || setting.type == x.type;
  call.expectTypes(sumsFit && w.type == x.type && y.type == x.type);
  geometry_ = {{setting.slide, x.plane(), w.plane(), y.plane()},
               x.sizes[0],
               setting.groups,
               w.sizes[1],
               w.sizes[0] / setting.groups};
}

bool Convolver::allows(int algorithm) const {
  const auto areAll = [](const Sizes& sizes, Int value) {
    return std::ranges::count(sizes, value) == std::ssize(sizes);
  };
  const auto& [slide, input, window, output] = geometry_.windows;
  const bool isDouble = x_.type == CUDNN_DATA_DOUBLE, hasNoStride = areAll(slide.strides, 1);
  const bool isPlain = areAll(slide.dilations, 1) && window.size() == 2 && !isDouble;
  const bool suitsFft = isPlain && slide.padding[0] < window[0] && slide.padding[1] < window[1];
  if (isDouble && direction_ != Direction::Forward && x_.hasChannelsLast()) return false;
  switch (methodsOf(direction_)[algorithm]) {
    case Method::Fft: return suitsFft && hasNoStride;
    case Method::TiledFft: return suitsFft && (hasNoStride || areAll(slide.strides, 2));
    case Method::Winograd:
      return isPlain && hasNoStride && (areAll(window, 3) || areAll(window, 5));
    case Method::Absent: return false;
    default: return true;
  }
}

size_t Convolver::workspaceOf(int algorithm) const {
  call_.expectValid(algorithm >= 0 && algorithm < algorithmCountOf(direction_), "algorithm");
  call_.expectSupport(allows(algorithm),
                      N_("on a GPU this algorithm cannot do such a convolution"));
  const Method method = methodsOf(direction_)[algorithm];
  const bool needsNone = method == Method::Implicit ||
                         (method == Method::Product && products() < kProductsWithoutWorkspace);
  return needsNone ? 0 : sizeof(int) * volumeOf(geometry_.windows.output);
}

Opaque Convolver::checked(int algorithm, Opaque workspace) const {
  const size_t needed = workspaceOf(algorithm);
  if (workspace.data == nullptr || needed == 0) workspace.bytes = 0;
  call_.expectWorkspace(workspace.bytes, needed, CUDNN_STATUS_BAD_PARAM);
  return workspace;
}

double Convolver::products() const {
  return 1. * y_.count() * geometry_.channels * volumeOf(geometry_.windows.window);
}

float Convolver::measure() const {
  std::chrono::duration<float, std::milli> taken{};
  const auto stand = [](const Tensor& tensor) { return Operand{tensor, "", nullptr}; };
  call_.compute({.results = {stand(x_), stand(w_), stand(y_)}}, [&](const auto& it) {
    const auto start = std::chrono::steady_clock::now();
    convolve(it.crew, direction_, geometry_, flips_, it[0], it[1], it[2]);
    taken = std::chrono::steady_clock::now() - start;
  });
  call_.wait();
  return taken.count();
}

std::vector<Rating> Convolver::rate(bool measures, size_t mostBytes) const {
  const float time = measures ? measure() : -1;
  std::vector<Rating> ratings;
  for (int i = 1; i <= algorithmCountOf(direction_); ++i) {
    // As on a GPU, the first choice needs a workspace.
    const int algorithm = i < 3 ? 2 - i : i - 1;
    ratings.push_back(allows(algorithm) && workspaceOf(algorithm) <= mostBytes
                          ? Rating{algorithm, CUDNN_STATUS_SUCCESS, time, workspaceOf(algorithm)}
                          : Rating{algorithm, CUDNN_STATUS_NOT_SUPPORTED, -1, 0});
  }
  std::ranges::stable_sort(ratings, {}, &Rating::status);
  return ratings;
}

void Convolver::run(int algorithm, Opaque workspace, const Operand& first, const Operand& second,
                    const Operand& result) const {
  // Where x, w and y are among the two inputs and the result.
  static constexpr std::array<int, 3> kOrders[] = {{0, 1, 2}, {2, 0, 1}, {0, 2, 1}};
  call_.compute({{first, second}, {result}, {checked(algorithm, workspace)}, products()},
                [direction = direction_, geometry = geometry_, flips = flips_](const auto& it) {
                  const auto [x, w, y] = kOrders[static_cast<int>(direction)];
                  convolve(it.crew, direction, geometry, flips, it[x], it[w], it[y]);
                });
}

void Convolver::runFused(int algorithm, Opaque workspace, const void* alpha1, const Operand& x,
                         const Operand& w, const void* alpha2, Operand z, const Operand& bias,
                         const cudnnActivationStruct& activation, const Operand& y) const {
  call_.expectAlike({z, y});
  call_.expectSupport(
      activation.mode == CUDNN_ACTIVATION_RELU || activation.mode == CUDNN_ACTIVATION_IDENTITY,
      N_("it has no such activation"));
  const double first = call_.factor("alpha1", alpha1, y),
               second = call_.factor("alpha2", alpha2, y);
  if (second == 0) z.data = nullptr;
  call_.compute(
      {{x, w, z, call_.broadcast(bias, y)}, {y}, {checked(algorithm, workspace)}, products()},
      [=, geometry = geometry_, flips = flips_, count = y.count()]<class T>(const Arrays<T>& it) {
        std::vector<T> sums(count);  // z may be y.
        convolve(it.crew, Direction::Forward, geometry, flips, it[0], it[1], sums.data());
        shareRange(it.crew, count, 1, [&](Int begin, Int end) {
          for (Int i = begin; i < end; ++i)
            sums[i] = first * sums[i] + (it[2] ? second * it[2][i] : 0) + it[3][i];
          activation.apply(&sums[begin], it[4] + begin, end - begin);
        });
      });
}

}  // namespace lockstep::libs::dnn

using namespace lockstep::libs::dnn;

void cudnnConvolutionStruct::set(const Call& call, const Slide& how, cudnnConvolutionMode_t kind,
                                 cudnnDataType_t sums) {
  how.validate(call);
  call.expectValid(static_cast<unsigned>(kind) <= CUDNN_CROSS_CORRELATION, "mode");
  slide = how;
  mode = kind;
  type = sums;
}

Sizes cudnnConvolutionStruct::sizesOfResult(const Call& call, const Tensor& x,
                                            const Tensor& w) const {
  call.expectFit(x.rank() > 2 && w.rank() == x.rank() && x.sizes[1] == w.sizes[1] * groups &&
                 w.sizes[0] % groups == 0);
  Sizes sizes = slide.sizesOfResult(call, x, w.plane());
  sizes[1] = w.sizes[0];
  return sizes;
}
