#include "runtime/tuning/block_cache.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/capture.h"
#include "runtime/tuning/switch.h"

namespace lockstep::runtime {
namespace {

/// For each context. Libraries and other processes cannot ask for this memory, so it stays small.
constexpr size_t kMostBlocks = 64;
constexpr size_t kShareOfDevice = 16;

/// The driver never uses an id twice. 0 if nothing is allocated there.
uint64_t bufferIdAt(CUdeviceptr address) {
  unsigned long long id = 0;
  initialisedDriver().cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
  return id;
}

struct Block {
  CUdeviceptr address;
  size_t bytes;
  CUcontext context;
  uint64_t id;

  /// A reset, or the program's own driver calls, may have freed it.
  bool exists() const { return bufferIdAt(address) == id; }
};

using Blocks = std::vector<Block>;

class BlockCache {
 public:
  bool isEmpty() const { return isEmpty_.load(std::memory_order_relaxed); }

  void lend(const Block& block) {
    const std::scoped_lock lock(mutex_);
    lent_.insert_or_assign(block.address, block);
  }

  std::optional<Block> takeBack(CUdeviceptr address) {
    const std::scoped_lock lock(mutex_);
    const auto entry = lent_.extract(address);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  /// Returns the blocks of its context for which there is then no room.
  Blocks keep(const Block& block, size_t mostBytes) {
    if (block.bytes > mostBytes) return {block};
    const std::scoped_lock lock(mutex_);
    freed_.push_front(block);
    size_t bytes = 0, count = 0;
    Blocks surplus;
    freed_.remove_if([&](const Block& one) {
      const bool isUnfit = one.context == block.context &&
                           ((bytes += one.bytes) > mostBytes || ++count > kMostBlocks);
      if (isUnfit) surplus.push_back(one);
      return isUnfit;
    });
    isEmpty_ = false;
    return surplus;
  }

  size_t bytesIn(CUcontext context) {
    const std::scoped_lock lock(mutex_);
    size_t bytes = 0;
    for (const Block& block : freed_) {
      if (block.context == context && block.exists()) bytes += block.bytes;
    }
    return bytes;
  }

  /// Takes out the most recently freed of the blocks that match.
  template <class Matches>
  std::optional<Block> take(const Matches& matches) {
    if (isEmpty()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(freed_, matches);
    if (found == freed_.end()) return std::nullopt;
    const Block block = *found;
    freed_.erase(found);
    isEmpty_ = freed_.empty();
    return block;
  }

  std::atomic<bool> isStopped = false;

 private:
  std::mutex mutex_;
  std::unordered_map<CUdeviceptr, Block> lent_;
  std::list<Block> freed_;  ///< The latest first.
  std::atomic<bool> isEmpty_ = true;
};

/// Never destroyed, because destructors of globals free memory.
BlockCache& cache() {
  static auto* const instance = new BlockCache;
  return *instance;
}

bool isCaching() { return tunesCalls() && !cache().isStopped; }

/// Waits for all the work in the block's context.
void giveBack(const Block& block) {
  const RelaxedCapture relaxed;
  if (block.exists()) initialisedDriver().cuMemFree(block.address);
}

/// Gives back the current context's blocks, unless that would wait: a running kernel may itself be
/// waiting for the program. While caching lasts, the default stream tells of all the others.
void giveBackIfIdle() {
  if (cache().isEmpty() || cache().isStopped) return;
  const Driver& driver = initialisedDriver();
  CUcontext context = nullptr;
  if (driver.cuCtxGetCurrent(&context) != CUDA_SUCCESS ||
      driver.cuStreamQuery(nullptr) != CUDA_SUCCESS) {
    return;
  }
  const auto isHere = [&](const Block& one) { return one.context == context; };
  while (const auto block = cache().take(isHere)) giveBack(*block);
}

/// After a kernel's fault, every call fails.
bool hasFailed(const Driver& driver) {
  const CUresult state = driver.cuStreamQuery(nullptr);
  return state != CUDA_SUCCESS && state != CUDA_ERROR_NOT_READY;
}

size_t mostCachedBytes() {
  static const size_t bytes = [] {
    size_t total = 0;
    initialisedDriver().cuDeviceTotalMem(&total, currentDevice());
    return total / kShareOfDevice;
  }();
  return bytes;
}

}  // namespace

void allocateBlock(CUdeviceptr* address, size_t bytes) {
  const Driver& driver = driverInContext();
  if (!isCaching()) return check(driver.cuMemAlloc(address, bytes));
  const CUcontext context = currentContext();
  std::optional<Block> block =
      cache().take([&](const Block& one) { return one.bytes == bytes && one.context == context; });
  if (!block || !block->exists() || hasFailed(driver)) {
    if (block) giveBack(*block);
    check(driver.cuMemAlloc(address, bytes));
    block = Block{*address, bytes, context, bufferIdAt(*address)};
  }
  *address = block->address;
  cache().lend(*block);
}

void freeBlock(CUdeviceptr address) {
  const Driver& driver = driverInContext();
  const std::optional<Block> block = isCaching() ? cache().takeBack(address) : std::nullopt;
  // If the wait fails, the driver's own call says what a program would have been told.
  if (!block || block->context != currentContext() || !block->exists() ||
      driver.cuCtxSynchronize() != CUDA_SUCCESS) {
    return check(driver.cuMemFree(address));
  }
  std::ranges::for_each(cache().keep(*block, mostCachedBytes()), giveBack);
}

void getMemoryInfo(size_t* freeBytes, size_t* totalBytes) {
  const Driver& driver = driverInContext();
  giveBackIfIdle();
  check(driver.cuMemGetInfo(freeBytes, totalBytes));
  if (freeBytes != nullptr) *freeBytes += cache().bytesIn(currentContext());
}

void noticePointer(const void* pointer) {
  const auto holdsPointer = [&](const Block& one) {
    return toAddress(pointer) - one.address < one.bytes;
  };
  if (const auto block = cache().take(holdsPointer)) giveBack(*block);
}

bool emptyBlockCache() {
  const bool heldBlocks = !cache().isEmpty();
  while (const auto block = cache().take([](const Block&) { return true; })) giveBack(*block);
  return heldBlocks;
}

void stopBlockCache() {
  giveBackIfIdle();
  cache().isStopped = true;
}

}  // namespace lockstep::runtime
