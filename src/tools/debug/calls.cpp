#include "tools/debug/calls.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <functional>

#include "device/execution/services.h"
#include "support/bits.h"
#include "support/language.h"
#include "tools/debug/stacks.h"
#include "tools/debug/thread_block.h"

namespace lockstep::debug::calls {
namespace {

constexpr uint64_t kPageBytes = 4096;
/// As far as a 32-bit offset reaches. The workspace keeps this much around shared memory unmapped.
constexpr uint64_t kSharedReach = 2 * kGiB;
/// A warp lets others run after a few turns that read the same values, or many that do not.
constexpr uint32_t kPatience = 1024, kRepeatedTurn = kPatience / 2;

/// Pages that are known to be mapped, each plus one so that zero is none.
std::array<uint64_t, 16384> knownPages;

/// The call is refused either way, but only after the kernel has tried to read the mask.
bool isReadable(uint64_t page) {
  const int saved = errno;
  syscall(SYS_rt_sigprocmask, -1, page * kPageBytes, nullptr, sizeof(uint64_t));
  return page != 0 && std::exchange(errno, saved) != EFAULT;
}

bool isMapped(uint64_t address) {
  const uint64_t page = address / kPageBytes;
  uint64_t& known = knownPages[page % knownPages.size()];
  if (known != page + 1 && isReadable(page)) known = page + 1;
  return known == page + 1;
}

/// `frame` is that of the function which compiled code has called.
void noteCaller(const void* frame) {
  const auto* words = static_cast<const uint64_t*>(frame);
  session.current->registers = {
      .rip = words[1], .rsp = reinterpret_cast<uint64_t>(words + 2), .rbp = words[0]};
}

[[noreturn]] void raise(device::Trap trap) {
  trap.pc = session.current->registers.rip - 1;
  trap.thread = session.current->number;
  device::raiseTrap(trap);
}

[[noreturn]] void raise(abi::Fault fault, uint64_t address = 0) {
  raise(device::trapFor(session.block->context(), fault, address));
}

/// A tail call would give up the `frame`.
[[gnu::always_inline]] uint64_t admit(uint64_t address, uint64_t hostAddress, uint64_t alignment,
                                      const void* frame) {
  const bool isAligned = (address & (alignment - 1)) == 0;
  if (isAligned && isMapped(hostAddress)) return hostAddress;
  noteCaller(frame);
  if (!isAligned) raise(abi::Fault::Misaligned, address);
  raise({.what = N_("accessed {0}"), .hostAddress = hostAddress});
}

bool isHostAddress(uint64_t address) {
  const abi::BlockContext& block = session.block->context();
  const auto scratch = reinterpret_cast<uint64_t>(block.parameters);
  const auto scratchEnd =
      reinterpret_cast<uint64_t>(block.frame) + session.block->code().frameBytes;
  return address - reinterpret_cast<uint64_t>(block.shared) + kSharedReach < 2 * kSharedReach ||
         address - scratch < scratchEnd - scratch ||
         address - block.registeredBegin < block.registeredBytes;
}

/// The threads' stacks are small, but the one that the scheduler waits on is not.
void runOnSchedulersStack(const std::function<void()>& body) {
  struct Errand {
    const std::function<void()>& body;
    Registers back;
  };
  static Errand* next;
  Errand errand{body};
  next = &errand;
  void (*run)() = [] {
    Errand& own = *next;
    own.body();
    Registers unused;
    switchStacks(&unused, &own.back);
  };
  constexpr uint64_t kRedZone = 128;
  const Registers start =
      startAt(reinterpret_cast<uint64_t>(run), session.scheduler->rsp - kRedZone);
  switchStacks(&errand.back, &start);
}

}  // namespace

uint64_t locate(uint64_t address, uint64_t alignment) {
  const uint64_t offset = isHostAddress(address) ? 0 : session.context->storageOffset;
  const uint64_t stored = admit(address, address + offset, alignment, __builtin_frame_address(0));
  // See device_view.h.
  return session.hasWatchpoints != 0 && isMapped(address) ? address : stored;
}

uint64_t locateShared(int32_t offset, uint64_t alignment) {
  return admit(static_cast<uint32_t>(offset),
               reinterpret_cast<uint64_t>(session.context->shared) + offset, alignment,
               __builtin_frame_address(0));
}

void forgetPages() { knownPages = {}; }

uint32_t enter(uint32_t bytes, uint32_t alignment) {
  Thread& thread = *session.current;
  const uint64_t start = roundUp(thread.localTop, alignment);
  const void* frame = __builtin_frame_address(0);
  if (start + bytes > localBytes() || reinterpret_cast<uint64_t>(frame) < thread.stackLimit) {
    noteCaller(frame);
    raise(abi::Fault::StackOverflow);
  }
  thread.localTop = start + bytes;
  return start;
}

uint32_t localBytes() { return session.block->code().needs.localBytes; }

void beginWaiting(abi::Wait wait, uint32_t first, uint32_t second, uint32_t third) {
  session.block->beginWaiting(static_cast<uint32_t>(wait), {first, second, third});
}

uint32_t isWaiting() { return session.current->status == Status::Waiting; }

uint32_t resultOfWait() { return session.block->frame().result[session.current->number]; }

uint32_t activeLanes() { return session.block->activeLanes(); }

void notePoll(uint64_t value) {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  uint64_t& digest = session.current->polled;
  digest = (digest + value) * kMixer | 1;
}

void endTurn() {
  Thread& thread = *session.current;
  if (thread.impatience >= kPatience) thread.impatience = 0;
  if (thread.polled == 0) return;
  thread.impatience += thread.polled == thread.polledBefore ? kRepeatedTurn : 1;
  thread.polledBefore = std::exchange(thread.polled, 0);
}

/// The lanes that are here wait together, or they would fall out of step.
void waitIfSpinning() {
  const Thread* warp = session.current - session.current->number % abi::kWarpSize;
  for (const uint32_t lane : SetBits(activeLanes())) {
    if (warp[lane].impatience >= kPatience) return beginWaiting(abi::Wait::Others, 0, 0, 0);
  }
}

void exitThread() {
  session.block->beginWaiting(abi::kExited, {});
  for (;;) pause();
}

uint32_t launchKernel(const abi::BlockContext* block, uint64_t kernel, uint64_t buffer,
                      uint32_t gridX, uint32_t gridY, uint32_t gridZ, uint32_t blockX,
                      uint32_t blockY, uint32_t blockZ, uint32_t sharedBytes, uint64_t stream) {
  ThreadBlock& parent = *session.block;
  Thread* thread = session.current;
  uint32_t error = 0;
  runOnSchedulersStack([&] {
    error = device::service::launchKernel(block, kernel, buffer, gridX, gridY, gridZ, blockX,
                                          blockY, blockZ, sharedBytes, stream);
  });
  parent.activate();
  session.current = thread;
  return error;
}

}  // namespace lockstep::debug::calls
