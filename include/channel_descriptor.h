/* cudaCreateChannelDesc<T>(): the channel format whose elements are of type T. */
#pragma once
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
inline cudaChannelFormatDesc __lockstep_channels(int __count, int __bits,
                                                 cudaChannelFormatKind __kind) {
  return cudaCreateChannelDesc(__bits, __count > 1 ? __bits : 0, __count > 2 ? __bits : 0,
                               __count > 3 ? __bits : 0, __kind);
}

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return __lockstep_channels(0, 0, cudaChannelFormatKindNone);
}

#define LOCKSTEP_CHANNELS(T, count, kind)                                                  \
  template <>                                                                              \
  inline cudaChannelFormatDesc cudaCreateChannelDesc<T>() {                                \
    return __lockstep_channels(count, 8 * sizeof(T) / count, cudaChannelFormatKind##kind); \
  }
#define LOCKSTEP_FAMILY(stem, T, kind) \
  LOCKSTEP_CHANNELS(T, 1, kind)        \
  LOCKSTEP_CHANNELS(stem##1, 1, kind)  \
  LOCKSTEP_CHANNELS(stem##2, 2, kind)  \
  LOCKSTEP_CHANNELS(stem##4, 4, kind)
#ifdef __CHAR_UNSIGNED__
LOCKSTEP_CHANNELS(char, 1, Unsigned)
#else
LOCKSTEP_CHANNELS(char, 1, Signed)
#endif
LOCKSTEP_FAMILY(char, signed char, Signed)
LOCKSTEP_FAMILY(uchar, unsigned char, Unsigned)
LOCKSTEP_FAMILY(short, short, Signed)
LOCKSTEP_FAMILY(ushort, unsigned short, Unsigned)
LOCKSTEP_FAMILY(int, int, Signed)
LOCKSTEP_FAMILY(uint, unsigned int, Unsigned)
LOCKSTEP_FAMILY(float, float, Float)
#undef LOCKSTEP_FAMILY
#undef LOCKSTEP_CHANNELS

#define LOCKSTEP_HALVES(suffix, count)                                 \
  inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {   \
    return __lockstep_channels(count, 16, cudaChannelFormatKindFloat); \
  }
LOCKSTEP_HALVES(, 1)
LOCKSTEP_HALVES(1, 1)
LOCKSTEP_HALVES(2, 2)
LOCKSTEP_HALVES(4, 4)
#undef LOCKSTEP_HALVES
#endif
