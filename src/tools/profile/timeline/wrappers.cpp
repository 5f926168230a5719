// lib64/liblockstep-timeline.so. While a program is profiled, the driver's loader hands it the
// table of driver calls, and it puts a recording wrapper in place of each copy, launch and wait.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "abi/library_call.h"
#include "support/catalogue.h"
#include "support/error.h"
#include "tools/profile/json.h"
#include "tools/profile/timeline/timeline_recorder.h"

namespace lockstep::profile {
namespace {

using driver::Driver;

/// The table's entries are plain functions, so their state is global. It is never destroyed, since
/// programs call the driver from their own destructors.
TimelineRecorder* recorder;
pid_t recordedProcess;

/// Wraps one entry. `Describe` takes as many leading arguments as it needs, and the stream is found
/// by its type: a call without one blocks.
template <auto entry, class Describe, class... Arguments>
void replace(CUresult (*&slot)(Arguments...)) {
  if (recorder->real.*entry == nullptr) return;
  slot = [](Arguments... arguments) {
    Operation operation = Describe()(arguments...);
    const auto takeStream = [&]<class T>(const T& argument) {
      if constexpr (std::is_same_v<T, CUstream>) operation.stream = argument;
    };
    (takeStream(arguments), ...);
    constexpr bool kHasStream = (std::is_same_v<Arguments, CUstream> || ...);
    if (operation.action != Action::Launch && !kHasStream) operation.blocking = true;
    if (!operation.blocking) operation.host = nullptr;
    return recorder->record(operation, [&] { return (recorder->real.*entry)(arguments...); });
  };
}

template <auto... entries, class Describe>
void wrap(Driver& table, Describe) {
  (replace<entries, Describe>(table.*entries), ...);
}

/// Measurements must be collected before their context goes.
template <auto entry>
void settleBefore(Driver& table) {
  table.*entry = [](auto argument) {
    recorder->settle();
    return (recorder->real.*entry)(argument);
  };
}

bool isOnHost(CUdeviceptr address) {
  unsigned type = CU_MEMORYTYPE_HOST;
  recorder->real.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  return type == CU_MEMORYTYPE_HOST;
}

bool isOnHost(CUmemorytype type, CUdeviceptr address) {
  return type == CU_MEMORYTYPE_UNIFIED ? isOnHost(address) : type == CU_MEMORYTYPE_HOST;
}

bool isPageable(const void* address) {
  unsigned type = 0;
  return recorder->real.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                              reinterpret_cast<CUdeviceptr>(address)) !=
         CUDA_SUCCESS;
}

Operation copy(bool toHost, bool fromHost, uint64_t bytes) {
  Operation operation = toHost && fromHost ? Operation{Action::OnHost, N_("copy on the host")}
                        : toHost           ? Operation{Action::ToHost, N_("copy to the host")}
                        : fromHost         ? Operation{Action::ToDevice, N_("copy to the device")}
                                           : Operation{Action::OnDevice, N_("copy on the device")};
  operation.bytes = bytes;
  return operation;
}

Operation between(Operation copy, const void* host, CUdeviceptr device) {
  if (crossesBus(copy.action)) {
    copy.pageable = isPageable(host);
    copy.host = host;
    copy.device = device;
  }
  return copy;
}

template <class Box>
Operation copyOfBox(const Box* box) {
  if (box == nullptr) return copy(false, false, 0);
  uint64_t bytes = box->WidthInBytes * box->Height;
  if constexpr (requires { box->Depth; }) bytes *= box->Depth;
  const bool toHost = isOnHost(box->dstMemoryType, box->dstDevice);
  Operation operation = copy(toHost, isOnHost(box->srcMemoryType, box->srcDevice), bytes);
  const void* host = toHost ? box->dstHost : box->srcHost;
  if ((toHost ? box->dstMemoryType : box->srcMemoryType) != CU_MEMORYTYPE_HOST)
    host = reinterpret_cast<const void*>(toHost ? box->dstDevice : box->srcDevice);
  operation.pageable = crossesBus(operation.action) && isPageable(host);
  return operation;
}

Operation fill(uint64_t bytes) {
  return {.action = Action::Fill, .name = N_("fill"), .bytes = bytes};
}

Operation launch(CUfunction function, CUstream stream = nullptr) {
  const char* symbol = "kernel";
  recorder->real.cuFuncGetName(&symbol, function);
  return {Action::Launch, symbol, stream};
}

void wrapCopies(Driver& table) {
  wrap<&Driver::cuMemcpyHtoD, &Driver::cuMemcpyHtoDAsync>(
      table, [](CUdeviceptr to, const void* from, size_t bytes, auto...) {
        return between(copy(false, true, bytes), from, to);
      });
  wrap<&Driver::cuMemcpyDtoH, &Driver::cuMemcpyDtoHAsync>(
      table, [](void* to, CUdeviceptr from, size_t bytes, auto...) {
        return between(copy(true, false, bytes), to, from);
      });
  wrap<&Driver::cuMemcpyDtoD, &Driver::cuMemcpyDtoDAsync>(
      table, [](auto, auto, size_t bytes, auto...) { return copy(false, false, bytes); });
  wrap<&Driver::cuMemcpyPeer, &Driver::cuMemcpyPeerAsync>(
      table,
      [](auto, auto, auto, auto, size_t bytes, auto...) { return copy(false, false, bytes); });
  wrap<&Driver::cuMemcpy, &Driver::cuMemcpyAsync>(
      table, [](CUdeviceptr to, CUdeviceptr from, size_t bytes, auto...) {
        const bool toHost = isOnHost(to);
        return between(copy(toHost, isOnHost(from), bytes),
                       reinterpret_cast<const void*>(toHost ? to : from), toHost ? from : to);
      });
  wrap<&Driver::cuMemcpy2D, &Driver::cuMemcpy2DAsync, &Driver::cuMemcpy2DUnaligned,
       &Driver::cuMemcpy3D, &Driver::cuMemcpy3DAsync>(
      table, [](const auto* box, auto...) { return copyOfBox(box); });
  wrap<&Driver::cuMemcpyHtoA>(
      table, [](auto, auto, auto, size_t bytes) { return copy(false, true, bytes); });
  wrap<&Driver::cuMemcpyAtoH>(
      table, [](auto, auto, auto, size_t bytes) { return copy(true, false, bytes); });
}

void wrapFills(Driver& table) {
  wrap<&Driver::cuMemsetD8, &Driver::cuMemsetD8Async, &Driver::cuMemsetD16,
       &Driver::cuMemsetD16Async, &Driver::cuMemsetD32, &Driver::cuMemsetD32Async>(
      table, [](auto, auto value, size_t count, auto...) { return fill(sizeof value * count); });
  wrap<&Driver::cuMemsetD2D8, &Driver::cuMemsetD2D8Async, &Driver::cuMemsetD2D16,
       &Driver::cuMemsetD2D16Async, &Driver::cuMemsetD2D32, &Driver::cuMemsetD2D32Async>(
      table, [](auto, auto, auto value, size_t width, size_t rows, auto...) {
        return fill(sizeof value * width * rows);
      });
}

void wrapLaunchesAndWaits(Driver& table) {
  wrap<&Driver::cuLaunchKernel, &Driver::cuLaunchCooperativeKernel>(
      table, [](CUfunction function, auto...) { return launch(function); });
  wrap<&Driver::cuLaunchKernelEx>(
      table, [](const CUlaunchConfig* how, CUfunction function, auto...) {
        return launch(function, how != nullptr ? how->hStream : nullptr);
      });
  wrap<&Driver::cuGraphLaunch>(table,
                               [](auto...) { return Operation{Action::Graph, N_("graph")}; });
  wrap<&Driver::cuCtxSynchronize>(
      table, [] { return Operation{Action::Wait, N_("wait for the device")}; });
  wrap<&Driver::cuStreamSynchronize>(table, [](auto) {
    return Operation{.action = Action::Wait, .name = N_("wait for a stream"), .blocking = true};
  });
  wrap<&Driver::cuEventSynchronize, &Driver::cuStreamWaitEvent>(
      table, [](auto...) { return Operation{Action::Wait, N_("wait for an event")}; });
  settleBefore<&Driver::cuCtxDestroy>(table);
  settleBefore<&Driver::cuDevicePrimaryCtxReset>(table);
  settleBefore<&Driver::cuDevicePrimaryCtxRelease>(table);
}

void submitTimeline() try {
  if (getpid() == recordedProcess) submit({.timeline = recorder->finish()}, "timeline");
} catch (const std::exception& error) {
  report(error.what());
}

}  // namespace

