// Our runtime in the form in which cuda-bindings publishes NVIDIA's; see cuda_bindings.py. Its
// releases for CUDA 12, which CuPy uses, need some calls and structs as they were then.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstring>
#include <map>

#include "runtime/driver/driver.h"
#include "support/error.h"
#include "support/language.h"

// Our headers have the forms of CUDA 12 as the overloads and fields that they mark as removed.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace lockstep::python {
namespace {

/// Fields of cudaDeviceProp that were neighbours in CUDA 12 too.
struct FieldRun {
  size_t oldOffset, begin, end;
};

#define LOCKSTEP_FIELDS(oldOffset, first, last) \
  {oldOffset, offsetof(cudaDeviceProp, first),  \
   offsetof(cudaDeviceProp, last) + sizeof(cudaDeviceProp::last)}
#define LOCKSTEP_FIELD(oldOffset, name) LOCKSTEP_FIELDS(oldOffset, name, name)
constexpr FieldRun kOldProperties[] = {
    LOCKSTEP_FIELDS(0, name, maxGridSize),
    LOCKSTEP_FIELD(348, clockRate),
    LOCKSTEP_FIELDS(352, totalConstMem, texturePitchAlignment),
    LOCKSTEP_FIELD(384, deviceOverlap),
    LOCKSTEP_FIELD(388, multiProcessorCount),
    LOCKSTEP_FIELD(392, kernelExecTimeoutEnabled),
    LOCKSTEP_FIELDS(396, integrated, canMapHostMemory),
    LOCKSTEP_FIELD(404, computeMode),
    LOCKSTEP_FIELDS(408, maxTexture1D, maxTexture1DMipmap),
    LOCKSTEP_FIELD(416, maxTexture1DLinear),
    LOCKSTEP_FIELDS(420, maxTexture2D, maxSurfaceCubemapLayered),
    LOCKSTEP_FIELDS(568, surfaceAlignment, unifiedAddressing),
    LOCKSTEP_FIELD(608, memoryClockRate),
    LOCKSTEP_FIELDS(612, memoryBusWidth, localL1CacheSupported),
    LOCKSTEP_FIELDS(640, sharedMemPerMultiprocessor, hostNativeAtomicSupported),
    LOCKSTEP_FIELD(668, singleToDoublePrecisionPerfRatio),
    LOCKSTEP_FIELDS(672, pageableMemoryAccess, cooperativeLaunch),
    LOCKSTEP_FIELD(692, cooperativeMultiDeviceLaunch),
    LOCKSTEP_FIELDS(696, sharedMemPerBlockOptin, unifiedFunctionPointers),
};
constexpr size_t kOldPropertiesBytes = 1032;

// CUDA 13 added to the ends of these.
constexpr size_t kOldPointerAttributesBytes = offsetof(cudaPointerAttributes, reserved);
constexpr size_t kOldResourceBytes =
    offsetof(cudaResourceDesc, res) + sizeof(cudaResourceDesc().res.pitch2D);

cudaError_t getOldProperties(char* old, int device) {
  cudaDeviceProp properties;
  const cudaError_t result =
      cudaGetDeviceProperties(old != nullptr ? &properties : nullptr, device);
  if (result != cudaSuccess || old == nullptr) return result;
  std::memset(old, 0, kOldPropertiesBytes);
  for (const auto& [oldOffset, begin, end] : kOldProperties)
    std::memcpy(old + oldOffset, reinterpret_cast<const char*>(&properties) + begin, end - begin);
  return result;
}

template <size_t oldBytes, class Struct, class Key, cudaError_t (*call)(Struct*, Key)>
cudaError_t getShorter(void* old, Key key) {
  Struct whole;
  const cudaError_t result = call(old != nullptr ? &whole : nullptr, key);
  if (result == cudaSuccess && old != nullptr) std::memcpy(old, &whole, oldBytes);
  return result;
}

template <class... Parameters>
void* overload(cudaError_t (*function)(Parameters...)) {
  return reinterpret_cast<void*>(function);
}

template <cudaError_t (*call)(cudaResourceDesc*, unsigned long long)>
void* oldResourceQuery() {
  return overload(getShorter<kOldResourceBytes, cudaResourceDesc, unsigned long long, call>);
}

/// A null entry is a call that we have only in its later form.
const std::map<std::string, void*>& oldCalls() {
  using Graph = cudaGraph_t;
  using Node = cudaGraphNode_t;
  static const std::map<std::string, void*> calls = {
      {"cudaGetDeviceProperties", overload(getOldProperties)},
      {"cudaPointerGetAttributes",
       overload(getShorter<kOldPointerAttributesBytes, cudaPointerAttributes, const void*,
                           cudaPointerGetAttributes>)},
      {"cudaGetTextureObjectResourceDesc", oldResourceQuery<cudaGetTextureObjectResourceDesc>()},
      {"cudaGetSurfaceObjectResourceDesc", oldResourceQuery<cudaGetSurfaceObjectResourceDesc>()},
      {"cudaMemAdvise", overload<const void*, size_t, cudaMemoryAdvise, int>(cudaMemAdvise)},
      {"cudaMemPrefetchAsync",
       overload<const void*, size_t, int, cudaStream_t>(cudaMemPrefetchAsync)},
      {"cudaGraphAddNode",
       overload<Node*, Graph, const Node*, size_t, cudaGraphNodeParams*>(cudaGraphAddNode)},
      {"cudaGraphGetEdges", overload<Graph, Node*, Node*, size_t*>(cudaGraphGetEdges)},
      {"cudaGraphAddDependencies",
       overload<Graph, const Node*, const Node*, size_t>(cudaGraphAddDependencies)},
      {"cudaGraphRemoveDependencies",
       overload<Graph, const Node*, const Node*, size_t>(cudaGraphRemoveDependencies)},
      {"cudaGraphNodeGetDependencies",
       overload<Node, Node*, size_t*>(cudaGraphNodeGetDependencies)},
      {"cudaGraphNodeGetDependentNodes",
       overload<Node, Node*, size_t*>(cudaGraphNodeGetDependentNodes)},
      {"cudaStreamGetCaptureInfo",
       overload(+[](cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                    Graph* graph, const Node** after, size_t* count) {
         return cudaStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count);
       })},
      {"cudaStreamUpdateCaptureDependencies",
       overload(+[](cudaStream_t stream, Node* after, size_t count, unsigned flags) {
         return cudaStreamUpdateCaptureDependencies(stream, after, nullptr, count, flags);
       })},
      {"cudaChooseDevice", nullptr},
  };
  return calls;
}

