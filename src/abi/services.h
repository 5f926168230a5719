// Functions of the CPU device that compiled kernels call, once for each lane that is on.
#pragma once

#include <cstdint>

namespace lockstep::abi {

/// Why a kernel stops its whole launch.
enum class Fault : uint32_t {
  Trap,
  Misaligned,
  StackOverflow,
  BadFunctionPointer,
  PastShared,
  NotGlobal,
};

/// The shape of a texture or surface access. A cube's direction is (x, y, z); a cube surface's
/// face, or layer * 6 + face, is its layer.
enum class Geometry : uint32_t { Line, Plane, Volume, Cube };

/// Bits that join a Geometry in the `mode` of a texture access.
constexpr uint32_t kGeometryMask = 3;
constexpr uint32_t kIntegerCoordinates = 4;  ///< x, y and z hold .s32, not the bits of a .f32.
constexpr uint32_t kGather = 8;              ///< tld4; the channel is mode >> kGatherChannelShift.
constexpr uint32_t kGatherChannelShift = 4;

/// What a surface access does out of range.
enum class Boundary : uint32_t { Trap, Clamp, Zero };

enum class TextureQuery : uint32_t { Width, Height, Depth, Layers, Levels };

/// Four 32-bit channels with the first lowest, or up to 16 bytes of a surface.
using Texel = unsigned __int128;

// X(result, name, parameter...). The device defines each as
//   result name(const BlockContext*, parameter...)
// under the symbol kServicePrefix + name. Addresses are generic. Only integer and floating-point
// types may appear. `fault` and `assertFail` do not return; `thread` is the linear thread index.
#define LOCKSTEP_SERVICES(X)                                                      \
  X(void, fault, uint32_t /*Fault*/, uint32_t /*thread*/, uint64_t /*address*/)   \
  X(void, assertFail, uint64_t /*message*/, uint64_t /*file*/, uint32_t /*line*/, \
    uint64_t /*function*/, uint32_t /*thread*/)                                   \
  X(int32_t, print, uint64_t /*format*/, uint64_t /*arguments*/)                  \
  X(uint64_t, allocate, uint64_t /*bytes*/)                                       \
  X(void, release, uint64_t /*address*/)                                          \
  X(uint64_t, nanoseconds)                                                        \
  X(void, setConditional, uint64_t /*handle*/, uint32_t /*value*/)                \
  X(uint64_t, cycles)                                                             \
  LOCKSTEP_TEXTURE_SERVICES(X)                                                    \
  LOCKSTEP_LAUNCH_SERVICES(X)                                                     \
  LOCKSTEP_ASYNC_SERVICES(X)

// mbarriers and bulk copies. A copy returns the host's address of its device::BulkCopy, for a tool.
// `blocks` has a bit for each rank that a multicast reaches. `offsets` are those of im2col, with
// 16 bits each.
#define LOCKSTEP_ASYNC_SERVICES(X)                                                              \
  X(uint64_t, signalBarrier, uint64_t /*barrier*/, uint32_t /*arrivals*/, uint32_t /*dropped*/, \
    int32_t /*announced bytes*/)                                                                \
  X(void, awaitBarrier, uint64_t /*barrier*/)                                                   \
  X(uint64_t, copyBytes, uint32_t /*thread*/, uint32_t /*CopyKind*/, uint64_t /*shared*/,       \
    uint64_t /*barrier*/, uint32_t /*blocks*/, uint64_t /*the other end*/, uint32_t /*bytes*/)  \
  X(uint64_t, copyTensor, uint32_t /*thread*/, uint32_t /*CopyKind*/, uint64_t /*shared*/,      \
    uint64_t /*barrier*/, uint32_t /*blocks*/, uint64_t /*map*/, uint64_t /*offsets*/,          \
    int32_t /*first coordinate*/, int32_t, int32_t, int32_t, int32_t)                           \
  X(void, commitStores, uint32_t /*thread*/)                                                    \
  X(void, awaitStores, uint32_t /*thread*/, uint32_t /*groups that may remain*/)

// Unused coordinates, layers and levels are 0. A surface's x counts bytes.
#define LOCKSTEP_TEXTURE_SERVICES(X)                                                             \
  X(lockstep::abi::Texel, textureFetch, uint64_t /*texture*/, uint32_t /*mode*/, uint32_t /*x*/, \
    uint32_t /*y*/, uint32_t /*z*/, uint32_t /*layer*/, float /*level*/)                         \
  X(uint32_t, textureChannel, uint64_t /*texture*/, uint32_t /*mode*/, uint32_t /*x*/,           \
    uint32_t /*y*/, uint32_t /*channel*/)                                                        \
  X(float, textureLevel, uint64_t /*texture*/, float /*dx.x*/, float /*dx.y*/, float /*dx.z*/,   \
    float /*dy.x*/, float /*dy.y*/, float /*dy.z*/)                                              \
  X(uint32_t, textureQuery, uint64_t /*texture or surface*/, uint32_t /*TextureQuery*/)          \
  X(lockstep::abi::Texel, surfaceLoad, uint64_t /*surface*/, uint32_t /*Boundary*/,              \
    uint32_t /*bytes*/, int32_t /*x*/, int32_t /*y*/, int32_t /*z or layer*/)                    \
  X(void, surfaceStore, uint64_t /*surface*/, uint32_t /*Boundary*/, uint32_t /*bytes*/,         \
    int32_t /*x*/, int32_t /*y*/, int32_t /*z or layer*/, uint64_t /*low*/, uint64_t /*high*/)

// Launches from a kernel. The child grid may run within `launchKernel`, or after its parent.
// The results of the last two are cudaError_t.
#define LOCKSTEP_LAUNCH_SERVICES(X)                                                            \
  X(uint64_t, parameterBuffer, uint64_t /*alignment*/, uint64_t /*bytes*/)                     \
  X(uint32_t, launchKernel, uint64_t /*the kernel's address*/, uint64_t /*parameter buffer*/,  \
    uint32_t /*grid x*/, uint32_t /*y*/, uint32_t /*z*/, uint32_t /*block x*/, uint32_t /*y*/, \
    uint32_t /*z*/, uint32_t /*shared bytes*/, uint64_t /*stream*/)                            \
  X(uint32_t, lastLaunchError, uint32_t /*clear it*/)

constexpr const char* kServicePrefix = "lockstep_service_";
/// See jit/lower/warp_service.h.
constexpr const char* kWarpServicePrefix = "lockstep_warp_";

}  // namespace lockstep::abi
