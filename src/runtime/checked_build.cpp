// The functions that host code calls when it is built with --check.
#include "abi/checked_build.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <unistd.h>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include <sched.h>
#include <algorithm>
#include <utility>
#include "abi/libraries.h"
#include "runtime/driver/driver.h"
#include "support/language.h"
#include "support/terminal.h"

using lockstep::abi::HostAccess;
using lockstep::abi::HostChecks;
using lockstep::abi::kUnwrittenWord;

namespace {

constexpr uint64_t kPageBytes = 4096;

const HostChecks* checks = nullptr;

bool tell(const void* pointer, uint64_t bytes, HostAccess how) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  return checks != nullptr && address - checks->watchedBegin < checks->watchedBytes &&
         checks->accessed(address, bytes, how);
}

/// Recent blocks from malloc and new. Others push them out, so the table needs no more than this.
struct HeapBlock {
  std::atomic<const void*> start;
  std::atomic<uint64_t> bytes, header;
};
HeapBlock heapBlocks[4093];

HeapBlock& placeOf(const void* start) {
  return heapBlocks[reinterpret_cast<uint64_t>(start) % std::size(heapBlocks)];
}

/// Code that is not checked may free a block and get another at its address. The C library keeps
/// the size in front of it, with three flags, so that shows.
uint64_t headerOf(const void* start) {
  uint64_t header = 0;
  if (reinterpret_cast<uint64_t>(start) % kPageBytes >= sizeof header)
    std::memcpy(&header, static_cast<const char*>(start) - sizeof header, sizeof header);
  return header >> 3;
}

uint64_t heapBytesAt(const void* start) {
  const HeapBlock& block = placeOf(start);
  const uint64_t bytes = block.bytes;
  return start != nullptr && block.start == start && block.header == headerOf(start) ? bytes
                                                                                     : UINT64_MAX;
}

/// Freed blocks wait here for a while, so that no new block hides a copy from one of them.
struct FreedBlocks {
  static constexpr uint64_t kLargestBytes = 16 << 20, kMostBytes = 256 << 20;

  struct Entry {
    void* start;
    uint64_t bytes;
  };

  Entry entries[256];
  uint64_t next, bytes;
};
/// For free, delete and delete[].
FreedBlocks freedBlocks[3];
std::atomic_flag freedBlocksAreBusy;

template <class Work>
auto withFreedBlocks(const Work& work) {
  while (freedBlocksAreBusy.test_and_set(std::memory_order_acquire)) sched_yield();
  const auto result = work();
  freedBlocksAreBusy.clear(std::memory_order_release);
  return result;
}

/// Returns a block that has waited long enough, or null.
void* holdBack(FreedBlocks& freed, void* start, uint64_t bytes) {
  if (bytes > FreedBlocks::kLargestBytes) return start;
  return withFreedBlocks([&] {
    FreedBlocks::Entry& oldest = freed.entries[freed.next++ % std::size(freed.entries)];
    if (freed.bytes + bytes - oldest.bytes > FreedBlocks::kMostBytes) return start;
    freed.bytes += bytes - oldest.bytes;
    return std::exchange(oldest, {start, bytes}).start;
  });
}

