#include "runtime/texture_references.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/arrays.h"
#include "runtime/devices.h"
#include "runtime/registry.h"
#include "runtime/textures.h"

namespace lockstep::runtime {
namespace {

struct Binding {
  textureReference settings;  ///< As the texture object was made.
  cudaResourceDesc resource;
};

std::mutex bindingsMutex;
std::atomic<bool> hasBindings = false;

/// Never destroyed, because destructors of globals may launch kernels.
auto& bindings() {
  static auto* const all = new std::map<std::pair<ContextId, const textureReference*>, Binding>;
  return *all;
}

CUdeviceptr slotOf(const textureReference* reference) {
  return registry().findVariable(reference, currentContextId()).address;
}

void replaceObject(CUdeviceptr slot, CUtexObject object) {
  const Driver& driver = driverInContext();
  CUtexObject old = 0;
  check(driver.cuCtxSynchronize());  // Earlier launches may still read the old one.
  check(driver.cuMemcpyDtoH(&old, slot, sizeof old));
  check(driver.cuMemcpyHtoD(slot, &object, sizeof object));
  check(driver.cuCtxSynchronize());
  if (old != 0) check(driver.cuTexObjectDestroy(old));
}

void bind(const textureReference* reference, const cudaResourceDesc& resource) {
  const CUdeviceptr slot = slotOf(reference);
  cudaTextureDesc sampling = {.filterMode = reference->filterMode,
                              .readMode = reference->__readMode,
                              .sRGB = reference->sRGB,
                              .normalizedCoords = reference->normalized};
  std::ranges::copy(reference->addressMode, sampling.addressMode);
  CUtexObject object = 0;
  createTexture(&object, &resource, &sampling, nullptr);
  replaceObject(slot, object);
  const std::scoped_lock lock(bindingsMutex);
  bindings()[{currentContextId(), reference}] = {*reference, resource};
  hasBindings = true;
}

size_t misalignment(CUdeviceptr memory, size_t* offset) {
  const size_t excess = memory % attributeOf(currentDevice(), cudaDevAttrTextureAlignment);
  require(offset != nullptr || excess == 0);
  if (offset != nullptr) *offset = excess;
  return excess;
}

}  // namespace

void bindLinear(size_t* offset, const textureReference* reference, CUdeviceptr memory,
                const cudaChannelFormatDesc* format, size_t bytes) {
  CUdeviceptr base = 0;
  size_t allocated = 0;
  require(driverInContext().cuMemGetAddressRange(&base, &allocated, memory) == CUDA_SUCCESS);
  const size_t excess = misalignment(memory, offset);
  bytes = std::min<size_t>(bytes, base + allocated - memory);  // The default size is "all of it".
  cudaResourceDesc resource = {.resType = cudaResourceTypeLinear};
  resource.res.linear = {toPointer(memory - excess), *required(format), bytes + excess};
  bind(reference, resource);
}

void bindPitched(size_t* offset, const textureReference* reference, CUdeviceptr memory,
                 const cudaChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  const size_t excess = misalignment(memory, offset);
  width += excess / elementBytes(toElement(*required(format)));
  cudaResourceDesc resource = {.resType = cudaResourceTypePitch2D};
  resource.res.pitch2D = {toPointer(memory - excess), *format, width, height, pitch};
  bind(reference, resource);
}

void bindArray(const textureReference* reference, cudaArray_const_t array,
               const cudaChannelFormatDesc* format) {
  require(toElement(*required(format)) == elementOf(array), cudaErrorInvalidChannelDescriptor);
  cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
  resource.res.array = {const_cast<cudaArray_t>(array)};
  bind(reference, resource);
}

void unbind(const textureReference* reference) {
  replaceObject(slotOf(reference), 0);
  const std::scoped_lock lock(bindingsMutex);
  bindings().erase({currentContextId(), reference});
}

void refreshTextureReferences() {
  if (!hasBindings) return;
  const ContextId context = currentContextId();
  std::unique_lock lock(bindingsMutex);
  const auto all = bindings();
  lock.unlock();
  for (const auto& [key, binding] : all) {
    const auto& [owner, reference] = key;
    if (owner == context && std::memcmp(reference, &binding.settings, sizeof *reference) != 0) {
      bind(reference, binding.resource);
    }
  }
}

}  // namespace lockstep::runtime
