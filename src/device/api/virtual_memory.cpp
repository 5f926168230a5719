#include "device/api/api.h"
#include "support/language.h"

namespace lockstep::device {

Device& Api::ownerOfMemory(CUmemLocation location, CUmemAllocationHandleType sharing) const {
  if (sharing > CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device does not support handles other than file descriptors"));
  if (locationNumber(location) == CU_DEVICE_CPU)
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device does not support pools or virtual memory on the host"));
  return deviceAt(location.id);
}

void Api::cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                        CUmemAllocationGranularity_flags /*kind*/) {
  ownerOfMemory(at(properties).location, properties->requestedHandleTypes);
  at(bytes) = VirtualMemory::kGranularity;
}

void Api::cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                              CUdeviceptr /*hint*/, unsigned long long flags) {
  require(address != nullptr && flags == 0);
  *address = system_.virtualMemory.reserve(bytes, alignment);
}

void Api::cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  system_.virtualMemory.unreserve({address, bytes});
}

void Api::cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                      const CUmemAllocationProp* properties, unsigned long long flags) {
  require(handle != nullptr && flags == 0 && bytes != 0 &&
          bytes % VirtualMemory::kGranularity == 0 &&
          at(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED);
  CUmemAllocationProp granted = *properties;
  granted.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
  Device& device = ownerOfMemory(granted.location, granted.requestedHandleTypes);
  *handle = system_.physical.add(std::make_shared<PhysicalMemory>(bytes, granted, device.memory));
}

void Api::cuMemRelease(CUmemGenericAllocationHandle handle) { system_.physical.remove(handle); }

void Api::cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                 CUmemGenericAllocationHandle handle) {
  at(properties) = system_.physical[handle].properties;
}

void Api::cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                   CUmemGenericAllocationHandle handle, unsigned long long flags) {
  require(offset == 0 && flags == 0);
  const auto& pages = system_.physical.share(handle);
  system_.virtualMemory.map({address, bytes}, pages,
                            *deviceAt(pages->properties.location.id).primary);
}

void Api::cuMemUnmap(CUdeviceptr address, size_t bytes) {
  // A copy in flight would crash the process, not merely fail.
  if (thread_.context != nullptr && thread_.context->active)
    drain(system_.scheduler, *thread_.context);
  system_.virtualMemory.unmap({address, bytes});
}

void Api::cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access,
                         size_t count) {
  require(count != 0);
  unsigned widest = CU_MEM_ACCESS_FLAGS_PROT_NONE;  // The devices share one set of pages.
  for (const CUmemAccessDesc& grant : std::span(&at(access), count)) {
    ownerOfMemory(grant.location, CU_MEM_HANDLE_TYPE_NONE);
    widest |= grant.flags;
  }
  system_.virtualMemory.setAccess({address, bytes}, static_cast<CUmemAccess_flags>(widest));
  for (Allocation* part = system_.memory.find(address);
       part != nullptr && part->range.begin < address + bytes;
       part = system_.memory.find(part->range.end())) {
    for (const CUmemAccessDesc& grant : std::span(access, count)) {
      part->grantees.insert(grant.location.id);
      if (grant.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE) part->grantees.erase(grant.location.id);
    }
  }
}

}  // namespace lockstep::device
