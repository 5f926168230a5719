// Copies and fills of boxes of bytes. The workers share a large one.
#pragma once

#include <cuda.h>

#include <atomic>
#include <cstddef>
#include <vector>

#include "device/streams/pieces.h"
#include "device/streams/task.h"

namespace lockstep::device {

struct Extent {
  uint64_t rowBytes = 0, rows = 1, slices = 1;

  uint64_t bytes() const { return rowBytes * rows * slices; }
};

/// Where a box lies, by host addresses.
struct Placement {
  std::byte* start = nullptr;
  uint64_t rowPitch = 0, slicePitch = 0;
};

struct Transfer {
  Extent extent;
  Placement to;
  Placement from;        ///< Without a start, the box is filled.
  uint32_t pattern = 0;  ///< Repeats along each row of a fill.

  /// Does the part of the work that `bytes` counts, in the order of a packed box.
  void perform(Range bytes) const;
};

class TransferTask : public Task {
 public:
  /// Does nothing once `fault` is set.
  TransferTask(const Transfer& transfer, uint32_t seats, const std::atomic<CUresult>& fault);

  /// Reads the source now, so that its owner may reuse it before the task runs.
  void stageSource();

  uint64_t unclaimed() const override;
  void run(Seat& seat) override;
  void conclude() override { staged_ = std::vector<std::byte>(); }

 private:
  Transfer transfer_;
  uint64_t pieceBytes_;
  Pieces pieces_;
  const std::atomic<CUresult>& fault_;
  std::vector<std::byte> staged_;
};

}  // namespace lockstep::device
