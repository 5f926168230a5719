#include "libs/cudnn/layers.h"

namespace lockstep::libs::dnn {
namespace {

Windows windowsOf(const Call& call, const cudnnPoolingStruct& how, const Tensor& x,
                  const Tensor& y) {
  const Sizes sizes = how.sizesOfResult(call, x);
  // The program may round the number of windows either way.
  call.expectFit(y.rank() == x.rank() && y.sizes[0] == sizes[0] && y.sizes[1] == sizes[1]);
  call.expectOneType({x, y});
  return {how.slide, x.plane(), how.window, y.plane()};
}

/// For each window, the index of its first largest element. All windows go in step, so that the
/// comparisons are vectorised: as branches they would often be mispredicted.
template <class T>
std::vector<int> findLargest(const T* x, const int* taps, Int count, Int tapCount,
                             cudnnNanPropagation_t nans) {
  std::vector<int> best(count, -1), places(count);
  std::vector<T> largest(count), values(count);
  for (Int tap = 0; tap < tapCount; ++tap) {
    for (Int i = 0; i < count; ++i)
      values[i] = x[std::max(places[i] = taps[i * tapCount + tap], 0)];
    for (Int i = 0; i < count; ++i) {
      const T value = values[i], most = largest[i];
      const int place = places[i], holder = best[i];
      const bool wins = (place >= 0) & ((holder < 0) | exceeds(value, most, nans));
      best[i] = wins ? place : holder;
      largest[i] = wins ? value : most;
    }
  }
  return best;
}

/// Calls `visit(input, output, divisor)` for each input that counts towards an output.
template <class T, class Visit>
void forEachShare(const Crew& crew, const cudnnPoolingStruct& how, const Windows& windows,
                  Int planes, const T* x, Visit visit) {
  const Int inputs = volumeOf(windows.input), tapCount = volumeOf(windows.window),
            outputs = volumeOf(windows.output);
  windows.forEachRun([&](Int first, Int count, const int* taps) {
    shareItems(crew, planes, count * tapCount, [&](Int plane) {
      const Int origin = plane * inputs, output = plane * outputs + first;
      if (how.takesLargest()) {
        const std::vector<int> best = findLargest(x + origin, taps, count, tapCount, how.nans);
        for (Int i = 0; i < count; ++i) {
          if (best[i] >= 0) visit(origin + best[i], output + i, T(1));
        }
        return;
      }
      for (Int i = 0; i < count; ++i) {
        const std::span own(taps + i * tapCount, tapCount);
        const Int leftOut = how.mode == CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING
                                ? std::ranges::count(own, -1)
                                : 0;
        for (const int at : own) {
          if (at >= 0) visit(origin + at, output + i, T(tapCount - leftOut));
        }
      }
    });
  });
}

}  // namespace

void pool(const Call& call, const cudnnPoolingStruct& how, const Operand& x, const Operand& y) {
  call.compute({{x}, {y}}, [=, windows = windowsOf(call, how, x, y)]<class T>(const Arrays<T>& it) {
    std::fill_n(it[1], y.count(), 0);
    forEachShare(it.crew, how, windows, x.sizes[0] * x.sizes[1], it[0],
                 [from = it[0], to = it[1]](Int input, Int output, T divisor) {
                   to[output] += from[input] / divisor;
                 });
  });
}

void poolBackward(const Call& call, const cudnnPoolingStruct& how, const Operand& y,
                  const Operand& dy, const Operand& x, const Operand& dx) {
  call.expectAlike({x, dx});
  call.expectAlike({y, dy});
  call.compute({{x, dy}, {dx}},
               [=, windows = windowsOf(call, how, x, y)]<class T>(const Arrays<T>& it) {
                 std::fill_n(it[2], x.count(), 0);
                 forEachShare(it.crew, how, windows, x.sizes[0] * x.sizes[1], it[0],
                              [from = it[1], to = it[2]](Int input, Int output, T divisor) {
                                to[input] += from[output] / divisor;
                              });
               });
}

}  // namespace lockstep::libs::dnn

void cudnnPoolingStruct::set(const Call& call, cudnnPoolingMode_t kind,
                             cudnnNanPropagation_t propagation, const Sizes& sizes,
                             const Sizes& padding, const Sizes& strides) {
  const lockstep::libs::dnn::Slide how = {padding, strides, Sizes(sizes.size(), 1)};
  how.validate(call);
  call.expectValid(std::ranges::min(sizes) > 0, "window");
  call.expectValid(static_cast<unsigned>(kind) <= CUDNN_POOLING_MAX_DETERMINISTIC, "mode");
  *this = {kind, propagation, sizes, how};
}
