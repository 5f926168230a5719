// Notes the copies, launches and waits that a process asks of the driver, on either device.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>

#include "runtime/driver/driver.h"
#include "tools/lines/call_stack.h"
#include "tools/profile/report.h"
#include "tools/profile/timeline/predictor.h"

namespace lockstep::profile {

/// What a library's call reads and writes, which is known only when its turn has come.
struct Traffic {
  std::atomic<uint64_t> read = 0, written = 0;
};

struct Operation {
  Action action;
  std::string name;
  CUstream stream = nullptr;
  bool blocking = false;
  uint64_t bytes = 0;
  bool pageable = false;
  /// Of a blocking copy between host and device that may turn out to change nothing.
  const void* host = nullptr;
  CUdeviceptr device = 0;
  std::shared_ptr<const Traffic> traffic;
};

class TimelineRecorder {
 public:
  explicit TimelineRecorder(const driver::Driver& real);

  /// Makes the call, and notes it unless it fails or its stream is being captured.
  CUresult record(const Operation& operation, const std::function<CUresult()>& call);

  /// Collects the times that are outstanding. A context's events go when the context does.
  void settle();

  Timeline finish();

  const driver::Driver real;

 private:
  /// One event of each context, at a known time on the host's clock.
  struct Origin {
    CUevent event = nullptr;
    double time = 0;
  };

  struct Measurement {
    Origin origin;
    CUevent begin = nullptr;
    CUevent end = nullptr;
    uint32_t call = 0;
    size_t event = 0;
  };

  /// What the CPU device tells of a call only when it has done its work.
  struct Pending {
    std::shared_ptr<const Predictor::Outcome> outcome;
    std::shared_ptr<const Traffic> traffic;
    uint32_t call = 0;
    size_t event = 0;
  };

  CUresult makeAndNote(const Operation& operation, const std::function<CUresult()>& call);
  double now() const;
  CUevent mark(CUstream stream) const;
  Origin originOfContext(CUstream stream);
  bool changesNothing(const Operation& operation);
  uint32_t callFor(const Operation& operation, lines::CallStack stack);
  void note(uint32_t call, size_t event, double start, double duration);
  void collect(size_t keep);
  void takePending(bool isAll);

  Predictor* predictor_ = nullptr;  ///< On the CPU device.
  std::mutex mutex_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Timeline timeline_;
  std::vector<lines::CallStack> stacks_;  ///< Beside timeline_.calls.
  std::map<std::tuple<lines::CallStack, Action, std::string, uint32_t, bool>, uint32_t> calls_;
  std::map<unsigned long long, uint32_t> streams_;
  std::set<std::tuple<const void*, CUdeviceptr, uint64_t>> copied_;
  std::map<CUcontext, Origin> origins_;
  std::deque<Measurement> outstanding_;
  std::deque<Pending> pending_;
};

}  // namespace lockstep::profile
