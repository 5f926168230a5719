/* With these calls an allocator tells which parts of its pool it has given out. They do nothing
   unless the program is built for `lockstep check`, which then reports a kernel's accesses to the
   rest. The handle of a pool or a part is its address. There are no permissions. */
#pragma once

#include "nvToolsExt.h"

#define NVTX_EXT_COMPATID_MEM 0x0102
#define NVTX_MEM_HEAP_HANDLE_PROCESS_WIDE ((nvtxMemHeapHandle_t)0)
#define NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR 1
#define NVTX_MEM_HEAP_USAGE_TYPE_LAYOUT 2
#define NVTX_MEM_TYPE_VIRTUAL_ADDRESS 1
#define NVTX_MEM_REGION_REF_TYPE_POINTER 1
#define NVTX_MEM_REGION_REF_TYPE_HANDLE 2

typedef struct nvtxMemHeap_v1* nvtxMemHeapHandle_t;
typedef struct nvtxMemRegion_v1* nvtxMemRegionHandle_t;

typedef union {
  const void* pointer;
  nvtxMemRegionHandle_t handle;
} nvtxMemRegionRef_t;

typedef struct {
  size_t size;
  const void* ptr;
} nvtxMemVirtualRangeDesc_t;

typedef struct {
  uint16_t extCompatID, structSize;
  uint32_t reserved0, usage, type;
  size_t typeSpecificDescSize;
  const void* typeSpecificDesc;
  uint32_t category, messageType;
  nvtxMessageValue_t message;
} nvtxMemHeapDesc_t;

typedef struct {
  uint16_t extCompatID, structSize;
  uint32_t regionType;
  nvtxMemHeapHandle_t heap;
  size_t regionCount, regionDescElementSize;
  const void* regionDescElements;
  nvtxMemRegionHandle_t* regionHandleElementsOut;
} nvtxMemRegionsRegisterBatch_t;

typedef struct {
  uint16_t extCompatID, structSize;
  uint32_t regionType;
  size_t regionDescCount, regionDescElementSize;
  const void* regionDescElements;
} nvtxMemRegionsResizeBatch_t;

typedef struct {
  uint16_t extCompatID, structSize;
  uint32_t refType;
  size_t refCount, refElementSize;
  const nvtxMemRegionRef_t* refElements;
} nvtxMemRegionsUnregisterBatch_t;

typedef struct {
  uint32_t regionRefType, nameType;
  nvtxMemRegionRef_t region;
  nvtxMessageValue_t name;
  uint32_t category, reserved0;
} nvtxMemRegionNameDesc_t;

typedef struct {
  uint16_t extCompatID, structSize;
  uint32_t reserved0;
  size_t regionCount, regionElementSize;
  const nvtxMemRegionNameDesc_t* regionElements;
  size_t reserved1;
} nvtxMemRegionsNameBatch_t;

enum {
  __lockstep_add_pool,
  __lockstep_remove_pool,
  __lockstep_clear_pool,
  __lockstep_set_part,
  __lockstep_remove_part
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifndef __LOCKSTEP_CHECK__
static __inline__ void __lockstepCheckPool(uint32_t change, const void* start, size_t bytes) {}
#elif defined(__cplusplus)
extern "C" void __lockstepCheckPool(uint32_t change, const void* start, size_t bytes);
#else
void __lockstepCheckPool(uint32_t change, const void* start, size_t bytes);
#endif

static __inline__ void __lockstep_set_parts(const void* ranges, size_t count, size_t pitch,
                                            nvtxMemRegionHandle_t* handles) {
  for (size_t i = 0; i < count; ++i) {
    const nvtxMemVirtualRangeDesc_t* part =
        (const nvtxMemVirtualRangeDesc_t*)((const char*)ranges + i * pitch);
    __lockstepCheckPool(__lockstep_set_part, part->ptr, part->size);
    if (handles) handles[i] = (nvtxMemRegionHandle_t)part->ptr;
  }
}

static __inline__ nvtxMemHeapHandle_t nvtxMemHeapRegister(nvtxDomainHandle_t domain,
                                                          const nvtxMemHeapDesc_t* heap) {
  const nvtxMemVirtualRangeDesc_t* whole = (const nvtxMemVirtualRangeDesc_t*)heap->typeSpecificDesc;
  if (heap->type != NVTX_MEM_TYPE_VIRTUAL_ADDRESS) return NVTX_MEM_HEAP_HANDLE_PROCESS_WIDE;
  if (heap->usage == NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR)
    __lockstepCheckPool(__lockstep_add_pool, whole->ptr, whole->size);
  return (nvtxMemHeapHandle_t)whole->ptr;
}

static __inline__ void nvtxMemHeapUnregister(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap) {
  __lockstepCheckPool(__lockstep_remove_pool, heap, 0);
}

static __inline__ void nvtxMemHeapReset(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap) {
  __lockstepCheckPool(__lockstep_clear_pool, heap, 0);
}

static __inline__ void nvtxMemRegionsRegister(nvtxDomainHandle_t domain,
                                              const nvtxMemRegionsRegisterBatch_t* parts) {
  __lockstep_set_parts(parts->regionDescElements, parts->regionCount, parts->regionDescElementSize,
                       parts->regionHandleElementsOut);
}

static __inline__ void nvtxMemRegionsResize(nvtxDomainHandle_t domain,
                                            const nvtxMemRegionsResizeBatch_t* parts) {
  __lockstep_set_parts(parts->regionDescElements, parts->regionDescCount,
                       parts->regionDescElementSize, NULL);
}

static __inline__ void nvtxMemRegionsUnregister(nvtxDomainHandle_t domain,
                                                const nvtxMemRegionsUnregisterBatch_t* parts) {
  for (size_t i = 0; i < parts->refCount; ++i)
    __lockstepCheckPool(__lockstep_remove_part, parts->refElements[i].pointer, 0);
}

LOCKSTEP_NVTX(void, nvtxMemRegionsName, , nvtxDomainHandle_t domain,
              const nvtxMemRegionsNameBatch_t* names)

#pragma GCC diagnostic pop
