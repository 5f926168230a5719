// Under the debugger each CUDA thread has a stack of its own, and runs plain scalar code with full
// DWARF. gdb then needs no help to step, to unwind or to print. What it cannot know is here: which
// threads exist, and which may stop. gdb/lockstep_cuda reads and writes these structures, whose
// fields code/variables.cpp describes to it.
#pragma once

#include <cstdint>

#include "abi/kernel.h"

namespace lockstep::debug {

class ThreadBlock;

/// All that is live in a thread when a call returns.
#define LOCKSTEP_REGISTERS(X) X(rip) X(rsp) X(rbp) X(rbx) X(r12) X(r13) X(r14) X(r15)

struct Registers {
#define X(name) uint64_t name = 0;
  LOCKSTEP_REGISTERS(X)
#undef X
};

enum class Status : uint32_t { New, Running, Waiting, Ended };

struct Thread {
  Registers registers;  ///< Where it last paused, in the visible copy of the code.
  abi::Dim3 index;
  uint32_t number = 0;  ///< The linear index.
  Status status = Status::New;
  uint32_t localTop = 0;  ///< The first free byte of its local memory.
  uint64_t local = 0;     ///< The address of that memory.
  uint64_t stackTop = 0, stackLimit = 0;

  // To notice a loop that waits for another thread.
  uint64_t polled = 0, polledBefore = 0;  ///< Digests of what two turns have read.
  uint32_t impatience = 0;
};

/// The threads for which breakpoints stop. An x of kAny stands for all blocks, or all threads.
struct Focus {
  static constexpr uint32_t kAny = ~0U;
  abi::Dim3 block = {kAny, 0, 0}, thread = {kAny, 0, 0};
};

constexpr uint32_t kMaxOpenPlaces = 16;

struct Session {
  Thread* current = nullptr;       ///< Null unless a block runs.
  Registers* scheduler = nullptr;  ///< Where a thread goes when it pauses.
  uint32_t inStep = 0;             ///< Threads pause before each line.
  uint32_t interrupted = 0;        ///< gdb wants the next thread to stop.
  ThreadBlock* block = nullptr;
  const abi::BlockContext* context = nullptr;
  Thread* threads = nullptr;
  abi::Dim3 blockIndex, blockSize, gridSize;
  uint64_t codeBegin = 0, codeBytes = 0;  ///< Of the visible copy.

  Focus choice;  ///< The user's.
  Focus focus;   ///< The choice, or the one thread of it that has stopped in this launch.
  /// Addresses of breakpoints that look for a thread, and so are open to all of the choice.
  uint64_t openPlaces[kMaxOpenPlaces] = {};
  uint32_t hasWatchpoints = 0;
};

/// The device has one seat under the debugger, so one block runs at a time.
extern Session session asm("lockstep_debug_session");

}  // namespace lockstep::debug
