// How cuBLAS and the other libraries put work into a stream of the CPU device.
//
// What a call touches can depend on device memory: a batch is an array of pointers, and C is read
// only if *beta is not zero. So a call is planned when its turn has come. It then asks for each
// operand, which lets the device check the address and tell its observer, and answers with pieces
// of work for the device's own threads.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace lockstep::abi {

/// Rows of bytes, at the program's addresses. It is not empty.
struct Operand {
  const char* name;  ///< Of the parameter: "A". It lasts as long as the process.
  uint64_t address = 0, rowBytes = 0, rows = 1, pitch = 0;
  uint32_t alignment = 1;
  bool isRead = false, isWritten = false;
  bool isExplained = false;  ///< A tool has told the user of a fault in it.
};

/// Gives the place where the host finds an operand's bytes. Throws if a GPU could not reach them.
using Locate = std::function<std::byte*(const Operand&)>;

/// What a GPU would have to do for a stage, beyond reading and writing the operands once.
struct Work {
  enum class Precision { Single, Double, Tf32, Half, Byte };

  double operations = 0;
  Precision precision = Precision::Single;
  double furtherBytes = 0;
};

/// A mistake that shows only in the data, or in what others do. A plan may throw it, or a
/// stage that is led.
struct Misuse : std::runtime_error {
  enum class Kind { Index, Disagreement };

  Misuse(Kind misuse, const std::string& what, std::string help)
      : runtime_error(what), kind(misuse), advice(std::move(help)) {}

  Kind kind;
  std::string advice;
  bool isExplained = false;  ///< A tool has told the user.
};

using Piece = std::function<void(uint64_t piece)>;

/// The device's threads, as the one that leads a stage sees them.
struct Crew {
  uint32_t threads;
  /// Returns when every piece has ended.
  std::function<void(uint64_t pieces, Piece)> share;
  bool mustGiveUp = false;  ///< The stage was stuck, and so is all else: it must throw.
};

/// A stage is stuck if it has long been waiting for something that only this process can do.
enum class Progress { Done, Waiting, Stuck };

/// Either pieces that may run in any order and at the same time, or a function that one thread
/// calls until it is done. Between those calls other work gets its turn.
struct Stage {
  uint64_t pieces = 0;
  Piece run;
  Work onGpu = {};
  std::function<Progress(const Crew&)> lead;
};

struct LibraryCall {
  const char* name;  ///< "cublasSgemm". It lasts as long as the process.
  /// Gives the stages in order. It runs under the device's lock, once for each launch of a graph.
  std::function<std::vector<Stage>(const Locate&, uint32_t threads)> plan;
  bool waitsForOthers = false;  ///< For calls that the program may have yet to make.
};

/// The CPU device exports a function of this type under this name.
using IssueLibraryCall = CUresult(CUstream, const LibraryCall&);
constexpr const char* kIssueLibraryCallSymbol = "lockstepIssueLibraryCall";

}  // namespace lockstep::abi
