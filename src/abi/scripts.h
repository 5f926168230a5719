// What the CPU device and its tools offer to a script's interpreter.
#pragma once

#include <cuda.h>

#include <cstdint>

namespace lockstep::abi {

/// Waits for the stream's work, which no tool takes for the program's own wait. Refuses a stream
/// that is captured. The host finds device memory at its address plus `offset`.
using AwaitTurn = CUresult(CUstream, uint64_t* offset);
constexpr const char* kAwaitTurnSymbol = "lockstepAwaitTurn";

/// `void* (const char* name)` gives these, if the tool has them:
///
///     void followScript(void (*ask)(bool isLaunch))  `ask` is called before work is issued,
///     void addScriptLine(const char* file, int line)  and answers with these, the innermost first.
///     void describeArray(uint64_t address, uint64_t bytes, const char* name, const char* shape)
///     const char* takeErrors()   The report of those since the last call. The device works again.
///     void holdClock(bool holds) The host's work stands for the device's, and takes no time.
constexpr const char* kFindInToolSymbol = "lockstepFindInTool";

}  // namespace lockstep::abi
