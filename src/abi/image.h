// The device code in an object or executable, as the runtime finds it. Users keep these files.
//
// An image starts with a line that names its format. Each text after that line ends with a NUL.
//
//   Format 1: portable PTX.
//   Format 2: portable PTX, then the PTX that is tuned for GPUs.
//   Format 3: such a pair for each architecture, the newest first, and then an empty text. The
//             tuned PTX may be empty. The `.target` of a pair's PTX names its architecture.
//
// So a driver that is given a whole image sees the PTX of the newest architecture.
//
// Tuned PTX starts with a line for each kernel that has a merged form:
//
//   // merged KERNEL FACTOR PARAMETERS DYNAMIC_COPIES WAVES
//
// The merged form is the kernel KERNEL$merged. After KERNEL's PARAMETERS it takes two 32-bit words:
// the x extent of the grid that the program asked for, and the distance between the DYNAMIC_COPIES
// copies of dynamic shared memory. Along x, each of its first `extent / FACTOR` blocks does the
// work of FACTOR blocks, and each of the `extent % FACTOR` after them does the work of one. It is
// worth launching if its blocks fill the GPU WAVES times.
#pragma once

#include <charconv>
#include <string_view>

namespace lockstep::abi {

constexpr std::string_view kImageMark = "// lockstep-image ";
constexpr std::string_view kPortableFormat = "1\n", kTunedFormat = "2\n", kListFormat = "3\n";

/// The `.target` of some PTX. Of those that a device can run, it takes the greatest.
struct Target {
  int number = 0;
  bool isExact = false;  ///< Like sm_90a, which later GPUs cannot run.

  bool runsOn(int device) const { return isExact ? number == device : number <= device; }
  friend auto operator<=>(const Target&, const Target&) = default;
};

inline Target targetOf(std::string_view ptx) {
  constexpr std::string_view kDirective = "\n.target sm_";
  Target target;
  if (const size_t at = ptx.find(kDirective); at != std::string_view::npos) {
    const char* end = ptx.data() + ptx.size();
    const char* suffix =
        std::from_chars(ptx.data() + at + kDirective.size(), end, target.number).ptr;
    target.isExact = suffix != end && *suffix == 'a';
  }
  return target;
}

/// A function of the CPU device, without arguments, that a program with code for sm_90a calls.
constexpr const char* kExpectClustersSymbol = "lockstepExpectClusters";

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
