// Advice on managed memory, prefetches and attachments.
#include <cstring>

#include "device/api/api.h"
#include "device/base/observer.h"

namespace lockstep::device {
namespace {

int typeOfLocation(int location) {
  return location == CU_DEVICE_INVALID ? CU_MEM_LOCATION_TYPE_INVALID
         : location == CU_DEVICE_CPU   ? CU_MEM_LOCATION_TYPE_HOST
                                       : CU_MEM_LOCATION_TYPE_DEVICE;
}

int describe(const Advice& given, CUmem_range_attribute attribute) {
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: return given.readMostly;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: return given.preferredLocation;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return typeOfLocation(given.preferredLocation);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: return given.lastPrefetch;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return typeOfLocation(given.lastPrefetch);
    default: fail(CUDA_ERROR_INVALID_VALUE);
  }
}

}  // namespace

Allocation& Api::managedAllocation(CUdeviceptr address, size_t bytes) const {
  Allocation& allocation = at(system_.memory.find(address));
  require(allocation.kind == Allocation::Kind::Managed && bytes != 0 &&
          allocation.range.contains(Range{address, bytes}));
  return allocation;
}

int Api::locationNumber(CUmemLocation location) const {
  require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? deviceAt(location.id).ordinal
                                                      : CU_DEVICE_CPU;
}

void Api::cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                      CUmemLocation location) {
  refuseDuringCapture();
  managedAllocation(address, bytes).advice.forEach({address, bytes}, [&](Advice& given) {
    switch (advice) {
      case CU_MEM_ADVISE_SET_READ_MOSTLY: given.readMostly = true; break;
      case CU_MEM_ADVISE_UNSET_READ_MOSTLY: given.readMostly = false; break;
      case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
        given.preferredLocation = locationNumber(location);
        break;
      case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
        given.preferredLocation = CU_DEVICE_INVALID;
        break;
      case CU_MEM_ADVISE_SET_ACCESSED_BY: given.accessedBy.insert(locationNumber(location)); break;
      case CU_MEM_ADVISE_UNSET_ACCESSED_BY: given.accessedBy.erase(locationNumber(location)); break;
      default: fail(CUDA_ERROR_INVALID_VALUE);
    }
  });
}

void Api::cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location,
                             unsigned flags, CUstream stream) {
  const auto queue = uncapturedStreamAt(stream);
  require(flags == 0);
  managedAllocation(address, bytes).advice.forEach({address, bytes}, [&](Advice& given) {
    given.lastPrefetch = locationNumber(location);
  });
  observer().prefetching(*queue, {address, bytes}, locationNumber(location));
}

void Api::cuMemRangeGetAttribute(void* value, size_t valueBytes, CUmem_range_attribute attribute,
                                 CUdeviceptr address, size_t bytes) {
  const Advice given = managedAllocation(address, bytes).advice.common({address, bytes});
  require(value != nullptr && valueBytes != 0 && valueBytes % sizeof(int) == 0);
  std::vector<int> answer(given.accessedBy.begin(), given.accessedBy.end());
  if (attribute != CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) {
    require(valueBytes == sizeof(int));
    answer = {describe(given, attribute)};
  }
  answer.resize(valueBytes / sizeof(int), CU_DEVICE_INVALID);
  std::memcpy(value, answer.data(), valueBytes);
}

void Api::cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes,
                                 unsigned flags) {
  const bool isLegacy = uncapturedStreamAt(stream) == current().legacyStream;
  require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
          (flags == CU_MEM_ATTACH_SINGLE && !isLegacy));
  managedAllocation(address, std::max<size_t>(bytes, 1));
}

}  // namespace lockstep::device
