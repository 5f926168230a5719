// How cuBLAS, cuFFT and cuRAND put work into a stream of the CPU device.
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

/// Pieces that may run in any order, and at the same time.
struct Stage {
  uint64_t pieces = 0;
  std::function<void(uint64_t piece)> run;
  Work onGpu = {};
};

struct LibraryCall {
  const char* name;  ///< "cublasSgemm". It lasts as long as the process.
  /// Gives the stages in order. It runs under the device's lock, once for each launch of a graph.
  std::function<std::vector<Stage>(const Locate&, uint32_t threads)> plan;
};

/// The CPU device exports a function of this type under this name.
using IssueLibraryCall = CUresult(CUstream, const LibraryCall&);
constexpr const char* kIssueLibraryCallSymbol = "lockstepIssueLibraryCall";

}  // namespace lockstep::abi
