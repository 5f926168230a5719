#include "libs/mpi/mirror.h"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/driver/driver.h"
#include "support/platform/library_loads.h"
#include "support/terminal.h"

namespace lockstep::mpi {
namespace {

constexpr uintptr_t kAlignment = 64;

struct Place {
  unsigned type = 0, isManaged = 0;
  int device = 0;
  CUcontext context = nullptr;

  bool isOnDevice() const { return type == CU_MEMORYTYPE_DEVICE && isManaged == 0; }
};

Place placeOf(CUdeviceptr address) {
  Place place;
  CUpointer_attribute questions[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT};
  void* answers[] = {&place.type, &place.isManaged, &place.device,
                     static_cast<void*>(&place.context)};
  driver::load().cuPointerGetAttributes(std::size(questions), questions, answers, address);
  return place;
}

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "?";
  driver::load().cuGetErrorName(result, &name);
  reportFormatted(N_("MPI cannot copy a buffer on the device (%s): the count may be too large for "
                     "the allocation, or a kernel may have failed"),
                  name);
  throw Failure{MPI_ERR_BUFFER};
}

/// A stream of our own in the current context. A reset gives a context a new number.
CUstream ownStream() {
  static std::mutex mutex;
  static auto& streams = *new std::map<unsigned long long, CUstream>;
  unsigned long long context = 0;
  check(driver::load().cuCtxGetId(nullptr, &context));
  const std::lock_guard lock(mutex);
  CUstream& stream = streams[context];
  if (stream == nullptr) check(driver::load().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

struct ContextScope {
  explicit ContextScope(CUcontext context) { check(driver::load().cuCtxPushCurrent(context)); }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    CUcontext popped = nullptr;
    driver::load().cuCtxPopCurrent(&popped);
  }
};

CUresult copyRows(const Rows& rows, CUdeviceptr device, void* host, bool toDevice,
                  CUstream stream) {
  const driver::Driver& cuda = driver::load();
  if (rows.height == 1) {
    return toDevice ? cuda.cuMemcpyHtoDAsync(device, host, rows.width, stream)
                    : cuda.cuMemcpyDtoHAsync(host, device, rows.width, stream);
  }
  CUDA_MEMCPY2D box = {};
  box.srcMemoryType = toDevice ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  box.dstMemoryType = toDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  box.srcHost = box.dstHost = host;
  box.srcDevice = box.dstDevice = device;
  box.srcPitch = box.dstPitch = rows.pitch;
  box.WidthInBytes = rows.width;
  box.Height = rows.height;
  return cuda.cuMemcpy2DAsync(&box, stream);
}

}  // namespace

bool mayHaveDeviceMemory() {
  static std::atomic<bool> hasDriver = false;
  static thread_local unsigned long long loadsSeen = 0;
  if (!hasDriver && hasNewLibrary("/libcuda.so", loadsSeen)) hasDriver = true;
  return hasDriver;
}

bool isOnDevice(const void* address) {
  return placeOf(reinterpret_cast<CUdeviceptr>(address)).isOnDevice();
}

std::optional<Mirror> Mirror::of(const void* buffer, Span span) {
  const auto device = reinterpret_cast<CUdeviceptr>(buffer);
  Place place = placeOf(device + span.begin);
  if (!place.isOnDevice()) return std::nullopt;
  // The memory of a pool belongs to no context.
  if (place.context == nullptr) driver::load().cuCtxGetCurrent(&place.context);
  if (place.context == nullptr)
    check(driver::load().cuDevicePrimaryCtxRetain(&place.context, place.device));
  return Mirror(device, place.context, span);
}

Mirror::Mirror(CUdeviceptr device, CUcontext context, Span span)
    : device_(device),
      context_(context),
      storage_(new char[span.end - span.begin + kAlignment]),
      host_(reinterpret_cast<uintptr_t>(storage_.get()) - span.begin) {
  host_ += (device_ - host_) % kAlignment;
}

void Mirror::copy(const std::vector<Rows>& rows, bool toDevice) const {
  if (rows.empty()) return;
  const ContextScope scope(context_);
  const CUstream stream = ownStream();
  CUresult result = CUDA_SUCCESS;
  for (auto part = rows.begin(); part != rows.end() && result == CUDA_SUCCESS; ++part) {
    result = copyRows(*part, device_ + part->offset, reinterpret_cast<void*>(host_ + part->offset),
                      toDevice, stream);
  }
  check(driver::load().cuStreamSynchronize(stream));
  check(result);
}

}  // namespace lockstep::mpi
