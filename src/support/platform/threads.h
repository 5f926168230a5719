// What C++ and POSIX do not say about threads.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace lockstep {

bool isMainThread();
size_t threadsOfProcess();
/// How often this thread has waited for something, as against being put aside.
uint64_t sleepsOfThisThread();
/// For debuggers and `top`.
void nameThisThread(const char* name);
/// Slow on the main thread. 0 if it is unknown.
size_t stackBytesOfThisThread();
/// An address above all frames of the main thread.
uint64_t topOfMainStack();

/// Returns at once if `word` is not `seen`. It may also return without cause, and orders no memory.
void sleepOn(std::atomic<uint32_t>& word, uint32_t seen,
             std::optional<std::chrono::microseconds> limit);
void wakeFrom(std::atomic<uint32_t>& word, int threads);

}  // namespace lockstep
