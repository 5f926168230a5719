// A GPU reads and writes only pinned memory. Its driver copies pageable memory through a pinned
// buffer with one thread, which is several times slower than the bus. Here a team of threads does
// that part, chunk by chunk through a ring, while the calling thread keeps the bus busy:
//
//   to the device    pageable ──team──> ring ──bus──> device
//   to the host      device ──bus──> ring ──team──> pageable
//
// Only the calling thread talks to the driver, so its context and its default stream hold.
#include "runtime/tuning/staged_copy.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "runtime/allocation.h"
#include "runtime/capture.h"
#include "runtime/tuning/switch.h"
#include "support/platform/machine.h"
#include "support/platform/pages.h"

namespace lockstep::runtime {
namespace {

constexpr size_t kChunkBytes = 1 << 20;
constexpr size_t kSlots = 32;
constexpr size_t kRingBytes = kSlots * kChunkBytes;

/// Below this, starting the team costs what it gains.
constexpr size_t kLeastBytes = 16 << 20;
/// Pinning the ring takes as long as the driver needs for 100 MiB. One copy must make up for that,
/// or the program must have copied so much that it does not matter.
constexpr size_t kPinForOneCopy = size_t{192} << 20, kPinAfterCopying = size_t{2} << 30;

/// Two threads are no faster than the driver, and twelve fill the bus.
constexpr size_t kLeastThreads = 3, kMostThreads = 12, kChunksPerThread = 2;

/// How many threads may run beside the caller. The CPU device has no bus to outrun.
size_t spareProcessors() {
  if (initialisedDriver().kind == driver::Kind::Cpu) return kLeastThreads;
  return cpusOfAffinity() - 1;
}

cudaMemoryType typeOf(const void* pointer) {
  cudaPointerAttributes attributes;
  describePointer(&attributes, pointer);
  return attributes.type;
}

bool isPageable(const char* first, size_t bytes) {
  return first != nullptr && typeOf(first) == cudaMemoryTypeUnregistered &&
         typeOf(first + bytes - 1) == cudaMemoryTypeUnregistered;
}

bool isInOneDeviceBlock(const char* first, size_t bytes) {
  CUdeviceptr base = 0;
  size_t size = 0;
  return typeOf(first) == cudaMemoryTypeDevice &&
         initialisedDriver().cuMemGetAddressRange(&base, &size, toAddress(first)) == CUDA_SUCCESS &&
         bytes <= base + size - toAddress(first);
}

/// A copy may go into another device's stream, but this context's events may not.
bool isInCurrentContext(CUstream stream) {
  CUcontext owner = nullptr;
  return initialisedDriver().cuStreamGetCtx(stream, &owner) == CUDA_SUCCESS &&
         owner == currentContext();
}

/// The process's one ring, used by one copy at a time.
class Ring {
 public:
  std::mutex mutex;

  /// Null if it is not worth having yet, or cannot be had.
  char* pinnedFor(size_t copyBytes) {
    copiedBytes_ += copyBytes;
    // A reset of the device unpins it.
    if (memory_ != nullptr && typeOf(memory_) == cudaMemoryTypeHost) return memory_;
    if (copyBytes < kPinForOneCopy && copiedBytes_ < kPinAfterCopying) return nullptr;
    copiedBytes_ = 0;
    if (memory_ == nullptr) memory_ = static_cast<char*>(std::aligned_alloc(2 << 20, kRingBytes));
    if (memory_ == nullptr) return nullptr;
    preferHugePages({reinterpret_cast<uint64_t>(memory_), kRingBytes});
    const CUresult pinned =
        initialisedDriver().cuMemHostRegister(memory_, kRingBytes, CU_MEMHOSTREGISTER_PORTABLE);
    return pinned == CUDA_SUCCESS ? memory_ : nullptr;
  }

 private:
  char* memory_ = nullptr;
  size_t copiedBytes_ = 0;
};

constinit Ring ring;

struct Ends {
  char* host;
  CUdeviceptr device;
  size_t bytes;
  bool toDevice;
};

class Transfer {
 public:
  Transfer(const Ends& ends, char* slots, CUstream stream)
      : ends_(ends),
        slots_(slots),
        stream_(stream),
        chunks_((ends.bytes + kChunkBytes - 1) / kChunkBytes),
        released_(ends.toDevice ? kSlots : 0) {}
  Transfer(const Transfer&) = delete;

  ~Transfer() {
    isOver_ = true;
    for (std::thread& thread : team_) thread.join();
    for (CUevent event : events_) {
      if (event != nullptr) driver_.cuEventDestroy(event);
    }
  }

