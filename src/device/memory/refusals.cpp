#include "device/memory/refusals.h"

#include <algorithm>
#include "device/base/failure.h"
#include "device/base/observer.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

std::string describeStray(const Memory& memory, uint64_t address) {
  if (memory.space().deviceRange().contains(address)) return memory.describe(address);
  if (address == 0) return tr("a null pointer");
  return isMappedOnHost(address) ? tr("in host memory") : tr("in neither device nor host memory");
}

}  // namespace

template <class... Arguments>
void Refusals::refuse(const char* message, const Arguments&... arguments) {
  const bool isTold = observer().settings.explainsRefusals;
  if (!isTold && explained_.insert(message).second) report(tr(message, arguments...));
  fail(CUDA_ERROR_INVALID_VALUE);
}

void Refusals::refuseAccess(const char* side, Range range) {
  const Allocation* allocation = memory_.find(range.begin);
  if (allocation != nullptr && allocation->isKernelHeap) {
    refuse(N_("{0} is memory that a kernel got from malloc or new, which only kernels can use, so "
              "the call did nothing"),
           tr(side));
  }
  if (allocation != nullptr && !allocation->range.contains(range)) {
    refuse(N_("{0} needs {1} bytes, but its allocation ends after {2}, so the call did nothing: "
              "check both sizes, which count bytes"),
           tr(side), range.bytes, allocation->range.end() - range.begin);
  }
  if (!memory_.space().deviceRange().contains(range.begin) && isMappedOnHost(range.begin)) {
    refuse(N_("{0} must be device memory, but {1} is host memory, so the call did nothing: check "
              "its arguments, their order and a copy's direction"),
           tr(side), addressText(range.begin));
  }
  refuse(N_("{0} is {1}, which is {2}, so the call did nothing"), tr(side),
         addressText(range.begin), describeStray(memory_, range.begin));
}

Allocation& Refusals::freeable(uint64_t address, std::initializer_list<Allocation::Kind> kinds) {
  Allocation* allocation = memory_.find(address);
  if (allocation == nullptr || allocation->range.begin != address || allocation->internal ||
      std::ranges::count(kinds, allocation->kind) == 0) {
    refuseFree(address);
  }
  return *allocation;
}

void Refusals::refuseFree(uint64_t address) {
  const Allocation* allocation = memory_.find(address);
  if (allocation == nullptr) {
    refuse(N_("the program tried to free {0}, which is {1}"), addressText(address),
           describeStray(memory_, address));
  }
  if (allocation->range.begin != address) {
    refuse(N_("the program tried to free {0}, which is {1} bytes past the start of its allocation"),
           addressText(address), address - allocation->range.begin);
  }
  refuse(N_("the program tried to free {0} with the wrong call: cudaFree is for cudaMalloc and "
            "cudaMallocManaged, cudaFreeHost is for pinned memory, and a variable is never freed"),
         addressText(address));
}

}  // namespace lockstep::device