void* currentCall(const std::string& name, bool perThread) {
  Dl_info runtime;
  dladdr(reinterpret_cast<void*>(cudaGetLastError), &runtime);
  void* library = dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* twin = perThread ? dlsym(library, (name + "_ptsz").c_str()) : nullptr;
  return twin != nullptr ? twin : dlsym(library, name.c_str());
}

}  // namespace

#pragma GCC visibility push(default)

/// Null if we lack the call.
extern "C" void* lockstepFindRuntimeCall(const char* text, int major, int perThread) {
  const std::string name = text;
  if (major > 12) return currentCall(name, perThread != 0);
  if (const auto old = oldCalls().find(name); old != oldCalls().end()) return old->second;
  // CUDA 13 gave the plain names to what CUDA 12 called NAME_v2 or NAME_v3.
  return currentCall(name.substr(0, name.rfind("_v")), perThread != 0);
}

extern "C" cudaError_t lockstepRefuseCall(const char* name) {
  report(tr("Lockstep does not support {0}", name));
  return cudaErrorNotSupported;
}

// PyCUDA makes these two obsolete calls. The shape serves only cuLaunchGrid, which is refused.
extern "C" CUresult cuFuncSetBlockShape(CUfunction, int, int, int) { return CUDA_SUCCESS; }
extern "C" CUresult cuCtxDetach(CUcontext context) { return driver::load().cuCtxDestroy(context); }

// The launches of code that nvcc 13 has compiled. The device refuses its machine code, and says
// why.
extern "C" cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  return *kernel = stub, cudaSuccess;
}
extern "C" cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                          void** arguments, size_t sharedBytes,
                                          cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

#pragma GCC visibility pop

}  // namespace lockstep::python
