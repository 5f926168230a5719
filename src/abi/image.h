// The device code in an object or executable, as the runtime finds it. Users keep these files.
//
// An image starts with a line that names its format. Format 1 goes on with the portable PTX and a
// NUL. Format 2 then adds the PTX that is tuned for GPUs, and a NUL. That text starts with a line
// for each kernel that has a merged form:
//
//   // merged KERNEL FACTOR PARAMETERS DYNAMIC_COPIES WAVES
//
// The merged form is the kernel KERNEL$merged. After KERNEL's PARAMETERS it takes two 32-bit words:
// the x extent of the grid that the program asked for, and the distance between the DYNAMIC_COPIES
// copies of dynamic shared memory. Along x, each of its first `extent / FACTOR` blocks does the
// work of FACTOR blocks, and each of the `extent % FACTOR` after them does the work of one. It is
// worth launching if its blocks fill the GPU WAVES times.
#pragma once

#include <string_view>

namespace lockstep::abi {

constexpr std::string_view kImageMark = "// lockstep-image ";
constexpr std::string_view kPortableFormat = "1\n", kTunedFormat = "2\n";

constexpr std::string_view kMergedMark = "// merged ";
constexpr std::string_view kMergedSuffix = "$merged";

/// A kernel with more parameters has no merged form.
constexpr unsigned kMostMergedParameters = 62;

/// Divides the distance between the copies, so that they all start in the same bank.
constexpr unsigned kDynamicCopyAlignment = 128;

/// The lines about merged forms.
constexpr std::string_view manifestOf(std::string_view tunedPtx) {
  size_t end = 0;
  while (tunedPtx.substr(end).starts_with(kMergedMark)) end = tunedPtx.find('\n', end) + 1;
  return tunedPtx.substr(0, end);
}

}  // namespace lockstep::abi
