#include "tools/debug/thread_block.h"

#include <algorithm>
#include <csignal>

#include "device/execution/diagnosis.h"
#include "device/execution/grid.h"
#include "support/bits.h"
#include "tools/debug/device_view.h"
#include "tools/debug/stacks.h"

namespace lockstep::debug {
namespace {

using abi::kWarpSize;

/// For the services, and for the frames of signals.
constexpr uint64_t kStackReserve = 128 * kKiB;
/// Keeps the tops of the stacks out of each other's cache sets.
constexpr uint64_t kStagger = 320;

int signalFor(CUresult result) {
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_PC: return SIGSEGV;
    case CUDA_ERROR_MISALIGNED_ADDRESS: return SIGBUS;
    default: return SIGABRT;
  }
}

[[noreturn]] void interruptCurrentThread() {
  signalAt(session.current->registers, SIGINT);
  std::abort();
}

}  // namespace

void ThreadBlock::begin(const abi::BlockContext& context, const KernelCode& code, abi::Dim3 size,
                        bool inStep) {
  const uint32_t count = size.volume();
  const uint64_t stride = roundUp(code.needs.stackBytes + kStackReserve, pageBytes()) + kStagger;
  if (const uint64_t bytes = roundUp(stride * count, pageBytes()); stacks_.range().bytes < bytes) {
    auto larger = Reservation::make(bytes);
    if (!larger || !openPages(larger->range())) throw std::bad_alloc();
    avoidHugePages(larger->range());
    stacks_ = std::move(*larger);
  }
  context_ = &context;
  code_ = &code;
  size_ = size;
  inStep_ = inStep;
  warps_ = (count + kWarpSize - 1) / kWarpSize;
  runnable_ = {};
  threads_.resize(count);
  last_ = threads_.data();
  const uint64_t local = reinterpret_cast<uint64_t>(context.frame) + code.needs.localStart;
  for (uint32_t number = 0; number < count; ++number) {
    const uint64_t bottom = stacks_.range().begin + number * stride;
    threads_[number] = {.registers = startAt(code.entry, bottom + stride),
                        .index = device::threadAt(number, size),
                        .number = number,
                        .local = local + uint64_t{number} * code.needs.localBytes,
                        .stackTop = bottom + stride,
                        .stackLimit = bottom + kStackReserve};
  }

  // Here a generic pointer to shared or local memory is its host address, for gdb to follow.
  const Range device = device::gridOf(context).hardware().memory.space().deviceRange();
  servicesContext_ = context;
  servicesContext_.registeredBegin = device.end();
  servicesContext_.registeredBytes = -device.bytes;
}

void ThreadBlock::activate() {
  session.current = last_;
  session.scheduler = &scheduler_;
  session.inStep = inStep_ || session.interrupted != 0;
  session.block = this;
  session.context = &servicesContext_;
  session.threads = threads_.data();
  session.blockIndex = context_->blockIndex;
  session.blockSize = size_;
  session.gridSize = context_->grid;
  session.codeBegin = code_->visible.begin;
  session.codeBytes = code_->visible.bytes;
  setDeviceViewOpen(true);
}

void ThreadBlock::deactivate() {
  session.current = nullptr;
  setDeviceViewOpen(false);
}

uint64_t ThreadBlock::runReadyThreads(device::GeneralBlock& rules) {
  activate();
  uint64_t pauses = 0;
  while (const auto place = chooseGroup(rules)) {
    // gdb may swap the running thread for another, which then moves on out of turn.
    const auto run = [&](Thread& thread) {
      if (thread.status > Status::Running || placeOf(thread) != *place) return;
      resume(thread);
      ++pauses;
    };
    Thread* first = threadInFocus();
    if (first != nullptr) run(*first);
    forEach(group_, [&](Thread& thread) {
      if (&thread != first) run(thread);
    });
    handOverWaiting(rules);
  }
  deactivate();
  return pauses;
}

template <class Action>
void ThreadBlock::forEach(const Lanes& lanes, Action action) {
  for (uint32_t warp = 0; warp < warps_; ++warp) {
    for (const uint32_t lane : SetBits(lanes[warp])) action(threads_[warp * kWarpSize + lane]);
  }
}

/// Unoptimised code lies in the order of its source, and a call ends before its caller goes on.
ThreadBlock::Place ThreadBlock::placeOf(const Thread& thread) {
  const int64_t depth = (thread.stackTop & ~uint64_t{15}) - thread.registers.rsp;
  return {thread.status == Status::New ? INT64_MIN : -depth, thread.registers.rip};
}

