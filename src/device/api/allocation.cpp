// Device, managed, pinned and registered memory.

#include "device/api/api.h"
#include "device/base/observer.h"
#include "gpus/model.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

using Kind = Allocation::Kind;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

template <class T>
void store(void* to, T value) {
  at(static_cast<T*>(to)) = value;
}

/// Without an allocation it gives what the API gives for ordinary host memory.
void describePointer(void* value, CUpointer_attribute attribute, uint64_t address,
                     const Allocation* allocation) {
  const bool known = allocation != nullptr && !allocation->isKernelHeap;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return store<void*>(value, known ? allocation->context : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return store<unsigned>(value, !known                   ? 0
                                    : allocation->isOnHost() ? CU_MEMORYTYPE_HOST
                                                             : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return store<uint64_t>(value, known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return store<uint64_t>(value, !known || allocation->isHostVisible() ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return store<unsigned>(value, 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return store<uint64_t>(value, known ? allocation->id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return store<unsigned>(value, known && allocation->kind == Kind::Managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return store<int>(value, known ? allocation->context->device->ordinal : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return store<uint64_t>(value, known ? allocation->range.begin : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return store<size_t>(value, known ? allocation->range.bytes : 0);
    case CU_POINTER_ATTRIBUTE_MAPPED: return store<bool>(value, known);
  }
  fail(CUDA_ERROR_NOT_SUPPORTED,
       tr("the CPU device does not support pointer attribute {0}", unsigned{attribute}));
}

}  // namespace

Allocation& Api::allocate(Kind kind, size_t bytes, unsigned flags) {
  Context& context = current();
  refuseDuringCapture();
  require(bytes != 0);
  Budget* budget = kind == Kind::Device ? &context.device->memory : &system_.hostMemory;
  return system_.memory.allocate(
      {.kind = kind, .range = {0, bytes}, .context = &context, .budget = budget, .flags = flags});
}

void Api::cuMemGetInfo(size_t* available, size_t* total) {
  const Device& device = *current().device;
  setIfWanted(available, device.totalBytes - device.memory.used);
  setIfWanted(total, device.totalBytes);
}

void Api::cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  CUdeviceptr& result = at(address);
  result = allocate(Kind::Device, bytes).range.begin;
}

void Api::cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t rowBytes, size_t rows,
                          unsigned elementBytes) {
  require(elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
  at(pitch) = roundUp(rowBytes, gpus::kAllocationAlignment);
  cuMemAlloc(address, multiplyAdd(*pitch, rows));
}

void Api::cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  require(address != nullptr && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
  *address = allocate(Kind::Managed, bytes, flags).range.begin;
}

void Api::cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  require(pointer != nullptr && flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED);
  *pointer =
      bytes == 0
          ? nullptr
          : reinterpret_cast<void*>(
                allocate(Kind::Pinned, bytes, flags | CU_MEMHOSTALLOC_DEVICEMAP).range.begin);
}

void Api::cuMemAllocHost(void** pointer, size_t bytes) { cuMemHostAlloc(pointer, bytes, 0); }

/// Waits for the work that may use the memory first, as a GPU's driver does.
void Api::free(uint64_t address, std::initializer_list<Kind> kinds) {
  if (observer().freesToPool() && thread_.context != nullptr &&
      thread_.context->fault != CUDA_SUCCESS)
    return;
  Context& context = current();
  refuseDuringCapture();
  if (address == 0) return;
  observer().changed({*kinds.begin(), {address}}, Observer::Change::FreeAsked);
  if (Context* owner = system_.refusals.freeable(address, kinds).context; owner != &context)
    drain(system_.scheduler, *owner);
  finish(context);
  Allocation& allocation =
      system_.refusals.freeable(address, kinds);  // The waits let go of the lock.
  require(allocation.inUse && std::exchange(allocation.isLive, false));
  release(system_.memory, allocation);
}

void Api::cuMemFree(CUdeviceptr address) { free(address, {Kind::Device, Kind::Managed}); }

void Api::cuMemFreeHost(void* pointer) { free(addressOf(pointer), {Kind::Pinned}); }

void Api::cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  Context& context = current();
  refuseDuringCapture();
  const Range range = {addressOf(pointer), bytes};
  require(pointer != nullptr && range.end() > range.begin &&
          flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
  require(!system_.memory.space().deviceRange().contains(range.begin));
  require(!system_.memory.overlapsAny(range), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  require(isMappedOnHost(range.begin) && isMappedOnHost(range.end() - 1));
  system_.memory.adopt(
      {.kind = Kind::Registered, .range = range, .context = &context, .flags = flags});
}

void Api::cuMemHostUnregister(void* pointer) {
  require(pointer != nullptr);
  refuseDuringCapture();
  require(system_.memory.find(addressOf(pointer)) != nullptr,
          CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  free(addressOf(pointer), {Kind::Registered});
}

void Api::cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  current();
  require(flags == 0 && at(system_.memory.find(addressOf(pointer))).isHostVisible());
  at(address) = addressOf(pointer);
}

void Api::cuMemHostGetFlags(unsigned* flags, void* pointer) {
  const Allocation& allocation = at(system_.memory.find(addressOf(pointer)));
  require(allocation.isOnHost());
  at(flags) = allocation.flags;
}

void Api::cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  const Allocation* allocation = system_.memory.find(address);
  require(allocation != nullptr, CUDA_ERROR_NOT_FOUND);
  setIfWanted(base, allocation->range.begin);
  setIfWanted(bytes, allocation->range.bytes);
}

void Api::cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  const Allocation& allocation = at(system_.memory.find(address));
  require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation.isHostVisible());
  describePointer(value, attribute, address, &allocation);
}

void Api::cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                 CUdeviceptr address) {
  require(count != 0 && attributes != nullptr && values != nullptr);
  for (unsigned i = 0; i < count; ++i)
    describePointer(values[i], attributes[i], address, system_.memory.find(address));
}

}  // namespace lockstep::device
