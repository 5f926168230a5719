// The functions that compiled host code calls: registration, <<<...>>> and __managed__ variables.
#include <array>
#include <cstdlib>

#include "runtime/context.h"
#include "runtime/registry.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

/// What clang wraps around a file's device code.
struct ImageWrapper {
  int magic;
  int version;
  const char* code;
};

struct LaunchShape {
  dim3 grid, block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
};

/// A launch's shape waits here while its arguments are evaluated, which may launch kernels too.
/// The stack is a ring, because an argument that throws leaves its entry behind.
struct PendingLaunches {
  std::array<LaunchShape, 32> shapes;
  size_t depth = 0;
};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is initialised at compile time.
constinit thread_local PendingLaunches pending;

/// Host code asks for a managed variable's address at every access.
struct KnownAddress {
  const void* shadow;
  void* address;
};
constinit thread_local std::array<KnownAddress, 17> knownAddresses{};

CUdeviceptr findManagedAddress(const void* shadow) try {
  return registry().findVariable(shadow, currentContextId()).address;
} catch (const Failure& failure) {
  // The driver refuses calls from a host function, but the memory is there all the same.
  if (const CUdeviceptr address = registry().loadedAddress(shadow)) return address;
  reportFormatted(N_("a __managed__ variable cannot be reached: %s"),
                  cudaGetErrorString(failure.code));
  std::abort();
}

Image& toImage(void** handle) { return *reinterpret_cast<Image*>(handle); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(&registry().addImage(static_cast<ImageWrapper*>(wrapper)->code));
}

void __cudaRegisterFatBinaryEnd(void** handle) {
  registry().setWhole(toImage(handle), true);
  knownAddresses = {};  // A library that was closed may have had the same addresses.
}

/// This runs at exit before the destructors of the file's globals, which may still use its kernels
/// and variables. So the entries stay, until a library at the same address replaces them.
void __cudaUnregisterFatBinary(void** handle) { registry().setWhole(toImage(handle), false); }

int __cudaRegisterFunction(void** handle, const void* stub, char* /*deviceStub*/, const char* name,
                           int /*threadLimit*/, uint3* /*thread*/, uint3* /*block*/,
                           dim3* /*blockShape*/, dim3* /*gridShape*/, int* /*warpSize*/) {
  registry().addKernel(toImage(handle), stub, name);
  return 0;
}

void __cudaRegisterVar(void** handle, const void* shadow, char* /*deviceAddress*/, const char* name,
                       int /*external*/, size_t /*bytes*/, int /*constant*/, int /*global*/) {
  registry().addVariable(toImage(handle), shadow, name);
}

/// On the device, a texture reference is a variable that holds a texture object.
void __cudaRegisterTexture(void** handle, const void* shadow, char* /*deviceAddress*/,
                           const char* name, int /*dimensions*/, int /*normalized*/,
                           int /*external*/) {
  registry().addVariable(toImage(handle), shadow, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
  pending.shapes[pending.depth++ % pending.shapes.size()] = {grid, block, sharedBytes, stream};
  return 0;
}

unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t sharedBytes,
                                          cudaStream_t stream) {
  return __cudaPushCallConfiguration(grid, block, sharedBytes,
                                     stream != nullptr ? stream : cudaStreamPerThread);
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes,
                                       cudaStream_t* stream) {
  // A kernel called through a plain pointer has no shape; an empty grid makes its launch fail.
  const bool configured = pending.depth > 0;
  const LaunchShape shape =
      configured ? pending.shapes[--pending.depth % pending.shapes.size()] : LaunchShape{0, 0};
  *grid = shape.grid;
  *block = shape.block;
  *sharedBytes = shape.sharedBytes;
  *stream = shape.stream;
  return configured ? cudaSuccess : cudaErrorMissingConfiguration;
}

void* __lockstepManagedAddress(const void* shadow) {
  KnownAddress& known = knownAddresses[toAddress(shadow) % knownAddresses.size()];
  if (known.shadow != shadow) known = {shadow, toPointer(findManagedAddress(shadow))};
  return known.address;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace lockstep::runtime