bool isFreed(uint64_t address) {
  return withFreedBlocks([&] {
    bool found = false;
    for (const FreedBlocks& freed : freedBlocks) {
      for (const auto [start, bytes] : freed.entries)
        found |= address - reinterpret_cast<uint64_t>(start) < bytes;
    }
    return found;
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// Runs before all constructors, so the device outlives the destructors that free its memory.
void __lockstepCheckStart() {
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  setenv("LOCKSTEP_OBSERVER", "check", true);
  Dl_info device;
  const lockstep::driver::Driver& driver = lockstep::driver::load();
  if (driver.status != CUDA_SUCCESS) std::exit(EXIT_FAILURE);
  dladdr(reinterpret_cast<void*>(driver.cuInit), &device);
  void* library = dlopen(device.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (void* find = dlsym(library, lockstep::abi::kHostChecksSymbol)) {
    checks = reinterpret_cast<const HostChecks* (*)()>(find)();
  }
  if (checks != nullptr && checks->version >= lockstep::abi::kHostChecksVersion)
    return checks->offerFreedBlocks(isFreed);
  lockstep::reportFormatted(
      checks != nullptr ? N_("this program was built with --check, and needs a later Lockstep")
                        : N_("code that was built with --check is loaded after CUDA has started; "
                             "run the program under `lockstep check`"));
  _exit(EXIT_FAILURE);
}

void __lockstepCheckAccess(const void* pointer, uint64_t bytes, HostAccess how) {
  if (tell(pointer, bytes, how) || how != HostAccess::Use || checks == nullptr) return;
  const uint64_t word = reinterpret_cast<uint64_t>(pointer) & ~uint64_t{3};
  if (word - checks->unwrittenBegin < checks->unwrittenBytes &&
      *reinterpret_cast<const uint32_t*>(word) == kUnwrittenWord)
    checks->usesUnwritten(word);
}

void __lockstepCheckFresh(void* pointer, uint64_t bytes) {
  constexpr uint64_t kMostBytes = 256 << 20;  // Programs ask for more than they ever touch.
  if (pointer == nullptr || bytes > kMostBytes ||
      reinterpret_cast<uint64_t>(pointer) % sizeof kUnwrittenWord != 0)
    return;
  std::fill_n(static_cast<uint32_t*>(pointer), bytes / sizeof kUnwrittenWord, kUnwrittenWord);
}

void __lockstepCheckFill(int value) {
  const bool repeatsByte =
      static_cast<uint32_t>(value) == static_cast<uint8_t>(value) * 0x01010101U;
  if (checks != nullptr && (value < INT8_MIN || value > UINT8_MAX) && !repeatsByte)
    checks->fillsWithNoByte(value);
}

void __lockstepCheckPool(lockstep::abi::PoolChange change, const void* start, size_t bytes) {
  if (checks != nullptr) checks->announces(change, reinterpret_cast<uint64_t>(start), bytes);
}

void __lockstepCheckSynchronise() {
  if (checks != nullptr && __atomic_load_n(&checks->runningHostFunctions, __ATOMIC_RELAXED) != 0)
    checks->synchronises();
}

void __lockstepCheckVariable(const char* name, HostAccess how) {
  if (checks != nullptr) checks->usedVariable(name, how);
}

void __lockstepCheckAllocated(const void* pointer, uint64_t bytes) {
  HeapBlock& block = placeOf(pointer);
  block.start.store(nullptr, std::memory_order_relaxed);
  block.bytes.store(bytes, std::memory_order_release);
  block.header.store(headerOf(pointer), std::memory_order_release);
  block.start.store(pointer, std::memory_order_release);
}

/// For one side of a copy. `knownBytes` is the compiler's idea of the buffer's size, or all ones.
void __lockstepCheckBuffer(const void* pointer, uint64_t bytes, uint64_t knownBytes, HostAccess how,
                           cudaMemcpyKind kind) {
  const cudaMemcpyKind toOrFromHost =
      how == HostAccess::Write ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
  if (checks == nullptr ||
      (kind != toOrFromHost && kind != cudaMemcpyHostToHost && kind != cudaMemcpyDefault))
    return;
  if (knownBytes == UINT64_MAX) knownBytes = heapBytesAt(pointer);
  if (bytes > knownBytes) checks->overran(bytes, knownBytes, how);
}

/// Returns what the program may really free.
void* __lockstepCheckFree(void* pointer, uint32_t family) {
  const uint64_t bytes = heapBytesAt(pointer);
  if (placeOf(pointer).start == pointer)
    placeOf(pointer).start.store(nullptr, std::memory_order_relaxed);
  if (tell(pointer, 0, HostAccess::Free)) return nullptr;
  return family < std::size(freedBlocks) ? holdBack(freedBlocks[family], pointer, bytes) : pointer;
}

/// `use` is 0 for a result that is never read, and 2 if the program expects an error.
void __lockstepCheckResult(const char* call, cudaError_t result, int use) {
  if (checks == nullptr || result == cudaSuccess) return;
  if (lockstep::abi::libraryOf(call) != nullptr) return checks->failed(call, result, "", use != 0);
  // A function of the program's own may have a name like the runtime's.
  if (std::strcmp(call, "cudaGetLastError") != 0 && cudaPeekAtLastError() != result) return;
  checks->failed(call, result, use == 2 ? nullptr : cudaGetErrorName(result), use != 0);
}

}  // extern "C"
#pragma GCC visibility pop
