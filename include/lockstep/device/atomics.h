// Atomic functions, at the scope of the device, of the block (_block) and of the system (_system).
//
// CUDA's atomics are relaxed, but programs build locks from them and rely on nvcc not moving other
// accesses across one. So each is a barrier to the compiler, and none emits a fence.
#pragma once

#include "lockstep/device/support.h"

// One PTX atom instruction on a generic address.
#define LOCKSTEP_ATOM(name, instruction, Value, reg)        \
  LOCKSTEP_DEVICE Value name(Value* address, Value value) { \
    Value old;                                              \
    asm volatile(instruction " %0, [%1], %2;"               \
                 : "=" reg(old)                             \
                 : "l"(address), reg(value)                 \
                 : "memory");                               \
    return old;                                             \
  }
#define LOCKSTEP_ATOM_CAS(name, instruction, Value, reg)                    \
  LOCKSTEP_DEVICE Value name(Value* address, Value expected, Value value) { \
    Value old;                                                              \
    asm volatile(instruction " %0, [%1], %2, %3;"                           \
                 : "=" reg(old)                                             \
                 : "l"(address), reg(expected), reg(value)                  \
                 : "memory");                                               \
    return old;                                                             \
  }

// At device scope, LLVM's own operation lets it find the address space. For the other scopes its
// intrinsics lose the sign of min and max.
#define LOCKSTEP_ATOMIC(name, builtin, operation, Value, reg)    \
  LOCKSTEP_DEVICE Value name(Value* address, Value value) {      \
    return builtin(address, value, __ATOMIC_SEQ_CST);            \
  }                                                              \
  LOCKSTEP_ATOM(name##_block, "atom.cta." operation, Value, reg) \
  LOCKSTEP_ATOM(name##_system, "atom.sys." operation, Value, reg)

#define LOCKSTEP_INTEGER_ATOMICS(Value, sign, bits, reg)                       \
  LOCKSTEP_ATOMIC(atomicMin, __atomic_fetch_min, "min." sign bits, Value, reg) \
  LOCKSTEP_ATOMIC(atomicMax, __atomic_fetch_max, "max." sign bits, Value, reg) \
  LOCKSTEP_ATOMIC(atomicAnd, __atomic_fetch_and, "and.b" bits, Value, reg)     \
  LOCKSTEP_ATOMIC(atomicOr, __atomic_fetch_or, "or.b" bits, Value, reg)        \
  LOCKSTEP_ATOMIC(atomicXor, __atomic_fetch_xor, "xor.b" bits, Value, reg)

#define LOCKSTEP_EXCHANGES(Value, bits, reg)                                     \
  LOCKSTEP_ATOMIC(atomicAdd, __atomic_fetch_add, "add.u" bits, Value, reg)       \
  LOCKSTEP_ATOMIC(atomicExch, __atomic_exchange_n, "exch.b" bits, Value, reg)    \
  LOCKSTEP_DEVICE Value atomicCAS(Value* address, Value expected, Value value) { \
    return __lockstep::compareAndSwap(address, expected, value);                 \
  }                                                                              \
  LOCKSTEP_ATOM_CAS(atomicCAS_block, "atom.cta.cas.b" bits, Value, reg)          \
  LOCKSTEP_ATOM_CAS(atomicCAS_system, "atom.sys.cas.b" bits, Value, reg)

// The operations that are written with another one.
#define LOCKSTEP_DERIVED_ATOMICS(scope)                                                          \
  LOCKSTEP_DEVICE unsigned atomicSub##scope(unsigned* address, unsigned value) {                 \
    return atomicAdd##scope(address, -value);                                                    \
  }                                                                                              \
  LOCKSTEP_DEVICE int atomicSub##scope(int* address, int value) {                                \
    return atomicAdd##scope(address, int(-unsigned(value)));                                     \
  }                                                                                              \
  LOCKSTEP_DEVICE float atomicExch##scope(float* address, float value) {                         \
    return __builtin_bit_cast(float,                                                             \
                              atomicExch##scope((int*)address, __builtin_bit_cast(int, value))); \
  }

namespace __lockstep {

template <class Value>
LOCKSTEP_DEVICE Value compareAndSwap(Value* address, Value expected, Value value) {
  // LLVM puts a system-wide fence before any stronger form.
  asm volatile("" ::: "memory");
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  asm volatile("" ::: "memory");
  return expected;
}

}  // namespace __lockstep

#define LOCKSTEP_INCREMENT(address, limit, order) __nvvm_atom_inc_gen_ui(address, limit)
#define LOCKSTEP_DECREMENT(address, limit, order) __nvvm_atom_dec_gen_ui(address, limit)

