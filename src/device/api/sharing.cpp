// Memory and events that processes share.
#include <fcntl.h>

#include <cstring>

#include "device/api/api.h"
#include "device/streams/shared_event.h"

namespace lockstep::device {
namespace {

template <class Handle>
void writeTicket(Handle* handle, const Ticket& ticket) {
  static_assert(sizeof ticket <= sizeof(Handle));
  at(handle) = {};
  std::memcpy(handle, &ticket, sizeof ticket);
}

Ticket readTicket(const auto& handle) {
  Ticket ticket;
  std::memcpy(&ticket, handle.reserved, sizeof ticket);
  return ticket;
}

void requireDescriptor(CUmemAllocationHandleType type, unsigned long long flags) {
  require(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0);
}

/// The program owns the descriptors that it gets and gives, so both are duplicates.
void giveDescriptor(void* descriptor, const SharedPages& pages) {
  int& result = at(static_cast<int*>(descriptor));
  result = fcntl(pages.descriptor(), F_DUPFD, 0);
  require(result >= 0, CUDA_ERROR_OPERATING_SYSTEM);
}

std::unique_ptr<SharedPages> takeDescriptor(void* descriptor) {
  const auto number = static_cast<int>(reinterpret_cast<intptr_t>(descriptor));
  auto pages = SharedPages::adopt(fcntl(number, F_DUPFD_CLOEXEC, 0));
  require(pages != nullptr);
  return pages;
}

}  // namespace

Ticket Api::exportAllocation(CUdeviceptr address) {
  system_.drainAll();
  return system_.sharing.exportAllocation(at(system_.memory.find(address)));
}

void Api::cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  current();
  require(!at(system_.memory.find(address)).pool);
  writeTicket(handle, exportAllocation(address));
}

void Api::cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  require(address != nullptr && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  const Ticket ticket = readTicket(handle);
  Allocation& allocation = system_.sharing.importAllocation(ticket, *ticket.redeem(), current());
  allocation.internal = true;
  *address = allocation.range.begin;
}

void Api::cuIpcCloseMemHandle(CUdeviceptr address) {
  finish(current());
  const Allocation& allocation = at(system_.memory.find(address));
  require(allocation.imported && allocation.internal && allocation.range.begin == address);
  system_.memory.free(address);
}

void Api::cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  const auto& shared = system_.events[event].shared;
  require(shared != nullptr, CUDA_ERROR_INVALID_HANDLE);
  writeTicket(handle, shared->ticket());
}

void Api::cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  CUevent& result = at(event);
  const Ticket ticket = readTicket(handle);
  auto page = ticket.redeem();
  require(page->bytes() == pageBytes());
  result = system_.events.add(
      std::make_shared<Event>(Event{.context = &current(),
                                    .flags = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING,
                                    .shared = std::make_shared<SharedEvent>(std::move(page))}));
}

void Api::cuMemExportToShareableHandle(void* descriptor, CUmemGenericAllocationHandle handle,
                                       CUmemAllocationHandleType type, unsigned long long flags) {
  const PhysicalMemory& memory = system_.physical[handle];
  requireDescriptor(type, flags);
  require(memory.properties.requestedHandleTypes == type);
  giveDescriptor(descriptor, *memory.pages);
}

void Api::cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* descriptor,
                                         CUmemAllocationHandleType type) {
  CUmemGenericAllocationHandle& result = at(handle);
  requireDescriptor(type, 0);
  Device& device = callersDevice();
  auto pages = takeDescriptor(descriptor);
  const uint64_t bytes = pages->bytes();
  const CUmemAllocationProp properties = {
      CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE, device.ordinal}};
  result = system_.physical.add(
      std::make_shared<PhysicalMemory>(bytes, properties, device.memory, std::move(pages)));
}

void Api::cuMemPoolExportToShareableHandle(void* descriptor, CUmemoryPool pool,
                                           CUmemAllocationHandleType type,
                                           unsigned long long flags) {
  requireDescriptor(type, flags);
  require(system_.pools[pool].shareable);
  giveDescriptor(descriptor, system_.sharing.file());
}

void Api::cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* descriptor,
                                             CUmemAllocationHandleType type,
                                             unsigned long long flags) {
  requireDescriptor(type, flags);
  const auto made = std::make_shared<MemoryPool>();
  made->device = &callersDevice();
  made->importedFile = takeDescriptor(descriptor);
  at(pool) = system_.pools.add(made);
}

void Api::cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  const Allocation& allocation = at(system_.memory.find(address));
  require(allocation.pool && allocation.pool->shareable);
  writeTicket(data, exportAllocation(address));
}

void Api::cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool,
                                 CUmemPoolPtrExportData* data) {
  CUdeviceptr& result = at(address);
  const SharedPages& file = at(system_.pools[pool].importedFile.get());
  result = system_.sharing.importAllocation(readTicket(at(data)), file, current()).range.begin;
}

Device& Api::callersDevice() const {
  return thread_.context != nullptr ? *thread_.context->device : deviceAt(0);
}

}  // namespace lockstep::device
