// A trap may leave any of these functions at a bad address, so none holds the lock while it reads
// a kernel's memory.
#include "device/execution/services.h"

#include <cstdio>

#include "device/base/gpu.h"
#include "device/execution/diagnosis.h"
#include "device/execution/grid.h"
#include "device/execution/print_format.h"
#include "device/units/bulk_copy.h"
#include "support/catalogue.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kMallocAlignment = 16;

template <class T>
const T* locate(const abi::BlockContext& block, uint64_t address) {
  return reinterpret_cast<const T*>(storageAt(block, address));
}

std::string bracketed(abi::Dim3 index) {
  return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," +
         std::to_string(index.z) + "]";
}

DeviceHeap& heapOf(Hardware& hardware, Context& context) {
  if (!context.heap) {
    const uint64_t bytes = context.limits[CU_LIMIT_MALLOC_HEAP_SIZE];
    const uint64_t address =
        allocateInternal(hardware.memory, context, std::max<uint64_t>(bytes, 1));
    hardware.memory.find(address)->isKernelHeap = true;
    context.heap.emplace().unused.give({address, bytes});
  }
  return *context.heap;
}

bool releaseFromHeap(Grid& grid, uint64_t address) {
  const std::lock_guard lock(grid.hardware().scheduler.mutex());
  std::optional<DeviceHeap>& heap = grid.context().heap;
  if (!heap) return false;
  const auto entry = heap->sizes.extract(address);
  if (entry) heap->unused.give({address, entry.mapped()});
  return !entry.empty();
}

bool setCondition(Hardware& hardware, uint64_t handle, uint32_t value) {
  const std::lock_guard lock(hardware.scheduler.mutex());
  const auto found = hardware.conditions.find(handle);
  const auto condition = found != hardware.conditions.end() ? found->second.lock() : nullptr;
  if (condition) condition->value = value;
  return condition != nullptr;
}

}  // namespace

Trap trapFor(const abi::BlockContext& block, abi::Fault fault, uint64_t address) {
  switch (fault) {
    case abi::Fault::Trap: break;
    case abi::Fault::Misaligned:
      return {.result = CUDA_ERROR_MISALIGNED_ADDRESS,
              .what = N_("accessed a value whose size does not divide its misaligned address, {0}"),
              .address = address};
    case abi::Fault::PastShared:
      return {.what = N_("accessed {0}"),
              .hostAddress = reinterpret_cast<uint64_t>(block.shared) + address};
    case abi::Fault::NotGlobal:
      return {CUDA_ERROR_INVALID_ADDRESS_SPACE,
              N_("gave shared or local memory to an operation for global memory, such as __ldg")};
    case abi::Fault::StackOverflow:
      return {
          CUDA_ERROR_ILLEGAL_ADDRESS,
          N_("overflowed its stack: raise cudaLimitStackSize with cudaDeviceSetLimit, or recurse "
             "less deeply")};
    case abi::Fault::BadFunctionPointer:
      return {
          .result = CUDA_ERROR_INVALID_PC,
          .what = N_(
              "called a function pointer or virtual function that was not made on the device: {0}"),
          .address = address};
  }
  return {CUDA_ERROR_LAUNCH_FAILED, N_("executed a trap")};
}