LOCKSTEP_INTEGER_ATOMICS(int, "s", "32", "r")
LOCKSTEP_INTEGER_ATOMICS(unsigned, "u", "32", "r")
LOCKSTEP_INTEGER_ATOMICS(long long, "s", "64", "l")
LOCKSTEP_INTEGER_ATOMICS(unsigned long long, "u", "64", "l")
LOCKSTEP_EXCHANGES(int, "32", "r")
LOCKSTEP_EXCHANGES(unsigned, "32", "r")
LOCKSTEP_EXCHANGES(unsigned long long, "64", "l")
LOCKSTEP_ATOM_CAS(atomicCAS, "atom.cas.b16", unsigned short, "h")
LOCKSTEP_ATOMIC(atomicAdd, __atomic_fetch_add, "add.f32", float, "f")
LOCKSTEP_ATOMIC(atomicAdd, __atomic_fetch_add, "add.f64", double, "d")
LOCKSTEP_ATOMIC(atomicInc, LOCKSTEP_INCREMENT, "inc.u32", unsigned, "r")
LOCKSTEP_ATOMIC(atomicDec, LOCKSTEP_DECREMENT, "dec.u32", unsigned, "r")
LOCKSTEP_DERIVED_ATOMICS()
LOCKSTEP_DERIVED_ATOMICS(_block)
LOCKSTEP_DERIVED_ATOMICS(_system)

// CUDA promises atomicity for each element, not for the vector.
#define LOCKSTEP_VECTOR_ATOMICS(add)                                                               \
  LOCKSTEP_DEVICE float2 add(float2* address, float2 value) LOCKSTEP_NEEDS_ARCH(90) {              \
    return float2{add(&address->x, value.x), add(&address->y, value.y)};                           \
  }                                                                                                \
  LOCKSTEP_DEVICE float4 add(float4* address, float4 value) LOCKSTEP_NEEDS_ARCH(90) {              \
    return float4{add(&address->x, value.x), add(&address->y, value.y), add(&address->z, value.z), \
                  add(&address->w, value.w)};                                                      \
  }
LOCKSTEP_VECTOR_ATOMICS(atomicAdd)
LOCKSTEP_VECTOR_ATOMICS(atomicAdd_block)
LOCKSTEP_VECTOR_ATOMICS(atomicAdd_system)

namespace __lockstep {

struct Halves {
  unsigned long long low, high;
};

template <class Value>
using IfWide =
    OnlyIf<sizeof(Value) == 16 && alignof(Value) >= 16 && __is_trivially_copyable(Value), Value>;

}  // namespace __lockstep

// LLVM has no constraint for a register of 128 bits that every target accepts.
#define LOCKSTEP_WIDE_ATOMIC(instruction, expected, value)                                        \
  const auto a = __lockstep::reinterpret<__lockstep::Halves>(expected),                           \
             b = __lockstep::reinterpret<__lockstep::Halves>(value);                              \
  __lockstep::Halves old;                                                                         \
  asm volatile("{ .reg .b128 old, a, b; mov.b128 a, {%3, %4}; mov.b128 b, {%5, %6}; " instruction \
               "; mov.b128 {%0, %1}, old; }"                                                      \
               : "=l"(old.low), "=l"(old.high)                                                    \
               : "l"(address), "l"(a.low), "l"(a.high), "l"(b.low), "l"(b.high)                   \
               : "memory");                                                                       \
  return __builtin_bit_cast(Value, old);

#define LOCKSTEP_WIDE_ATOMICS(suffix, scope)                                                \
  template <class Value>                                                                    \
  LOCKSTEP_DEVICE __lockstep::IfWide<Value> atomicExch##suffix(Value* address, Value value) \
      LOCKSTEP_NEEDS_ARCH(90) {                                                             \
    LOCKSTEP_WIDE_ATOMIC("atom" scope ".exch.b128 old, [%2], b", value, value)              \
  }                                                                                         \
  template <class Value>                                                                    \
  LOCKSTEP_DEVICE __lockstep::IfWide<Value> atomicCAS##suffix(                              \
      Value* address, Value expected, Value value) LOCKSTEP_NEEDS_ARCH(90) {                \
    LOCKSTEP_WIDE_ATOMIC("atom" scope ".cas.b128 old, [%2], a, b", expected, value)         \
  }

LOCKSTEP_WIDE_ATOMICS(, "")
LOCKSTEP_WIDE_ATOMICS(_block, ".cta")
LOCKSTEP_WIDE_ATOMICS(_system, ".sys")

#undef LOCKSTEP_WIDE_ATOMICS
#undef LOCKSTEP_WIDE_ATOMIC
#undef LOCKSTEP_VECTOR_ATOMICS
#undef LOCKSTEP_DECREMENT
#undef LOCKSTEP_INCREMENT
#undef LOCKSTEP_DERIVED_ATOMICS
#undef LOCKSTEP_EXCHANGES
#undef LOCKSTEP_INTEGER_ATOMICS
#undef LOCKSTEP_ATOMIC
#undef LOCKSTEP_ATOM_CAS
#undef LOCKSTEP_ATOM
