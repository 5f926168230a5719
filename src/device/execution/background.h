// One thread on the side, for compilations that nobody waits for.
//
// exit() destroys LLVM's static objects, so a job must be over by then.
#pragma once

#include <functional>

namespace lockstep::device {

/// Call this from the threads that launch kernels. Until the main thread has, no job starts.
void allowBackgroundJobs();

/// Starts `job` unless another is running, or the program is ending.
void tryInBackground(std::function<void()> job);

void endBackgroundJobs();

}  // namespace lockstep::device
