// A call whose work is one function, which hands out its loops to the device's threads.
#pragma once

#include "libs/common/arrays.h"
#include "libs/common/device.h"

namespace lockstep::libs {

using Int = int64_t;
using abi::Crew;
using Job = std::function<void(const Crew&)>;
/// Names the operands when the call's turn has come.
using JobPlan = std::function<Job(const Reach&)>;

/// Calls `visit(begin, end)` for parts of a range, in which an item takes about `cost` steps.
void shareRange(const Crew& crew, Int count, Int cost, const std::function<void(Int, Int)>& visit);

template <class Visit>
void shareItems(const Crew& crew, Int count, Int cost, Visit visit) {
  shareRange(crew, count, cost, [&](Int begin, Int end) {
    for (Int item = begin; item < end; ++item) visit(item);
  });
}

/// Memory that NVIDIA's library would write to. Ours needs none, but a GPU does.
void claimWorkspace(const Reach& reach, const char* name, const void* place, uint64_t bytes);

struct Signature {
  const char* name;
  std::string_view parameters;
};

/// Stands for the handle of a call that has none.
constexpr struct NoHandle {
} handle;

/// A call in progress. A library gives its own statuses.
class JobCall {
 public:
  struct Statuses {
    int invalid, unsupported, failed;
  };

  JobCall(const char* name, CUstream stream, Statuses statuses)
      : name_(name), stream_(stream), statuses_(statuses) {}

  const char* name() const { return name_; }
  CUstream stream() const { return stream_; }

  /// Each refuses the call unless its condition holds, and says why.
  void expectValid(bool isValid, const char* argument) const;
  void expect(bool holds, const char* reason) const;
  void expectSupport(bool isSupported, const char* reason) const;
  void expectFit(bool fits) const;
  void expectTypes(bool areSupported) const;
  /// For a pointer that the host is about to use.
  void expectOnHost(const char* argument, const void* pointer) const;
  void expectWorkspace(uint64_t given, uint64_t needed, int otherwise) const;

  void issue(JobPlan plan, abi::Work onGpu = {}) const;
  void wait() const;

 private:
  const char* name_;
  CUstream stream_;
  Statuses statuses_;
};

template <int kInvalid>
constexpr auto createDefault = []<class T>(T** made) { pointee<kInvalid>(made) = new T(); };

}  // namespace lockstep::libs
