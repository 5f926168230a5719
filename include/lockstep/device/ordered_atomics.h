// The __nv_atomic_ functions: the plain atomics, with the fences that a memory order asks for.
#pragma once

#include "lockstep/device/atomics.h"
#include "lockstep/device/synchronization.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// A cluster gets the device's scope, which includes it.
#define LOCKSTEP_SCOPED(name, ...)                                  \
  (scope <= __NV_THREAD_SCOPE_BLOCK    ? name##_block(__VA_ARGS__)  \
   : scope == __NV_THREAD_SCOPE_SYSTEM ? name##_system(__VA_ARGS__) \
                                       : name(__VA_ARGS__))
#define LOCKSTEP_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

LOCKSTEP_DEVICE void __nv_atomic_thread_fence(LOCKSTEP_ORDER) {
  if (order != __NV_ATOMIC_RELAXED) LOCKSTEP_SCOPED(__threadfence, );
}

namespace __lockstep {

/// Lives around one operation.
struct Ordered {
  LOCKSTEP_DEVICE Ordered(int order, int scope) : order(order), scope(scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  LOCKSTEP_DEVICE ~Ordered() {
    if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }

  int order, scope;
};

/// The types that the plain atomics take, by size.
template <size_t Bytes, bool IsSigned = false>
struct WordOf;

#define LOCKSTEP_WORD(Word)                        \
  template <>                                      \
  struct WordOf<sizeof(Word), __is_signed(Word)> { \
    using Type = Word;                             \
  };
LOCKSTEP_WORD(unsigned char)
LOCKSTEP_WORD(unsigned short)
LOCKSTEP_WORD(int)
LOCKSTEP_WORD(unsigned)
LOCKSTEP_WORD(long long)
LOCKSTEP_WORD(unsigned long long)
#undef LOCKSTEP_WORD

template <>
struct WordOf<16> {
  struct alignas(16) Type : Halves {};
};

template <class T>
using Bits = typename WordOf<sizeof(T)>::Type;
template <class T>
using Comparable = typename WordOf<sizeof(T), __is_signed(T)>::Type;
template <class T, OnlyIf<__is_floating_point(T), int> = 0>
__device__ T addend(T);
/// nvcc adds no signed integers of 8 bytes.
template <class T, OnlyIf<__is_integral(T) && (sizeof(T) == 4 || !__is_signed(T)), int> = 0>
__device__ Bits<T> addend(T);
template <class T>
using Addend = decltype(addend(T()));

template <class Word>
LOCKSTEP_DEVICE Word swapIfEqual(Word* address, Word expected, Word value, int scope) {
  return LOCKSTEP_SCOPED(atomicCAS, address, expected, value);
}
LOCKSTEP_DEVICE unsigned short swapIfEqual(unsigned short* address, unsigned short expected,
                                           unsigned short value, int) {
  return atomicCAS(address, expected, value);
}

}  // namespace __lockstep

#define LOCKSTEP_UPDATE(name, atomic, Word, sign)                                      \
  template <class T>                                                                   \
  LOCKSTEP_DEVICE T __nv_atomic_fetch_##name(T* address, __lockstep::Exactly<T> value, \
                                             LOCKSTEP_ORDER) {                         \
    const __lockstep::Ordered fences(order, scope);                                    \
    return LOCKSTEP_SCOPED(atomic, (__lockstep::Word<T>*)address,                      \
                           sign(__lockstep::Word<T>) value);                           \
  }                                                                                    \
  template <class T>                                                                   \
  LOCKSTEP_DEVICE void __nv_atomic_##name(T* address, __lockstep::Exactly<T> value,    \
                                          LOCKSTEP_ORDER) {                            \
    __nv_atomic_fetch_##name(address, value, order, scope);                            \
  }
