// Address spaces, and loads and stores with a hint for the caches.
#pragma once

#include "lockstep/device/support.h"

#define LOCKSTEP_ADDRESS_SPACE(Name, name, ptx, number)                         \
  LOCKSTEP_DEVICE unsigned __is##Name(const void* pointer) {                    \
    return __nvvm_isspacep_##ptx(pointer);                                      \
  }                                                                             \
  LOCKSTEP_DEVICE size_t __cvta_generic_to_##name(const void* pointer) {        \
    return (size_t)(const __attribute__((address_space(number))) void*)pointer; \
  }                                                                             \
  LOCKSTEP_DEVICE void* __cvta_##name##_to_generic(size_t address) {            \
    return (void*)(__attribute__((address_space(number))) void*)address;        \
  }
LOCKSTEP_ADDRESS_SPACE(Global, global, global, 1)
LOCKSTEP_ADDRESS_SPACE(Shared, shared, shared, 3)
LOCKSTEP_ADDRESS_SPACE(Constant, constant, const, 4)
LOCKSTEP_ADDRESS_SPACE(Local, local, local, 5)
#undef LOCKSTEP_ADDRESS_SPACE

LOCKSTEP_DEVICE unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }

LOCKSTEP_DEVICE unsigned __nvvm_get_smem_pointer(void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

namespace __lockstep {

// What one instruction moves. A value travels as whichever of these has its size.
using Word2 = unsigned __attribute__((ext_vector_type(2)));
using Word4 = unsigned __attribute__((ext_vector_type(4)));

// LLVM would split a vector's load into words, and forget that they are read-only.
LOCKSTEP_DEVICE Word2 loadWords(const Word2* from) {
  Word2 words;
  [[clang::noconvergent]] asm("ld.global.nc.v2.b32 {%0, %1}, [%2];" : "=r"(words.x),
                              "=r"(words.y) : "l"(from));
  return words;
}
LOCKSTEP_DEVICE Word4 loadWords(const Word4* from) {
  Word4 words;
  [[clang::noconvergent]] asm("ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(words.x),
                              "=r"(words.y), "=r"(words.z), "=r"(words.w) : "l"(from));
  return words;
}

template <size_t Bytes, bool IsScalar>
struct Carrier {};
#define LOCKSTEP_CARRIER(bytes, isScalar, Bits, readOnlyLoad)                                 \
  template <>                                                                                 \
  struct Carrier<bytes, isScalar> {                                                           \
    using Type = Bits;                                                                        \
    static LOCKSTEP_DEVICE Bits loadReadOnly(const Bits* from) { return readOnlyLoad(from); } \
  };
LOCKSTEP_CARRIER(1, false, unsigned char, __nvvm_ldg_uc)
LOCKSTEP_CARRIER(2, false, unsigned short, __nvvm_ldg_us)
LOCKSTEP_CARRIER(4, false, unsigned, __nvvm_ldg_ui)
LOCKSTEP_CARRIER(8, true, unsigned long long, __nvvm_ldg_ull)
LOCKSTEP_CARRIER(8, false, Word2, loadWords)
LOCKSTEP_CARRIER(16, false, Word4, loadWords)
#undef LOCKSTEP_CARRIER

template <class Value>
using CarrierOf = Carrier<alignof(Value) == sizeof(Value) ? sizeof(Value) : 0,
                          sizeof(Value) == 8 && __is_scalar(Value)>;

}  // namespace __lockstep

template <class Value, class Bits = typename __lockstep::CarrierOf<Value>::Type>
LOCKSTEP_DEVICE Value __ldg(const Value* from) {
  return __lockstep::reinterpret<Value>(
      __lockstep::CarrierOf<Value>::loadReadOnly((const Bits*)from));
}

#define LOCKSTEP_HINTED_LOAD(hint)                                                           \
  template <class Value, class Bits = typename __lockstep::CarrierOf<Value>::Type>           \
  LOCKSTEP_DEVICE Value __ld##hint(const Value* from) {                                      \
    Bits bits;                                                                               \
    if constexpr (sizeof(Bits) <= 4) {                                                       \
      unsigned word;                                                                         \
      asm volatile("ld.global." #hint ".u%2 %0, [%1];"                                       \
                   : "=r"(word)                                                              \
                   : "l"(from), "n"(8 * sizeof(Bits))                                        \
                   : "memory");                                                              \
      bits = word;                                                                           \
    } else if constexpr (__is_scalar(Bits)) {                                                \
      asm volatile("ld.global." #hint ".b64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory"); \
    } else if constexpr (sizeof(Bits) == 8) {                                                \
      asm volatile("ld.global." #hint ".v2.b32 {%0, %1}, [%2];"                              \
                   : "=r"(bits.x), "=r"(bits.y)                                              \
                   : "l"(from)                                                               \
                   : "memory");                                                              \
    } else {                                                                                 \
      asm volatile("ld.global." #hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                      \
                   : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)                  \
                   : "l"(from)                                                               \
                   : "memory");                                                              \
    }                                                                                        \
    return __lockstep::reinterpret<Value>(bits);                                             \
  }
LOCKSTEP_HINTED_LOAD(ca)
LOCKSTEP_HINTED_LOAD(cg)
LOCKSTEP_HINTED_LOAD(cs)
LOCKSTEP_HINTED_LOAD(lu)
LOCKSTEP_HINTED_LOAD(cv)
#undef LOCKSTEP_HINTED_LOAD

#define LOCKSTEP_HINTED_STORE(hint)                                                             \
  template <class Value, class Bits = typename __lockstep::CarrierOf<Value>::Type>              \
  LOCKSTEP_DEVICE void __st##hint(Value* to, __lockstep::Exactly<Value> value) {                \
    Bits bits = __lockstep::reinterpret<Bits>(value);                                           \
    if constexpr (sizeof(Bits) <= 4) {                                                          \
      asm volatile("st.global." #hint ".u%2 [%0], %1;" ::"l"(to), "r"(unsigned(bits)),          \
                   "n"(8 * sizeof(Bits))                                                        \
                   : "memory");                                                                 \
    } else if constexpr (__is_scalar(Bits)) {                                                   \
      asm volatile("st.global." #hint ".b64 [%0], %1;" ::"l"(to), "l"(bits) : "memory");        \
    } else if constexpr (sizeof(Bits) == 8) {                                                   \
      asm volatile("st.global." #hint ".v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(bits.x),         \
                   "r"(bits.y)                                                                  \
                   : "memory");                                                                 \
    } else {                                                                                    \
      asm volatile("st.global." #hint ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(bits.x), \
                   "r"(bits.y), "r"(bits.z), "r"(bits.w)                                        \
                   : "memory");                                                                 \
    }                                                                                           \
  }
LOCKSTEP_HINTED_STORE(wb)
LOCKSTEP_HINTED_STORE(cg)
LOCKSTEP_HINTED_STORE(cs)
LOCKSTEP_HINTED_STORE(wt)
#undef LOCKSTEP_HINTED_STORE
