#include "libs/cudnn/geometry.h"

#include "support/language.h"

namespace lockstep::libs::dnn {
namespace {

constexpr Int kWindowsInRun = 1024;

}  // namespace

void Slide::validate(const Call& call) const {
  call.expectValid(std::ranges::min(padding) >= 0, "padding");
  call.expectValid(std::ranges::min(strides) > 0, "stride");
  call.expectValid(std::ranges::min(dilations) > 0, "dilation");
}

Sizes Slide::sizesOfResult(const Call& call, const Tensor& x, const Sizes& window) const {
  call.expectFit(!window.empty() && padding.size() == window.size() &&
                 x.sizes.size() == window.size() + 2);
  Sizes sizes = x.sizes;
  for (size_t axis = 0; axis < window.size(); ++axis) {
    const Int slack =
        sizes[axis + 2] + 2 * padding[axis] - (window[axis] - 1) * dilations[axis] - 1;
    call.expect(slack >= 0, N_("the window is larger than the padded input"));
    sizes[axis + 2] = slack / strides[axis] + 1;
  }
  return sizes;
}

void Windows::forEachRun(const std::function<void(Int, Int, const int*)>& visit) const {
  const Sizes steps = packedStridesOf(output);
  const Int tapCount = volumeOf(window), total = volumeOf(output);
  std::vector<int> taps(std::min(kWindowsInRun, total) * tapCount);
  for (Int first = 0; first < total; first += kWindowsInRun) {
    const Int count = std::min(kWindowsInRun, total - first);
    for (Int i = 0; i < count; ++i) {
      // Each axis multiplies the taps so far, from the back so that it can do so in place.
      int* own = &taps[i * tapCount];
      own[0] = 0;
      for (Int axis = 0, known = 1; axis < std::ssize(window); known *= window[axis++]) {
        const Int corner =
            (first + i) / steps[axis] % output[axis] * slide.strides[axis] - slide.padding[axis];
        for (Int tap = known - 1; tap >= 0; --tap) {
          for (Int outer = own[tap], k = 0; k < window[axis]; ++k) {
            const Int at = corner + k * slide.dilations[axis];
            own[tap * window[axis] + k] = outer < 0 || at < 0 || at >= input[axis]
                                              ? -1
                                              : static_cast<int>(outer * input[axis] + at);
          }
        }
      }
    }
    visit(first, count, taps.data());
  }
}

}  // namespace lockstep::libs::dnn
