// Stream-ordered allocation. All pools draw on the device's heap, which keeps freed pages for them.
#include "device/api/api.h"
#include "device/base/observer.h"

namespace lockstep::device {
namespace {

/// A stream may hold this much memory that waits to be freed before an allocation waits for it.
constexpr uint64_t kQueuedFreeBytes = 64 * kMiB;

}  // namespace

void Api::cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  cuMemAllocFromPoolAsync(address, bytes,
                          system_.pools.handleOf(streamAt(stream)->context->device->pool.get()),
                          stream);
}

void Api::cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool,
                                  CUstream stream) {
  const auto queue = streamAt(stream);
  const auto source = system_.pools.share(pool);
  require(!source->importedFile, CUDA_ERROR_NOT_PERMITTED);
  at(address) = 0;
  if (!queue->point.capture) refuseOutsideCapture(*queue);
  if (bytes == 0) return;
  if (queue->point.capture) {
    const auto memory = std::make_shared<GraphMemory>(system_.memory, *queue->context, bytes);
    issue(system_, *queue, Allocate{memory});
    *address = memory->range.begin;
    return;
  }
  // A GPU reuses memory whose release is still queued. Here the queue must catch up instead.
  if (queue->queuedFreeBytes >= std::max<uint64_t>(bytes, kQueuedFreeBytes) ||
      bytes > source->room() || bytes > source->device->memory.room()) {
    system_.scheduler.wait(queue->lastFree);
    queue->queuedFreeBytes = 0;
  }
  *address = system_.memory
                 .allocate({.range = {0, bytes},
                            .context = queue->context,
                            .budget = &source->device->memory,
                            .pool = source})
                 .range.begin;
}

void Api::cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  const auto queue = streamAt(stream);
  if (!queue->point.capture) refuseOutsideCapture(*queue);
  if (address == 0) return;
  observer().changed({Allocation::Kind::Device, {address}}, Observer::Change::FreeAsked);
  const Allocation& allocation = system_.refusals.freeable(address, {Allocation::Kind::Device});
  const uint64_t bytes = allocation.range.bytes;
  require(queue->point.capture || allocation.isLive);
  issue(system_, *queue, Free{address});
  if (queue->point.capture) return;
  queue->queuedFreeBytes = (isPending(queue->lastFree) ? queue->queuedFreeBytes : 0) + bytes;
  queue->lastFree = queue->last;
}

void Api::cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  require(at(properties).allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
  const auto made = std::make_shared<MemoryPool>();
  made->device = &ownerOfMemory(properties->location, properties->handleTypes);
  made->shareable = properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE;
  if (properties->maxSize != 0) made->limit = properties->maxSize;
  at(pool) = system_.pools.add(made);
}

void Api::cuMemPoolDestroy(CUmemoryPool pool) {
  const auto doomed = system_.pools.share(pool);
  Device& device = *doomed->device;
  require(doomed != device.defaultPool);
  if (device.pool == doomed) device.pool = device.defaultPool;
  system_.pools.remove(pool);
}

void Api::cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes*/) {
  system_.pools[pool];
  refuseDuringCapture();
}

void Api::cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  MemoryPool& chosen = system_.pools[pool];
  require(value != nullptr && attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES);
  if (attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
    chosen.reusePolicies[attribute - 1] = *static_cast<int*>(value);
  } else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
    chosen.releaseThreshold = *static_cast<cuuint64_t*>(value);
  } else {
    require((attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH ||
             attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH) &&
            *static_cast<cuuint64_t*>(value) == 0);
    chosen.peak = chosen.used;
  }
}

void Api::cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  const MemoryPool& chosen = system_.pools[pool];
  auto* bytes = static_cast<cuuint64_t*>(value);
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: at(bytes) = chosen.releaseThreshold; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: at(bytes) = chosen.used; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: at(bytes) = chosen.peak; break;
    default:
      require(attribute - 1U < chosen.reusePolicies.size());
      at(static_cast<int*>(value)) = chosen.reusePolicies[attribute - 1];
  }
}

void Api::cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count) {
  MemoryPool& chosen = system_.pools[pool];
  for (const CUmemAccessDesc& grant : std::span(&at(access), count)) {
    chosen.access[ownerOfMemory(grant.location, CU_MEM_HANDLE_TYPE_NONE).ordinal] = grant.flags;
  }
}

void Api::cuMemPoolGetAccess(CUmemAccess_flags* access, CUmemoryPool pool,
                             CUmemLocation* location) {
  MemoryPool& chosen = system_.pools[pool];
  const Device& device = ownerOfMemory(at(location), CU_MEM_HANDLE_TYPE_NONE);
  at(access) =
      &device == chosen.device ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : chosen.access[device.ordinal];
}

void Api::cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  at(pool) = system_.pools.handleOf(deviceAt(device).defaultPool.get());
}

void Api::cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  at(pool) = system_.pools.handleOf(deviceAt(device).pool.get());
}

void Api::cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  require(system_.pools[pool].device == &deviceAt(device));
  deviceAt(device).pool = system_.pools.share(pool);
}

// A graph's memory goes back when the graph does, so there is never any to trim.
void Api::cuDeviceGraphMemTrim(CUdevice device) { deviceAt(device); }

void Api::cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                       void* value) {
  const Budget& budget = *deviceAt(device).graphMemory;
  require(static_cast<unsigned>(attribute) <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
  const bool wantsPeak = attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
                         attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
  at(static_cast<cuuint64_t*>(value)) = wantsPeak ? budget.peak : budget.used;
}

}  // namespace lockstep::device
