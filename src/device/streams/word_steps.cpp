#include "device/streams/word_steps.h"

#include <thread>

#include "device/base/failure.h"
#include "device/streams/context.h"

namespace lockstep::device {
namespace {

constexpr auto kPollingPeriod = std::chrono::microseconds(20);

template <class Word>
bool passes(Word word, Word value, unsigned test) {
  switch (test) {
    case CU_STREAM_WAIT_VALUE_GEQ: return static_cast<std::make_signed_t<Word>>(word - value) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ: return word == value;
    case CU_STREAM_WAIT_VALUE_AND: return (word & value) != 0;
    default: return static_cast<Word>(~(word | value)) != 0;
  }
}

struct Step {
  CUstreamBatchMemOpParams asked;
  std::byte* bytes;

  /// False if it must wait.
  template <class Word>
  bool take(Word value) const {
    const std::atomic_ref word(*reinterpret_cast<Word*>(bytes));
    if (isWait(asked)) return passes<Word>(word, value, asked.waitValue.flags);
    word = value;
    return true;
  }
};

/// While it waits it returns to the scheduler, so the work that it waits for can have its seat.
class WordTask : public Task {
 public:
  WordTask(const Context& context, std::vector<Step> steps)
      : context_(context), steps_(std::move(steps)) {}

  uint64_t unclaimed() const override {
    return !isRunning_ && next_ < steps_.size() && context_.fault == CUDA_SUCCESS ? 1 : 0;
  }

  void run(Seat&) override {
    if (isRunning_.exchange(true)) return;
    for (; next_ < steps_.size(); ++next_) {
      const Step& step = steps_[next_];
      const auto& word = step.asked.waitValue;
      if (wordBytes(step.asked) == 4 ? step.take(word.value) : step.take(word.value64)) continue;
      std::this_thread::sleep_for(kPollingPeriod);
      break;
    }
    isRunning_ = false;
  }

 private:
  const Context& context_;
  const std::vector<Step> steps_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> isRunning_ = false;
};

}  // namespace

unsigned wordBytes(const CUstreamBatchMemOpParams& step) {
  switch (step.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_32: return 4;
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64: return 8;
    default: return 0;
  }
}

bool isWait(const CUstreamBatchMemOpParams& step) {
  return step.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
         step.operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
}

void validate(Memory& memory, const WordSteps& words) {
  for (const CUstreamBatchMemOpParams& step : words.steps) {
    if (step.operation == CU_STREAM_MEM_OP_BARRIER) continue;
    const auto& word = step.waitValue;
    require(step.operation != CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES &&
                !(isWait(step) && (word.flags & CU_STREAM_WAIT_VALUE_FLUSH) != 0),
            CUDA_ERROR_NOT_SUPPORTED);
    const unsigned bytes = wordBytes(step);
    const Allocation& allocation = at(memory.find(word.address));
    require(bytes != 0 && word.address % bytes == 0 &&
            allocation.kind != Allocation::Kind::Managed &&
            allocation.range.contains(Range{word.address, bytes}) &&
            word.flags <= (isWait(step) ? CU_STREAM_WAIT_VALUE_NOR : 0));
  }
}

TaskPtr createWordTask(Memory& memory, const Context& context, const WordSteps& words) {
  std::vector<Step> steps;
  for (const CUstreamBatchMemOpParams& step : words.steps) {
    const uint64_t address = step.waitValue.address;
    if (wordBytes(step) != 0)
      steps.push_back({step, memory.bytesAt(at(memory.find(address)), address)});
  }
  return std::make_shared<WordTask>(context, std::move(steps));
}

}  // namespace lockstep::device
