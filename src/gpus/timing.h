// How fast a GPU is. bench/calibrate.cu measures these, and prints a file for measured/.
#pragma once

namespace lockstep::gpus {

struct Timing {
  // The cycles until a load's value has come, from each place.
  double l1Cycles, l2Cycles, memoryCycles, busCycles;
  /// From the end of a block to the start of the next in its place.
  double turnaroundCycles;
  /// Data that is read again and again stays in the L2 cache up to this size.
  double keptBytes;

  // What the whole chip does in a second. A line is a request's part within 128 aligned bytes.
  double blocks;
  double l2ReadBytes, l2ReadLines, l2WrittenBytes, l2WrittenLines;
  double memoryBytes, memoryLines;
  double integerAtomics, floatAtomics;  ///< On one address.
  double mmaOperations;                 ///< In half precision, by a kernel's own instructions.
  double sgemmOperations, dgemmOperations, hgemmOperations;  ///< By cuBLAS.

  // Bytes in a second between host and device.
  double pinnedBytes, pageableBytes;
  double prefetchedBytes, faultedBytes;  ///< Of managed memory.

  // The seconds that a call keeps the host.
  double launchCall, copyCall, eventCall, libraryCall, graphCall, allocationCall;
  double pinningOfByte;

  // Seconds on the device.
  double roundTrip;  ///< From a call to the start of its work, plus from the end to a waiting host.
  double leastKernel, leastNode, leastCopy, leastEvent, leastHostFunction, leastFault;
};

}  // namespace lockstep::gpus