/// An earlier release's executable has fewer `bytes` of the table.
extern "C" [[gnu::visibility("default")]] void lockstepWrapDriver(Driver* stored, size_t bytes) {
  Driver table = {};
  bytes = std::min(bytes, sizeof table);
  std::memcpy(&table, stored, bytes);
  if (recorder == nullptr) {
    recorder = new TimelineRecorder(table);
    recordedProcess = getpid();
    std::atexit(submitTimeline);
  }
  wrapCopies(table);
  wrapFills(table);
  wrapLaunchesAndWaits(table);
  std::memcpy(stored, &table, bytes);
}

/// Executables that do not tell their table's size call this.
extern "C" [[gnu::visibility("default")]] void lockstepRecordTimeline(Driver* stored) {
  constexpr size_t kBytes = offsetof(Driver, cuInit) + 262 * sizeof(void*);
  static_assert(offsetof(Driver, cuUserObjectCreate) == kBytes, "new calls go at the table's end");
  lockstepWrapDriver(stored, kBytes);
}

extern "C" [[gnu::visibility("default")]] CUresult lockstepRecordLibraryCall(
    CUstream stream, const abi::LibraryCall& call, abi::IssueLibraryCall* issue) {
  const auto traffic = std::make_shared<Traffic>();
  const auto counting = [traffic, plan = call.plan](const abi::Locate& locate, uint32_t threads) {
    const auto counted = [&](const abi::Operand& operand) {
      if (operand.isRead) traffic->read += operand.rows * operand.rowBytes;
      if (operand.isWritten) traffic->written += operand.rows * operand.rowBytes;
      return locate(operand);
    };
    return plan(counted, threads);
  };
  return recorder->record(
      {.action = Action::Launch, .name = call.name, .stream = stream, .traffic = traffic},
      [&] { return issue(stream, {call.name, counting}); });
}

}  // namespace lockstep::profile
