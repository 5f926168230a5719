// The texture and surface instructions. Callers choose the variant with constants, so once a
// function is inlined only one instruction remains.
#include <cuda_runtime.h>

namespace __lockstep::images {

// Volatile keeps a fetch from being hoisted above the test that makes its texture valid.
#define LOCKSTEP_TEX(channel, instruction, type, coordinate, operands, ...)                     \
  if (kind == Channel::channel) {                                                               \
    asm volatile(instruction ".v4." type "." coordinate " {%0, %1, %2, %3}, [%4, " operands ";" \
                 : "=r"(texel.x), "=r"(texel.y), "=r"(texel.z), "=r"(texel.w)                   \
                 : "l"(object), __VA_ARGS__);                                                   \
  }
#define LOCKSTEP_ANY_CHANNEL(instruction, ...)          \
  LOCKSTEP_TEX(Float, instruction, "f32", __VA_ARGS__)  \
  LOCKSTEP_TEX(Signed, instruction, "s32", __VA_ARGS__) \
  LOCKSTEP_TEX(Unsigned, instruction, "u32", __VA_ARGS__)

#define LOCKSTEP_FETCH(name, parameters, arguments, instruction, ...)                         \
  __device__ Word4 name(Channel kind, cudaTextureObject_t object, LOCKSTEP_LIST parameters) { \
    Word4 texel = {};                                                                         \
    LOCKSTEP_ANY_CHANNEL(instruction, "f32", __VA_ARGS__)                                     \
    return texel;                                                                             \
  }
#include "lockstep/device/texture_fetches.def"

__device__ Word4 tex1Dfetch(Channel kind, cudaTextureObject_t object, int x) {
  Word4 texel = {};
  LOCKSTEP_ANY_CHANNEL("tex.1d", "s32", "{%5}]", "r"(x))
  return texel;
}

#define LOCKSTEP_GATHER(index, letter)                                             \
  if (channel == index) {                                                          \
    LOCKSTEP_ANY_CHANNEL("tld4." letter ".2d", "f32", "{%5, %6}]", "f"(x), "f"(y)) \
  }
__device__ Word4 tex2Dgather(Channel kind, cudaTextureObject_t object, float x, float y,
                             int channel) {
  Word4 texel = {};
  LOCKSTEP_GATHER(0, "r")
  LOCKSTEP_GATHER(1, "g")
  LOCKSTEP_GATHER(2, "b")
  LOCKSTEP_GATHER(3, "a")
  return texel;
}

// Calls X(form, address, data) for the combination of shape, size and mode that the arguments ask.
#define LOCKSTEP_MODES(X, form, address, data)                        \
  if (mode == cudaBoundaryModeTrap) X(form ".trap", address, data);   \
  if (mode == cudaBoundaryModeClamp) X(form ".clamp", address, data); \
  if (mode == cudaBoundaryModeZero) X(form ".zero", address, data);
#define LOCKSTEP_SIZE(X, size, form, address, data) \
  if (bytes == size) {                              \
    LOCKSTEP_MODES(X, form, address, data)          \
  }
#define LOCKSTEP_SIZES(X, Shape, form, address)                       \
  if (shape == Surface::Shape) {                                      \
    LOCKSTEP_SIZE(X, 1, form ".b8", address, "{%0}")                  \
    LOCKSTEP_SIZE(X, 2, form ".b16", address, "{%0}")                 \
    LOCKSTEP_SIZE(X, 4, form ".b32", address, "{%0}")                 \
    LOCKSTEP_SIZE(X, 8, form ".v2.b32", address, "{%0, %1}")          \
    LOCKSTEP_SIZE(X, 16, form ".v4.b32", address, "{%0, %1, %2, %3}") \
  }
#define LOCKSTEP_SURFACE_ACCESS(X)                          \
  LOCKSTEP_SIZES(X, Line, "1d", "[%4, {%5}]")               \
  LOCKSTEP_SIZES(X, Plane, "2d", "[%4, {%5, %6}]")          \
  LOCKSTEP_SIZES(X, Volume, "3d", "[%4, {%5, %6, %7, %7}]") \
  LOCKSTEP_SIZES(X, Lines, "a1d", "[%4, {%5, %6}]")         \
  LOCKSTEP_SIZES(X, Planes, "a2d", "[%4, {%5, %6, %7, %7}]")

#define LOCKSTEP_PLACE "l"(object), "r"(at.x), "r"(at.y), "r"(at.z) : "memory"
#define LOCKSTEP_LOAD(form, address, registers)                         \
  asm volatile("suld.b." form " " registers ", " address ";"            \
               : "=r"(data.x), "=r"(data.y), "=r"(data.z), "=r"(data.w) \
               : LOCKSTEP_PLACE)
#define LOCKSTEP_STORE(form, address, registers)                                         \
  asm volatile("sust.b." form " " address ", " registers ";" ::"r"(data.x), "r"(data.y), \
               "r"(data.z), "r"(data.w), LOCKSTEP_PLACE)

__device__ Word4 read(Surface shape, unsigned bytes, cudaSurfaceBoundaryMode mode,
                      cudaSurfaceObject_t object, int3 at) {
  Word4 data = {};
  LOCKSTEP_SURFACE_ACCESS(LOCKSTEP_LOAD)
  return data;
}

__device__ void write(Surface shape, unsigned bytes, cudaSurfaceBoundaryMode mode,
                      cudaSurfaceObject_t object, int3 at, Word4 data) {
  LOCKSTEP_SURFACE_ACCESS(LOCKSTEP_STORE)
}

}  // namespace __lockstep::images
