// Integer intrinsics: bit counts, wide and narrow products, byte permutes and dot products.
#pragma once

#include "lockstep/device/support.h"

LOCKSTEP_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
LOCKSTEP_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
LOCKSTEP_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
LOCKSTEP_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
LOCKSTEP_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
LOCKSTEP_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
LOCKSTEP_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
LOCKSTEP_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
LOCKSTEP_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __nvvm_fns(mask, base, offset);
}

LOCKSTEP_DEVICE int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
LOCKSTEP_DEVICE unsigned __umul24(unsigned x, unsigned y) { return __nvvm_mul24_ui(x, y); }
LOCKSTEP_DEVICE int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
LOCKSTEP_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __nvvm_mulhi_ui(x, y); }
LOCKSTEP_DEVICE long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
LOCKSTEP_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __nvvm_mulhi_ull(x, y);
}

LOCKSTEP_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
LOCKSTEP_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return __nvvm_sad_ui(x, y, sum);
}

// Averages that cannot overflow, rounded down and rounded up.
LOCKSTEP_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
LOCKSTEP_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
LOCKSTEP_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
LOCKSTEP_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

LOCKSTEP_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  // The top bit of each nibble would ask prmt for the byte's sign.
  return __nvvm_prmt(x, y, selector & 0x7777);
}

LOCKSTEP_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
LOCKSTEP_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
LOCKSTEP_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

LOCKSTEP_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
LOCKSTEP_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
LOCKSTEP_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
LOCKSTEP_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

#define LOCKSTEP_DOT(name, instruction, Word, Left, Right)                      \
  LOCKSTEP_DEVICE Word name(Word a, Word b, Word sum) {                         \
    asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));           \
    return sum;                                                                 \
  }                                                                             \
  LOCKSTEP_DEVICE Word name(Left a, Right b, Word sum) {                        \
    return name(__builtin_bit_cast(Word, a), __builtin_bit_cast(Word, b), sum); \
  }
LOCKSTEP_DOT(__dp4a, "dp4a.s32.s32", int, char4, char4)
LOCKSTEP_DOT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
LOCKSTEP_DOT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
LOCKSTEP_DOT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
LOCKSTEP_DOT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
LOCKSTEP_DOT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)
#undef LOCKSTEP_DOT

// SIMD within a word and DPX, defined in the device library.
#define LOCKSTEP_PER_LANE_1(name, Lane, result) \
  __attribute__((device, const)) unsigned name(unsigned a);
#define LOCKSTEP_PER_LANE_2(name, Lane, result) \
  __attribute__((device, const)) unsigned name(unsigned a, unsigned b);
#include "lockstep/device/simd_in_word.def"

#define LOCKSTEP_DPX_2(name, Word, Lane, result) \
  __attribute__((device, const)) Word name(Word, Word);
#define LOCKSTEP_DPX_3(name, Word, Lane, result) \
  __attribute__((device, const)) Word name(Word, Word, Word);
#define LOCKSTEP_DPX_CHOICE(name, Word, relation) \
  __attribute__((device)) Word name(Word, Word, bool*);
#define LOCKSTEP_DPX_CHOICES(name, Lane, relation) \
  __attribute__((device)) unsigned name(unsigned, unsigned, bool*, bool*);
#include "lockstep/device/dpx.def"
