// What compiled code calls under the debugger. Each acts for the session's current thread.
#pragma once

#include <cstdint>

#include "abi/frame.h"

namespace lockstep::debug::calls {

// The host address for an access, or else the trap that it would cause in a plain run. The test is
// made in software, since gdb would stop at the processor's fault, in the hidden copy of the code.
uint64_t locate(uint64_t address, uint64_t alignment);
uint64_t locateShared(int32_t offset, uint64_t alignment);

/// Memory may have been unmapped.
void forgetPages();

/// At a function's start. Returns the offset of its local variables.
uint32_t enter(uint32_t bytes, uint32_t alignment);

uint32_t localBytes();

/// The caller then pauses for as long as `isWaiting`.
void beginWaiting(abi::Wait wait, uint32_t first, uint32_t second, uint32_t third);
uint32_t isWaiting();
uint32_t resultOfWait();
uint32_t activeLanes();

/// After each atomic or volatile read.
void notePoll(uint64_t value);
/// At the end of a loop's turn, and after a pause: the two make a warp that spins wait for others.
void endTurn();
void waitIfSpinning();

[[noreturn]] void exitThread();

/// Replaces the service, which may compile a kernel and so needs a large stack.
uint32_t launchKernel(const abi::BlockContext* block, uint64_t kernel, uint64_t buffer,
                      uint32_t gridX, uint32_t gridY, uint32_t gridZ, uint32_t blockX,
                      uint32_t blockY, uint32_t blockZ, uint32_t sharedBytes, uint64_t stream);

}  // namespace lockstep::debug::calls
