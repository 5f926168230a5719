// Eigen's KISS FFT is quick for lengths made of 2, 3 and 5. It takes quadratic time for a prime,
// and is not safe for threads then. So other lengths become a convolution of a good length, by
// Bluestein's identity jk = (j^2 + k^2 - (k - j)^2) / 2.
#include "libs/cufft/line.h"

#include <numbers>
#include <unsupported/Eigen/FFT>

namespace lockstep::libs::fft {
namespace {

bool isGood(int64_t length) {
  for (const int factor : {2, 3, 5}) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

int64_t roomFor(int64_t length) {
  if (isGood(length)) return length;
  int64_t best = INT64_MAX;
  for (int64_t odd : {1, 3, 5, 9, 15}) {
    while (odd < 2 * length - 1) odd *= 2;
    best = std::min(best, odd);
  }
  return best;
}

void conjugate(std::vector<Number>& line, int64_t count) {
  for (int64_t i = 0; i < count; ++i) line[i] = std::conj(line[i]);
}

}  // namespace

/// Eigen's public class makes its plans when they are first used, so threads could not share it.
struct LineTransform::Plan : Eigen::internal::kiss_cpx_fft<double> {
  explicit Plan(int length) {
    make_twiddles(length, false);
    factorize(length);
  }
  void transform(const Number* from, Number* to) { work(0, to, from, 1, 1); }
};

LineTransform::LineTransform(int64_t length)
    : length_(length), room_(roomFor(length)), kiss_(std::make_unique<Plan>(room_)) {
  if (room_ == length_) return;
  std::vector<Number> wrapped(room_);
  for (int64_t i = 0, square = 0; i < length; square = (square + 2 * i + 1) % (2 * length), ++i) {
    chirp_.push_back(std::polar(1., -std::numbers::pi * square / length));
    wrapped[i] = wrapped[(room_ - i) % room_] = std::conj(chirp_[i]) / static_cast<double>(room_);
  }
  filter_.resize(room_);
  kiss_->transform(wrapped.data(), filter_.data());
}

LineTransform::~LineTransform() = default;

void LineTransform::run(std::vector<Number>& line, std::vector<Number>& scratch,
                        bool isInverse) const {
  if (length_ == 1) return;
  if (isInverse) conjugate(line, length_);
  forward(line, scratch);
  if (isInverse) conjugate(line, length_);
}

void LineTransform::forward(std::vector<Number>& line, std::vector<Number>& scratch) const {
  if (chirp_.empty()) {
    kiss_->transform(line.data(), scratch.data());
    return line.swap(scratch);
  }
  for (int64_t i = 0; i < room_; ++i) line[i] = i < length_ ? line[i] * chirp_[i] : 0;
  kiss_->transform(line.data(), scratch.data());
  for (int64_t i = 0; i < room_; ++i) scratch[i] = std::conj(scratch[i] * filter_[i]);
  kiss_->transform(scratch.data(), line.data());
  for (int64_t i = 0; i < length_; ++i) line[i] = std::conj(line[i]) * chirp_[i];
}

}  // namespace lockstep::libs::fft