std::optional<ThreadBlock::Place> ThreadBlock::chooseGroup(device::GeneralBlock& rules) {
  Lanes released = {};
  for (uint32_t warp = 0; warp < warps_; ++warp) {
    runnable_[warp] |= released[warp] = rules.takeReady(warp);
  }
  forEach(released, [](Thread& thread) {
    if (thread.status == Status::Waiting) thread.status = Status::Running;
  });
  std::optional<Place> earliest;
  forEach(runnable_, [&](const Thread& thread) {
    if (const Place place = placeOf(thread); !earliest || place <= *earliest) {
      if (place != earliest) group_ = {};
      earliest = place;
      group_[thread.number / kWarpSize] |= 1U << thread.number % kWarpSize;
    }
  });
  return earliest;
}

void ThreadBlock::handOverWaiting(device::GeneralBlock& rules) {
  Lanes waiting = {};
  forEach(runnable_, [&](const Thread& thread) {
    if (thread.status <= Status::Running) return;
    waiting[thread.number / kWarpSize] |= 1U << thread.number % kWarpSize;
  });
  for (uint32_t warp = 0; warp < warps_; ++warp) {
    runnable_[warp] &= ~waiting[warp];
    if (waiting[warp] != 0) rules.settle(warp, waiting[warp]);
  }
}

/// If it belongs to the group.
Thread* ThreadBlock::threadInFocus() {
  const abi::Dim3 index = session.focus.thread;
  if (index.x >= size_.x || index.y >= size_.y || index.z >= size_.z) return nullptr;
  const uint32_t number = (index.z * size_.y + index.y) * size_.x + index.x;
  return (group_[number / kWarpSize] >> number % kWarpSize & 1) != 0 ? &threads_[number] : nullptr;
}

bool ThreadBlock::isVisible(const Thread& thread) const {
  const auto isIn = [&](const Focus& focus) {
    return matches(focus.block, context_->blockIndex) && matches(focus.thread, thread.index);
  };
  return isIn(session.focus) || (session.openPlaces[0] != 0 && isIn(session.choice) &&
                                 std::ranges::count(session.openPlaces, thread.registers.rip) != 0);
}

/// A watchpoint stops in any thread, and gdb must then know the code. So while there is one,
/// threads stay in the visible copy, and jump over the `nop` that holds each line's breakpoint.
void ThreadBlock::evadeBreakpoints(Thread& thread) const {
  if (session.hasWatchpoints == 0 || !inStep_) return code_->hide(thread.registers);
  if (thread.status != Status::New) ++thread.registers.rip;
}

void ThreadBlock::resume(Thread& thread) {
  session.current = last_ = &thread;
  const bool mayStop = session.interrupted != 0 && thread.status == Status::Running;
  if (mayStop && !isVisible(thread)) ++session.interrupted;
  if (mayStop && (isVisible(thread) || session.interrupted > threads_.size() + 1)) {
    session.interrupted = 0;
    inStep_ = true;
    constexpr uint64_t kRedZone = 128;
    const Registers start = startAt(reinterpret_cast<uint64_t>(interruptCurrentThread),
                                    thread.registers.rsp - kRedZone);
    switchStacks(&scheduler_, &start);
  } else {
    if (!isVisible(thread)) evadeBreakpoints(thread);
    thread.status = Status::Running;
    switchStacks(&scheduler_, &thread.registers);
  }
  code_->show(session.current->registers);
}

void ThreadBlock::beginWaiting(uint32_t next, std::array<uint32_t, 3> operands) {
  Thread& thread = *session.current;
  thread.status = next == abi::kExited ? Status::Ended : Status::Waiting;
  frame().next[thread.number] = next;
  if (next == abi::kExited) return;
  for (size_t i = 0; i < operands.size(); ++i) frame().operands[i][thread.number] = operands[i];
}

void ThreadBlock::showFault(CUresult result) {
  // Without a current thread the trap is a deadlock, and any that waits is as good as another.
  Thread* thread = session.block == this ? session.current : nullptr;
  if (thread == nullptr) {
    const auto found = std::ranges::find(threads_, Status::Waiting, &Thread::status);
    thread = found != threads_.end() ? &*found : last_;
  }
  last_ = thread;
  activate();
  code_->show(thread->registers);
  if (code_->visible.contains(thread->registers.rip))
    signalAt(thread->registers, signalFor(result));
}

}  // namespace lockstep::debug
