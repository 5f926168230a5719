// A stream can write words of memory, and wait until they pass a test.
#pragma once

#include <cuda.h>

#include <vector>

#include "device/streams/task.h"

namespace lockstep::device {

struct Context;
class Memory;

struct WordSteps {
  std::vector<CUstreamBatchMemOpParams> steps;
};

/// 4 or 8, or 0 for a step that only orders the others.
unsigned wordBytes(const CUstreamBatchMemOpParams& step);
bool isWait(const CUstreamBatchMemOpParams& step);

/// Throws Failure for steps that a GPU refuses.
void validate(Memory& memory, const WordSteps& words);

TaskPtr createWordTask(Memory& memory, const Context& context, const WordSteps& words);

}  // namespace lockstep::device
