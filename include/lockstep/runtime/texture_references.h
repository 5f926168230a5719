/* Texture references, which CUDA 12 removed, built on texture objects.

     texture<float, 2> image;                      // a global, seen by the host and by kernels
     cudaBindTextureToArray(image, array);         // on the host
     tex2D(image, x, y);                           // in a kernel

   On the host the global holds the sampling settings. On the device it is eight bytes that hold a
   texture object, which each bind creates from those settings. */
#pragma once

/* clang gives globals of a type with this attribute a twin on the device. Programs may now use the
   name `texture` themselves, so the compiler respells `texture<` as this only where it is unknown.
 */
template <class T, int Shape = cudaTextureType1D, int ReadMode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) __texrf : textureReference {
  LOCKSTEP_REMOVED("texture objects")
  __texrf(int normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp) {
    const textureReference settings = {normalized,
                                       filter,
                                       {address, address, address},
                                       cudaCreateChannelDesc<T>(),
                                       0,
                                       cudaTextureReadMode(ReadMode)};
    static_cast<textureReference&>(*this) = settings;
  }
};

inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& reference,
                                   const void* memory, const cudaChannelFormatDesc& format,
                                   size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, &reference, memory, &format, bytes);
}
inline cudaError_t cudaBindTexture(size_t* offset, const textureReference& reference,
                                   const void* memory, size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& reference,
                                     const void* memory, const cudaChannelFormatDesc& format,
                                     size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t* offset, const textureReference& reference,
                                     const void* memory, size_t width, size_t height,
                                     size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height,
                           pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference& reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc& format) {
  return cudaBindTextureToArray(&reference, array, &format);
}
inline cudaError_t cudaBindTextureToArray(const textureReference& reference,
                                          cudaArray_const_t array) {
  return cudaBindTextureToArray(&reference, array, &reference.channelDesc);
}
inline cudaError_t cudaUnbindTexture(const textureReference& reference) {
  return cudaUnbindTexture(&reference);
}

namespace __lockstep {

/* What a fetch gives: the element itself, or as many floats as it has channels. */
template <class T>
__device__ float __fractions(T);
#define LOCKSTEP_FRACTIONS(stem)          \
  __device__ float1 __fractions(stem##1); \
  __device__ float2 __fractions(stem##2); \
  __device__ float4 __fractions(stem##4);
LOCKSTEP_FRACTIONS(char)
LOCKSTEP_FRACTIONS(uchar)
LOCKSTEP_FRACTIONS(short)
LOCKSTEP_FRACTIONS(ushort)
#undef LOCKSTEP_FRACTIONS

template <class T, int ReadMode>
struct __fetched {
  typedef T type;
};
template <class T>
struct __fetched<T, cudaReadModeNormalizedFloat> {
  typedef decltype(__fractions(T())) type;
};

}  // namespace __lockstep

#define LOCKSTEP_FETCH(name, shape)                                                  \
  template <class T, int ReadMode, class... Coordinates>                             \
  __device__ __forceinline__ typename __lockstep::__fetched<T, ReadMode>::type name( \
      const __texrf<T, shape, ReadMode>& reference, Coordinates... coordinates) {    \
    return name<typename __lockstep::__fetched<T, ReadMode>::type>(                  \
        *reinterpret_cast<const cudaTextureObject_t*>(&reference), coordinates...);  \
  }
LOCKSTEP_FETCH(tex1Dfetch, cudaTextureType1D)
LOCKSTEP_FETCH(tex1D, cudaTextureType1D)
LOCKSTEP_FETCH(tex2D, cudaTextureType2D)
LOCKSTEP_FETCH(tex3D, cudaTextureType3D)
LOCKSTEP_FETCH(tex1DLayered, cudaTextureType1DLayered)
LOCKSTEP_FETCH(tex2DLayered, cudaTextureType2DLayered)
LOCKSTEP_FETCH(texCubemap, cudaTextureTypeCubemap)
#undef LOCKSTEP_FETCH
