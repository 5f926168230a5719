#include "device/units/transfer.h"

#include <cstring>
#include <cwchar>

namespace lockstep::device {
namespace {

constexpr uint64_t kPieceBytes = 256 * kKiB;
constexpr uint64_t kLongestRun = 256;

void fill(std::byte* to, uint32_t pattern, uint64_t bytes) {
  if (pattern == (pattern & 0xff) * 0x01010101) {
    std::memset(to, static_cast<int>(pattern & 0xff), bytes);
    return;
  }
  // A pattern of two bytes may start and end in the middle of a word.
  if (reinterpret_cast<uintptr_t>(to) % 4 != 0) {
    std::memcpy(to, &pattern, 2);
    to += 2;
    bytes -= 2;
  }
  static_assert(sizeof(wchar_t) == sizeof pattern);
  std::wmemset(reinterpret_cast<wchar_t*>(to), static_cast<wchar_t>(pattern), bytes / 4);
  std::memcpy(to + bytes / 4 * 4, &pattern, bytes % 4);
}

/// Such a copy is undefined, but gives what memmove gives if one thread does it in one piece.
bool overlapsItself(const Transfer& transfer) {
  const auto to = reinterpret_cast<uint64_t>(transfer.to.start);
  const auto from = reinterpret_cast<uint64_t>(transfer.from.start);
  return from != 0 && std::max(to, from) - std::min(to, from) < transfer.extent.rowBytes;
}

}  // namespace

void Transfer::perform(Range bytes) const {
  for (uint64_t done = bytes.begin; done < bytes.end();) {
    const uint64_t row = done / extent.rowBytes, x = done % extent.rowBytes;
    const uint64_t count = std::min(extent.rowBytes - x, bytes.end() - done);
    const auto locate = [&](const Placement& box) {
      return box.start + row / extent.rows * box.slicePitch + row % extent.rows * box.rowPitch + x;
    };
    if (from.start != nullptr) {
      std::memmove(locate(to), locate(from), count);
    } else {
      fill(locate(to), pattern, count);
    }
    done += count;
  }
}

TransferTask::TransferTask(const Transfer& transfer, uint32_t seats,
                           const std::atomic<CUresult>& fault)
    : transfer_(transfer),
      pieceBytes_(overlapsItself(transfer) ? transfer.extent.bytes() : kPieceBytes),
      pieces_((transfer.extent.bytes() + pieceBytes_ - 1) / pieceBytes_, seats, kLongestRun),
      fault_(fault) {}

void TransferTask::stageSource() {
  const Extent& extent = transfer_.extent;
  staged_.resize(extent.bytes());
  const Placement packed = {staged_.data(), extent.rowBytes, extent.rowBytes * extent.rows};
  Transfer{extent, packed, transfer_.from}.perform({0, extent.bytes()});
  transfer_.from = packed;
}

uint64_t TransferTask::unclaimed() const {
  return fault_ == CUDA_SUCCESS ? pieces_.unclaimed() : 0;
}

void TransferTask::run(Seat& seat) {
  while (fault_ == CUDA_SUCCESS && !seat.shouldLeave()) {
    const auto run = pieces_.claim(seat.index);
    if (!run) return;
    const uint64_t begin = run->begin * pieceBytes_;
    transfer_.perform(
        {begin, std::min(run->bytes * pieceBytes_, transfer_.extent.bytes() - begin)});
  }
}

}  // namespace lockstep::device