LOCKSTEP_UPDATE(add, atomicAdd, Addend, +)
LOCKSTEP_UPDATE(sub, atomicAdd, Addend, -)
LOCKSTEP_UPDATE(and, atomicAnd, Bits, +)
LOCKSTEP_UPDATE(or, atomicOr, Bits, +)
LOCKSTEP_UPDATE(xor, atomicXor, Bits, +)
LOCKSTEP_UPDATE(min, atomicMin, Comparable, +)
LOCKSTEP_UPDATE(max, atomicMax, Comparable, +)
#undef LOCKSTEP_UPDATE

template <class T>
LOCKSTEP_DEVICE __remove_cv(T) __nv_atomic_load_n(T* address, LOCKSTEP_ORDER) {
  if (order == __NV_ATOMIC_SEQ_CST) __nv_atomic_thread_fence(order, scope);
  __lockstep::Bits<T> bits;
  __atomic_load((__lockstep::Bits<T>*)address, &bits, __ATOMIC_RELAXED);
  __nv_atomic_thread_fence(order, scope);
  return __builtin_bit_cast(__remove_cv(T), bits);
}

template <class T>
LOCKSTEP_DEVICE void __nv_atomic_store_n(T* address, __lockstep::Exactly<T> value, LOCKSTEP_ORDER) {
  __nv_atomic_thread_fence(order, scope);
  auto bits = __builtin_bit_cast(__lockstep::Bits<T>, value);
  __atomic_store((__lockstep::Bits<T>*)address, &bits, __ATOMIC_RELAXED);
}

template <class T>
LOCKSTEP_DEVICE T __nv_atomic_exchange_n(T* address, __lockstep::Exactly<T> value, LOCKSTEP_ORDER) {
  using Word = __lockstep::Bits<T>;
  const __lockstep::Ordered fences(order, scope);
  return __builtin_bit_cast(
      T, LOCKSTEP_SCOPED(atomicExch, (Word*)address, __builtin_bit_cast(Word, value)));
}

template <class T>
LOCKSTEP_DEVICE bool __nv_atomic_compare_exchange_n(T* address, T* expected,
                                                    __lockstep::Exactly<T> value, bool /*isWeak*/,
                                                    int successOrder, LOCKSTEP_ORDER) {
  using Word = __lockstep::Bits<T>;
  const bool needsBoth = successOrder == __NV_ATOMIC_RELEASE && order != __NV_ATOMIC_RELAXED;
  const __lockstep::Ordered fences(needsBoth              ? __NV_ATOMIC_ACQ_REL
                                   : successOrder > order ? successOrder
                                                          : order,
                                   scope);
  const Word wanted = __builtin_bit_cast(Word, *expected);
  const Word found =
      __lockstep::swapIfEqual((Word*)address, wanted, __builtin_bit_cast(Word, value), scope);
  if (__builtin_bit_cast(unsigned _BitInt(8 * sizeof(T)), found) ==
      __builtin_bit_cast(unsigned _BitInt(8 * sizeof(T)), wanted)) {
    return true;
  }
  *expected = __builtin_bit_cast(T, found);
  return false;
}

// The same, with values passed by pointer.
template <class T>
LOCKSTEP_DEVICE void __nv_atomic_load(T* address, __remove_cv(T)* result, LOCKSTEP_ORDER) {
  *result = __nv_atomic_load_n(address, order, scope);
}

template <class T>
LOCKSTEP_DEVICE void __nv_atomic_store(T* address, T* value, LOCKSTEP_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}

template <class T>
LOCKSTEP_DEVICE void __nv_atomic_exchange(T* address, T* value, T* result, LOCKSTEP_ORDER) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}

template <class T>
LOCKSTEP_DEVICE bool __nv_atomic_compare_exchange(T* address, T* expected, T* value, bool isWeak,
                                                  int successOrder, LOCKSTEP_ORDER) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, isWeak, successOrder, order,
                                        scope);
}

#undef LOCKSTEP_ORDER
#undef LOCKSTEP_SCOPED
