#include "device/units/library_task.h"

#include "device/units/copy_plan.h"
#include "device/units/page_table.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kMostPiecesAtOnce = 64;

/// Any exception ends the context's work, as a kernel's fault does.
template <class Work>
void guarded(Context& context, const char* call, Work work) {
  try {
    work();
  } catch (const Failure& failure) {
    context.fault = failure.result;
  } catch (const abi::Misuse& misuse) {
    const bool isIndex = misuse.kind == abi::Misuse::Kind::Index;
    const CUresult fault = isIndex ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_LAUNCH_FAILED;
    if (context.fault.exchange(fault) == CUDA_SUCCESS && !misuse.isExplained)
      report(tr("{0} failed: {1}; {2}", call, misuse.what(), misuse.advice));
  } catch (const std::exception& error) {
    if (context.fault.exchange(CUDA_ERROR_LAUNCH_FAILED) == CUDA_SUCCESS)
      report(tr("{0} failed: {1}", call, error.what()));
  }
}

class StageTask : public Task {
 public:
  StageTask(Context& context, const char* call, abi::Stage stage, uint32_t seats)
      : context_(context),
        call_(call),
        run_(std::move(stage.run)),
        pieces_(stage.pieces, seats, kMostPiecesAtOnce) {}

  uint64_t unclaimed() const override {
    return context_.fault == CUDA_SUCCESS ? pieces_.unclaimed() : 0;
  }

  void run(Seat& seat) override {
    while (context_.fault == CUDA_SUCCESS && !seat.shouldLeave()) {
      const auto claimed = pieces_.claim(seat.index);
      if (!claimed) return;
      guarded(context_, call_, [&] {
        for (uint64_t piece = claimed->begin; piece < claimed->end(); ++piece) run_(piece);
      });
    }
  }

  void conclude() override { run_ = nullptr; }

 private:
  Context& context_;
  const char* call_;
  abi::Piece run_;
  Pieces pieces_;
};

class LeadTask : public Task {
 public:
  LeadTask(Scheduler& scheduler, Context& context, const char* call, abi::Stage stage)
      : scheduler_(scheduler), context_(context), call_(call), lead_(std::move(stage.lead)) {}

  uint64_t unclaimed() const override {
    return !isRunning_ && progress_ != abi::Progress::Done && context_.fault == CUDA_SUCCESS;
  }

  void run(Seat& seat) override {
    if (isRunning_.exchange(true)) return;
    const auto share = [&](uint64_t pieces, abi::Piece piece) {
      if (pieces == 1) return piece(0);
      const std::lock_guard lock(scheduler_.mutex());
      Seat own = {seat.index};
      scheduler_.runNested(
          std::make_shared<StageTask>(context_, call_, abi::Stage{pieces, std::move(piece)},
                                      scheduler_.seatCount()),
          own);
      if (const CUresult fault = context_.fault) fail(fault);
    };
    if (progress_ != abi::Progress::Done && context_.fault == CUDA_SUCCESS) {
      guarded(context_, call_,
              [&] { progress_ = lead_({scheduler_.seatCount(), share, mustGiveUp_}); });
    }
    isRunning_ = false;
  }

  bool isSerial() const override { return true; }
  bool isStuck() const override { return progress_ == abi::Progress::Stuck; }
  void giveUp() override { mustGiveUp_ = true; }
  void conclude() override { lead_ = nullptr; }

 private:
  Scheduler& scheduler_;
  Context& context_;
  const char* call_;
  std::function<abi::Progress(const abi::Crew&)> lead_;
  std::atomic<abi::Progress> progress_ = abi::Progress::Waiting;
  std::atomic<bool> isRunning_ = false, mustGiveUp_ = false;
};

std::string explainStray(Memory& memory, const char* call, const char* name, Range range) {
  const std::string address = addressText(range.begin);
  if (const Allocation* allocation = memory.find(range.begin)) {
    return tr(
        "{0} needs {1} bytes of `{2}`, but its allocation ends after {3}: check the sizes, the "
        "leading dimension and the strides",
        call, range.bytes, name, allocation->range.end() - range.begin);
  }
  if (memory.space().deviceRange().contains(range.begin)) {
    return tr("{0} was given {1} for `{2}`, which is {3}", call, address, name,
              memory.describe(range.begin));
  }
  if (isMappedOnHost(range.begin)) {
    return tr(
        "{0} was given {1} for `{2}`, which is host memory: it needs a pointer from cudaMalloc, "
        "cudaMallocManaged or cudaHostAlloc",
        call, address, name);
  }
  return tr("{0} was given {1} for `{2}`, which is neither device nor host memory", call, address,
            name);
}

class LibraryTask : public Task {
 public:
  LibraryTask(Memory& memory, Scheduler& scheduler, Context& context, abi::LibraryCall call)
      : memory_(memory), scheduler_(scheduler), context_(context), call_(std::move(call)) {}

  TaskPtr nextSequel() override {
    if (call_.plan && context_.fault == CUDA_SUCCESS) {
      const abi::Locate locate = [this](const abi::Operand& operand) { return find(operand); };
      guarded(context_, call_.name, [&] { stages_ = call_.plan(locate, scheduler_.seatCount()); });
    }
    call_.plan = nullptr;
    if (next_ == stages_.size()) return nullptr;
    abi::Stage& stage = stages_[next_++];
    if (stage.lead)
      return std::make_shared<LeadTask>(scheduler_, context_, call_.name, std::move(stage));
    return std::make_shared<StageTask>(context_, call_.name, std::move(stage),
                                       scheduler_.seatCount());
  }

 private:
  std::byte* find(const abi::Operand& operand) const {
    const auto refuse = [&](CUresult result, const std::string& reason) {
      operand.isExplained ? fail(result) : fail(result, reason);
    };
    const Range range = {operand.address, (operand.rows - 1) * operand.pitch + operand.rowBytes};
    const Allocation* allocation = memory_.find(range.begin);
    if (allocation == nullptr || !allowsAccess(memory_, *allocation, range, operand.isWritten))
      refuse(CUDA_ERROR_ILLEGAL_ADDRESS, explainStray(memory_, call_.name, operand.name, range));
    if (!mayReach(context_, *allocation)) {
      fail(CUDA_ERROR_ILLEGAL_ADDRESS, tr("{0} was given another device's memory for `{1}`: call "
                                          "cudaDeviceEnablePeerAccess first, "
                                          "or copy the data",
                                          call_.name, operand.name));
    }
    if (range.begin % operand.alignment != 0) {
      refuse(CUDA_ERROR_MISALIGNED_ADDRESS,
             tr("{0} was given {1} for `{2}`, which must be aligned to {3} bytes", call_.name,
                addressText(range.begin), operand.name, operand.alignment));
    }
    return memory_.bytesAt(*allocation, range.begin);
  }

  Memory& memory_;
  Scheduler& scheduler_;
  Context& context_;
  abi::LibraryCall call_;
  std::vector<abi::Stage> stages_;
  size_t next_ = 0;
};

}  // namespace

TaskPtr createLibraryTask(Memory& memory, Scheduler& scheduler, Context& context,
                          abi::LibraryCall call) {
  return std::make_shared<LibraryTask>(memory, scheduler, context, std::move(call));
}

}  // namespace lockstep::device
