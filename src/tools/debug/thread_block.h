// The threads of one block, which take turns. GeneralBlock still decides when a barrier opens and
// what a shuffle gives; this only chooses who runs next.
//
// Of the threads that can run, those go that are furthest behind in the program. Where they pause
// before each line, the whole block thus moves line by line, and when one thread stops at a
// breakpoint the others are about to run the same line.
#pragma once

#include <array>
#include <vector>

#include "device/execution/general_block.h"
#include "device/execution/trap.h"
#include "tools/debug/kernel_code.h"

namespace lockstep::debug {

class ThreadBlock {
 public:
  /// Throws std::bad_alloc.
  void begin(const abi::BlockContext& context, const KernelCode& code, abi::Dim3 size, bool inStep);

  /// Until all wait or have ended. Returns how often a thread paused.
  uint64_t runReadyThreads(device::GeneralBlock& rules);

  /// After a trap has ended the block: lets gdb stop in the thread that raised it.
  void showFault(CUresult result);

  /// Makes this the block of the session.
  void activate();
  static void deactivate();

  /// For the current thread. It must pause afterwards.
  void beginWaiting(uint32_t next, std::array<uint32_t, 3> operands);
  /// Its warp's lanes that are at the same place.
  uint32_t activeLanes() const { return group_[session.current->number / abi::kWarpSize]; }

  const abi::BlockContext& context() const { return *context_; }
  abi::GeneralFrame& frame() const {
    return *reinterpret_cast<abi::GeneralFrame*>(context_->frame);
  }
  const KernelCode& code() const { return *code_; }

 private:
  using Lanes = std::array<uint32_t, abi::kMaxBlockThreads / abi::kWarpSize>;
  using Place = std::pair<int64_t, uint64_t>;

  template <class Action>
  void forEach(const Lanes& lanes, Action action);
  static Place placeOf(const Thread& thread);
  void handOverWaiting(device::GeneralBlock& rules);
  std::optional<Place> chooseGroup(device::GeneralBlock& rules);
  Thread* threadInFocus();
  bool isVisible(const Thread& thread) const;
  void evadeBreakpoints(Thread& thread) const;
  void resume(Thread& thread);

  const abi::BlockContext* context_ = nullptr;
  abi::BlockContext servicesContext_ = {};
  const KernelCode* code_ = nullptr;
  abi::Dim3 size_;
  bool inStep_ = false;
  uint32_t warps_ = 0;
  Reservation stacks_;
  std::vector<Thread> threads_;
  Thread* last_ = nullptr;
  Lanes runnable_ = {}, group_ = {};
  Registers scheduler_;
};

/// Whether `index` is the one that is `wanted`, or any is.
inline bool matches(abi::Dim3 wanted, abi::Dim3 index) {
  return wanted.x == Focus::kAny || wanted == index;
}

}  // namespace lockstep::debug
