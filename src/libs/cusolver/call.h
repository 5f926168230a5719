// A routine states a problem, and a call either measures that or runs it.
#pragma once

#include <cusolverDn.h>

#include <optional>

#include "libs/common/job.h"

struct cusolverDnContext {
  cudaStream_t stream = nullptr;
  cusolverDeterministicMode_t mode = CUSOLVER_DETERMINISTIC_RESULTS;
};

namespace lockstep::libs::solver {

/// A view that passes for a pointer to any of LAPACK's types.
struct Place : Matrix {
  template <class T>
  operator T*() const {
    return as<T>();
  }
};

/// One problem of a batch, while it is planned.
struct Item {
  const Reach& reach;
  Int index;

  Place find(Array array, Use use) const;
};

struct Rule {
  const char* argument;
  bool isMet;
};

/// Gives `info`.
using Solver = std::function<int()>;

struct Problem {
  cudaDataType type;
  std::vector<Rule> rules;
  Int workspace;    ///< In elements.
  double products;  ///< Roughly, for one item.
  std::function<Solver(const Item&)> plan;
  Int count = 1;
  bool sharesInfo = false;    ///< Among a batch.
  bool writesToHost = false;  ///< So the call waits.
};

Problem batch(Problem each, Int count);

class Call : public JobCall {
 public:
  Call(Signature signature, cusolverDnHandle_t context);
  Call(Signature signature, NoHandle, CUstream stream = nullptr);

  void measure(const Problem& problem, int* elements) const;
  void measure(const Problem& problem, size_t* bytes) const;
  /// As on a GPU, it uses the workspace that it needs even if it is told of less.
  void run(const Problem& problem, int* info, std::optional<const void*> work = {},
           std::optional<Int> elements = {}) const;
  /// NVIDIA's getrf tells of an invalid argument in `info` alone.
  void runLeniently(const Problem& problem, int* info, const void* work) const;
  void runInBytes(const Problem& problem, int* info, void* work, size_t bytes) const;

 private:
  /// Also sets `info` to minus the position of the invalid argument.
  void validate(const Problem& problem, int* info = nullptr) const;

  std::string_view parameters_;
};

}  // namespace lockstep::libs::solver
