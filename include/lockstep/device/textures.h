// Fetches from texture objects, and reads and writes of surface objects. The instructions are in
// the device library; these templates only convert to and from the program's element type.
#pragma once

#include "lockstep/device/memory_intrinsics.h"
#include "lockstep/device/support.h"

#define LOCKSTEP_LIST(...) __VA_ARGS__

namespace __lockstep {
namespace images {

enum class Channel { Float, Signed, Unsigned };
enum class Surface { Line, Plane, Volume, Lines, Planes };

// Each gives four channels of 32 bits. A struct would be a different type in the library's module,
// and LLVM would not inline the call.
#define LOCKSTEP_FETCH(name, parameters, ...) \
  __device__ Word4 name(Channel, cudaTextureObject_t, LOCKSTEP_LIST parameters);
LOCKSTEP_FETCH(tex1Dfetch, (int x), )
LOCKSTEP_FETCH(tex2Dgather, (float x, float y, int channel), )
#include "lockstep/device/texture_fetches.def"

/// `at` starts with the layer, if there is one, and gives x in bytes.
__device__ Word4 read(Surface, unsigned bytes, cudaSurfaceBoundaryMode, cudaSurfaceObject_t,
                      int3 at);
__device__ void write(Surface, unsigned bytes, cudaSurfaceBoundaryMode, cudaSurfaceObject_t,
                      int3 at, Word4 data);

template <class Texel, class = void>
struct Channels {
  using Scalar = Texel;
};
template <class Texel>
struct Channels<Texel, OnlyIf<__is_class(Texel)>> {
  using Scalar = decltype(Texel::x);
};

template <class Texel, class Scalar = typename Channels<Texel>::Scalar>
LOCKSTEP_DEVICE Channel channelOf() {
  static_assert(sizeof(Scalar) <= 4, "a texture's channels have at most 32 bits");
  return __is_floating_point(Scalar) ? Channel::Float
         : __is_signed(Scalar)       ? Channel::Signed
                                     : Channel::Unsigned;
}

template <class Texel, class Scalar = typename Channels<Texel>::Scalar>
LOCKSTEP_DEVICE Texel texel(Word4 words) {
  Scalar channels[] = {reinterpret<Scalar>(words.x), reinterpret<Scalar>(words.y),
                       reinterpret<Scalar>(words.z), reinterpret<Scalar>(words.w)};
  return reinterpret<Texel>(channels);
}

template <class Element>
LOCKSTEP_DEVICE unsigned bytesOf() {
  static_assert(16 % sizeof(Element) == 0, "a surface's elements have 1, 2, 4, 8 or 16 bytes");
  return sizeof(Element);
}

}  // namespace images
}  // namespace __lockstep

#define LOCKSTEP_FETCH(name, parameters, arguments, ...)                                           \
  template <class Texel>                                                                           \
  LOCKSTEP_DEVICE Texel name(cudaTextureObject_t object, LOCKSTEP_LIST parameters) {               \
    return __lockstep::images::texel<Texel>(__lockstep::images::name(                              \
        __lockstep::images::channelOf<Texel>(), object, LOCKSTEP_LIST arguments));                 \
  }                                                                                                \
  template <class Texel>                                                                           \
  LOCKSTEP_DEVICE void name(Texel* result, cudaTextureObject_t object, LOCKSTEP_LIST parameters) { \
    *result = name<Texel>(object, LOCKSTEP_LIST arguments);                                        \
  }
LOCKSTEP_FETCH(tex1Dfetch, (int x), (x), )
LOCKSTEP_FETCH(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel), )
#include "lockstep/device/texture_fetches.def"

#define LOCKSTEP_SURFACE(name, Shape, parameters, arguments, ...)                                  \
  template <class Element>                                                                         \
  LOCKSTEP_DEVICE Element name##read(cudaSurfaceObject_t object, LOCKSTEP_LIST parameters,         \
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {        \
    return __lockstep::reinterpret<Element>(__lockstep::images::read(                              \
        __lockstep::images::Surface::Shape, __lockstep::images::bytesOf<Element>(), mode, object,  \
        {__VA_ARGS__}));                                                                           \
  }                                                                                                \
  template <class Element>                                                                         \
  LOCKSTEP_DEVICE void name##read(Element* result, cudaSurfaceObject_t object,                     \
                                  LOCKSTEP_LIST parameters,                                        \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {           \
    *result = name##read<Element>(object, LOCKSTEP_LIST arguments, mode);                          \
  }                                                                                                \
  template <class Element>                                                                         \
  LOCKSTEP_DEVICE void name##write(Element value, cudaSurfaceObject_t object,                      \
                                   LOCKSTEP_LIST parameters,                                       \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
    __lockstep::Word4 data = {};                                                                   \
    __builtin_memcpy(&data, &value, sizeof value);                                                 \
    __lockstep::images::write(__lockstep::images::Surface::Shape,                                  \
                              __lockstep::images::bytesOf<Element>(), mode, object, {__VA_ARGS__}, \
                              data);                                                               \
  }
LOCKSTEP_SURFACE(surf1D, Line, (int x), (x), x)
LOCKSTEP_SURFACE(surf2D, Plane, (int x, int y), (x, y), x, y)
LOCKSTEP_SURFACE(surf3D, Volume, (int x, int y, int z), (x, y, z), x, y, z)
LOCKSTEP_SURFACE(surf1DLayered, Lines, (int x, int layer), (x, layer), layer, x)
LOCKSTEP_SURFACE(surf2DLayered, Planes, (int x, int y, int layer), (x, y, layer), layer, x, y)
LOCKSTEP_SURFACE(surfCubemap, Planes, (int x, int y, int face), (x, y, face), face, x, y)
LOCKSTEP_SURFACE(surfCubemapLayered, Planes, (int x, int y, int face), (x, y, face), face, x, y)
#undef LOCKSTEP_SURFACE
