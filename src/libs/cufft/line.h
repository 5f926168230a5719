// The complex transform of one length, in double precision whatever the data's.
#pragma once

#include <memory>
#include <vector>

#include "libs/common/matrix.h"

namespace lockstep::libs::fft {

/// Threads may share it.
class LineTransform {
 public:
  explicit LineTransform(int64_t length);
  ~LineTransform();

  /// How many numbers each of `run`'s arrays needs.
  int64_t room() const { return room_; }
  /// The start of `line` holds the input, and then the output. Neither direction scales.
  void run(std::vector<Number>& line, std::vector<Number>& scratch, bool isInverse) const;

 private:
  struct Plan;

  void forward(std::vector<Number>& line, std::vector<Number>& scratch) const;

  int64_t length_, room_;
  std::unique_ptr<Plan> kiss_;
  std::vector<Number> chirp_, filter_;  ///< Empty unless the length has a large factor.
};

}  // namespace lockstep::libs::fft