void* findService(std::string_view symbol) {
  if (symbol == std::string(abi::kWarpServicePrefix) + abi::kMultiplyService)
    return reinterpret_cast<void*>(service::multiply);
  if (!symbol.starts_with(abi::kServicePrefix)) return nullptr;
  symbol.remove_prefix(std::string_view(abi::kServicePrefix).size());
#define X(result, name, ...) \
  if (symbol == #name) return reinterpret_cast<void*>(service::name);
  LOCKSTEP_SERVICES(X)
#undef X
  return nullptr;
}

void service::fault(const abi::BlockContext* block, uint32_t fault, uint32_t thread,
                    uint64_t address) {
  Trap trap = trapFor(*block, static_cast<abi::Fault>(fault), address);
  trap.pc = LOCKSTEP_CALLER;
  trap.thread = thread;
  raiseTrap(trap);
}

void service::assertFail(const abi::BlockContext* block, uint64_t message, uint64_t file,
                         uint32_t line, uint64_t function, uint32_t thread) {
  const auto text = [&](uint64_t address) {
    return std::string(address != 0 ? locate<char>(*block, address) : "");
  };
  // The form that a GPU's driver prints, which scripts search for.
  std::fputs((text(file) + ":" + std::to_string(line) + ": " + text(function) +
              ": block: " + bracketed(block->blockIndex) +
              ", thread: " + bracketed(threadAt(thread, gridOf(*block).launch().block)) +
              " Assertion `" + text(message) + "` failed.\n")
                 .c_str(),
             stderr);
  raiseTrap({.result = CUDA_ERROR_ASSERT,
             .what = N_("failed an assertion"),
             .pc = LOCKSTEP_CALLER,
             .thread = thread});
}

int32_t service::print(const abi::BlockContext* block, uint64_t format, uint64_t arguments) {
  if (format == 0) return -1;
  const auto locateText = [&](uint64_t address) { return locate<char>(*block, address); };
  Printed printed;
  auto trap = runGuarded([&] {
    printed = formatPrint(locateText(format), locate<std::byte>(*block, arguments), locateText);
  });
  if (trap) {
    trap->pc = LOCKSTEP_CALLER;
    raiseTrap(*trap);
  }
  Context& context = gridOf(*block).context();
  const std::lock_guard lock(gridOf(*block).hardware().scheduler.mutex());
  context.printed += printed.text;
  // A GPU would now drop the oldest output. Showing it early bounds the memory and loses nothing.
  if (context.printed.size() > context.limits[CU_LIMIT_PRINTF_FIFO_SIZE]) {
    std::fwrite(context.printed.data(), 1, context.printed.size(), stdout);
    context.printed.clear();
  }
  return printed.argumentCount;
}

uint64_t service::allocate(const abi::BlockContext* block, uint64_t bytes) {
  Grid& grid = gridOf(*block);
  const std::lock_guard lock(grid.hardware().scheduler.mutex());
  if (bytes > grid.context().limits[CU_LIMIT_MALLOC_HEAP_SIZE]) return 0;
  try {
    DeviceHeap& heap = heapOf(grid.hardware(), grid.context());
    bytes = roundUp(std::max<uint64_t>(bytes, 1), kMallocAlignment);
    const auto address = heap.unused.take(bytes);
    if (address) heap.sizes[*address] = bytes;
    return address.value_or(0);
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

void service::release(const abi::BlockContext* block, uint64_t address) {
  if (address == 0 || releaseFromHeap(gridOf(*block), address)) return;
  raiseTrap({.what = N_("freed a pointer twice, or one that no kernel got from malloc or new: {0}"),
             .pc = LOCKSTEP_CALLER,
             .address = address});
}

uint64_t service::nanoseconds(const abi::BlockContext* block) {
  std::atomic<bool>& hasReadClock = gridOf(*block).hasReadClock;
  if (!hasReadClock) hasReadClock = true;
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

uint64_t service::cycles(const abi::BlockContext* block) {
  return static_cast<unsigned __int128>(nanoseconds(block)) * (gpu().kilohertz() / 1000) / 1000;
}

void service::setConditional(const abi::BlockContext* block, uint64_t handle, uint32_t value) {
  if (setCondition(gridOf(*block).hardware(), handle, value)) return;
  raiseTrap({.result = CUDA_ERROR_ILLEGAL_ADDRESS,
             .what = N_("gave cudaGraphSetConditional a handle that no graph has: {0}"),
             .pc = LOCKSTEP_CALLER,
             .address = handle});
}

}  // namespace lockstep::device