  /// False if no thread can be started.
  bool run(size_t threads) {
    for (CUevent& event : events_) check(driver_.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    // Earlier work may still write the host's bytes, and the team should not spin through it.
    check(driver_.cuEventRecord(events_[0], stream_));
    check(driver_.cuEventSynchronize(events_[0]));
    startTeam(std::min(threads, chunks_ / kChunksPerThread));
    if (team_.empty()) return false;
    driveBus();
    for (std::thread& thread : std::exchange(team_, {})) thread.join();
    return true;
  }

 private:
  char* slotOf(size_t chunk) const { return slots_ + chunk % kSlots * kChunkBytes; }
  size_t sizeOf(size_t chunk) const {
    return std::min(kChunkBytes, ends_.bytes - chunk * kChunkBytes);
  }
  bool teamHasCopied(size_t chunk) const { return copied_[chunk % kSlots] > chunk; }

  void startTeam(size_t threads) {
    // The program's signals are for its own threads. A bad pointer still faults.
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    team_.reserve(threads);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    try {
      while (team_.size() < threads) team_.emplace_back(&Transfer::copyChunks, this);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void copyChunks() {
    for (size_t chunk = claimed_++; chunk < chunks_; chunk = claimed_++) {
      while (chunk >= released_) {
        if (isOver_) return;
        sched_yield();
      }
      char *pageable = ends_.host + chunk * kChunkBytes, *pinned = slotOf(chunk);
      std::memcpy(ends_.toDevice ? pinned : pageable, ends_.toDevice ? pageable : pinned,
                  sizeOf(chunk));
      copied_[chunk % kSlots] = chunk + 1;
    }
  }

  bool isReadyForBus(size_t chunk) const {
    if (ends_.toDevice) return teamHasCopied(chunk);
    return chunk < kSlots || teamHasCopied(chunk - kSlots);
  }

  void send(size_t chunk) {
    const CUdeviceptr device = ends_.device + chunk * kChunkBytes;
    check(ends_.toDevice
              ? driver_.cuMemcpyHtoDAsync(device, slotOf(chunk), sizeOf(chunk), stream_)
              : driver_.cuMemcpyDtoHAsync(slotOf(chunk), device, sizeOf(chunk), stream_));
    check(driver_.cuEventRecord(events_[chunk % kSlots], stream_));
  }

  bool hasArrived(size_t chunk) const {
    const CUresult state = driver_.cuEventQuery(events_[chunk % kSlots]);
    if (state != CUDA_ERROR_NOT_READY) check(state);
    return state == CUDA_SUCCESS;
  }

  void driveBus() {
    for (size_t sent = 0, arrived = 0; arrived < chunks_;) {
      if (sent < chunks_ && isReadyForBus(sent)) {
        send(sent++);
      } else if (arrived < sent && hasArrived(arrived)) {
        ++arrived;
        ++released_;
      } else {
        sched_yield();
      }
    }
  }

  const Driver& driver_ = initialisedDriver();
  const Ends ends_;
  char* const slots_;
  const CUstream stream_;
  const size_t chunks_;
  std::array<CUevent, kSlots> events_{};
  std::vector<std::thread> team_;

  std::atomic<size_t> claimed_ = 0;  ///< Chunks that some thread of the team has taken on.
  std::atomic<size_t> released_;     ///< Chunks whose slots the bus has left to the team.
  std::array<std::atomic<size_t>, kSlots> copied_{};  ///< One past the slot's last finished chunk.
  std::atomic<bool> isOver_ = false;
};

std::optional<Ends> endsOf(char* to, char* from, size_t bytes, cudaMemcpyKind kind) {
  const auto may = [&](cudaMemcpyKind way) { return kind == way || kind == cudaMemcpyDefault; };
  if (may(cudaMemcpyHostToDevice) && isPageable(from, bytes) && isInOneDeviceBlock(to, bytes)) {
    return Ends{from, toAddress(to), bytes, true};
  }
  if (may(cudaMemcpyDeviceToHost) && isPageable(to, bytes) && isInOneDeviceBlock(from, bytes)) {
    return Ends{to, toAddress(from), bytes, false};
  }
  return std::nullopt;
}

}  // namespace

bool copyStaged(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, CUstream stream) {
  if (bytes < kLeastBytes || !tunesCalls()) return false;
  const std::optional<Ends> ends =
      endsOf(static_cast<char*>(to), static_cast<char*>(const_cast<void*>(from)), bytes, kind);
  if (!ends || isCaptured(stream) || !isInCurrentContext(stream)) return false;
  const size_t threads = std::min(spareProcessors(), kMostThreads);
  const std::unique_lock lock(ring.mutex, std::try_to_lock);
  if (threads < kLeastThreads || !lock) return false;
  const RelaxedCapture relaxed;
  char* slots = ring.pinnedFor(bytes);
  return slots != nullptr && Transfer(*ends, slots, stream).run(threads);
}

}  // namespace lockstep::runtime
