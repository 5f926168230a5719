// Warp matrix operations (wmma): D = A * B + C on fragments that a warp holds together.
//
// Each supported combination of shape and type is a row near the end of this file. A row
// specialises `Instructions`, which has the fragment's size and clang's builtins for it.
#pragma once
#pragma GCC system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDA__

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

namespace __details {

template <class Use, int Rows, int Columns, int Depth, class Element>
struct Instructions {
  static_assert(Rows < 0, "wmma has no fragment of this shape and element type");
};

/// How elements are held: in which type, and how many to each.
template <class Element>
struct Packing {
  using Storage = Element;
  using Pointer = const Element*;
  static constexpr int kBits = 0;
};
#define LOCKSTEP_PACKING(Element, Held, Source, bits) \
  template <>                                         \
  struct Packing<Element> {                           \
    using Storage = Held;                             \
    using Pointer = const Source*;                    \
    static constexpr int kBits = bits;                \
  };
LOCKSTEP_PACKING(precision::tf32, float, float, 0)
LOCKSTEP_PACKING(experimental::precision::u4, unsigned, void, 4)
LOCKSTEP_PACKING(experimental::precision::s4, int, void, 4)
LOCKSTEP_PACKING(experimental::precision::b1, unsigned, void, 1)
#undef LOCKSTEP_PACKING

}  // namespace __details

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
  using Instructions = __details::Instructions<Use, Rows, Columns, Depth, Element>;
  using Packing = __details::Packing<Element>;
  using storage_element_type = typename Packing::Storage;
  using element_type = storage_element_type;

  enum {
    num_elements = Instructions::kElements,
    num_storage_elements = Packing::kBits ? 1 : num_elements
  };
  alignas(8) storage_element_type x[num_storage_elements];
};

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>
LOCKSTEP_DEVICE void fill_fragment(fragment<Use, Rows, Columns, Depth, Element, Layout>& to,
                                   typename __details::Packing<Element>::Storage value) {
  if constexpr (constexpr int bits = __details::Packing<Element>::kBits; bits != 0) {
    value = value % (1u << bits) * (~0u / ((1u << bits) - 1));
  }
  for (auto& element : to.x) element = value;
}

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>
LOCKSTEP_DEVICE void load_matrix_sync(fragment<Use, Rows, Columns, Depth, Element, Layout>& to,
                                      typename __details::Packing<Element>::Pointer from,
                                      unsigned stride) {
  __details::Instructions<Use, Rows, Columns, Depth,
                          Element>::template load<__is_same(Layout, col_major)>(to.x, from, stride);
}

template <int Rows, int Columns, int Depth, class Element>
LOCKSTEP_DEVICE void load_matrix_sync(fragment<accumulator, Rows, Columns, Depth, Element>& to,
                                      const Element* from, unsigned stride, layout_t layout) {
  using Instructions = __details::Instructions<accumulator, Rows, Columns, Depth, Element>;
  layout == mem_col_major ? Instructions::template load<1>(to.x, from, stride)
                          : Instructions::template load<0>(to.x, from, stride);
}

template <int Rows, int Columns, int Depth, class Element>
LOCKSTEP_DEVICE void store_matrix_sync(
    Element* to, const fragment<accumulator, Rows, Columns, Depth, Element>& from, unsigned stride,
    layout_t layout) {
  using Instructions = __details::Instructions<accumulator, Rows, Columns, Depth, Element>;
  layout == mem_col_major ? Instructions::template store<1>(to, from.x, stride)
                          : Instructions::template store<0>(to, from.x, stride);
}

LOCKSTEP_DEVICE float __float_to_tf32(float x) LOCKSTEP_NEEDS_ARCH(80) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
}

// `Word` is the type in which a builtin wants the fragment and the memory.
#define LOCKSTEP_LOAD(count, builtin, Word)                                       \
  static constexpr int kElements = count;                                         \
  template <int ColumnMajor>                                                      \
  static LOCKSTEP_DEVICE void load(void* to, const void* from, unsigned stride) { \
    builtin((Word*)to, (const Word*)from, stride, ColumnMajor);                   \
  }

#define LOCKSTEP_INPUTS(m, n, k, Element, countA, countB, stem, suffix, Word) \
  template <>                                                                 \
  struct __details::Instructions<matrix_a, m, n, k, Element> {                \
    LOCKSTEP_LOAD(countA, stem##_ld_a##suffix, Word)                          \
  };                                                                          \
  template <>                                                                 \
  struct __details::Instructions<matrix_b, m, n, k, Element> {                \
    LOCKSTEP_LOAD(countB, stem##_ld_b##suffix, Word)                          \
  };

#define LOCKSTEP_ACCUMULATOR(m, n, k, Element, count, loadBuiltin, storeBuiltin, Word) \
  template <>                                                                          \
  struct __details::Instructions<accumulator, m, n, k, Element> {                      \
    LOCKSTEP_LOAD(count, loadBuiltin, Word)                                            \
    template <int ColumnMajor>                                                         \
    static LOCKSTEP_DEVICE void store(void* to, const void* from, unsigned stride) {   \
      storeBuiltin((Word*)to, (Word*)from, stride, ColumnMajor);                       \
    }                                                                                  \
  };

// Only integer products can saturate.
#define LOCKSTEP_PRODUCT(m, n, k, Input, Result, Addend, builtin, InputWord, ResultWord,       \
                         AddendWord)                                                           \
  template <class LayoutA, class LayoutB>                                                      \
  LOCKSTEP_DEVICE void mma_sync(fragment<accumulator, m, n, k, Result>& d,                     \
                                const fragment<matrix_a, m, n, k, Input, LayoutA>& a,          \
                                const fragment<matrix_b, m, n, k, Input, LayoutB>& b,          \
                                const fragment<accumulator, m, n, k, Addend>& c,               \
                                bool saturate = false) {                                       \
    constexpr int layouts = 2 * __is_same(LayoutA, col_major) + __is_same(LayoutB, col_major); \
    auto* result = (ResultWord*)d.x;                                                           \
    auto *left = (const InputWord*)a.x, *right = (const InputWord*)b.x;                        \
    auto* addend = (const AddendWord*)c.x;                                                     \
    saturate ? builtin(result, left, right, addend, layouts, __is_same(Result, int))           \
             : builtin(result, left, right, addend, layouts, 0);                               \
  }

#define LOCKSTEP_INTEGERS(m, n, k, Element, countA, countB, stem, suffix) \
  LOCKSTEP_INPUTS(m, n, k, Element, countA, countB, stem, suffix, int)    \
  LOCKSTEP_PRODUCT(m, n, k, Element, int, int, stem##_mma##suffix, int, int, int)

#define LOCKSTEP_DEPTH_16(m, n, shape)                                                             \
  LOCKSTEP_ACCUMULATOR(m, n, 16, __half, 8, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16,  \
                       int)                                                                        \
  LOCKSTEP_ACCUMULATOR(m, n, 16, float, 8, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32,   \
                       float)                                                                      \
  LOCKSTEP_ACCUMULATOR(m, n, 16, int, 8, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32, int)    \
  LOCKSTEP_INPUTS(m, n, 16, __half, 16, 16, __hmma_##shape, , int)                                 \
  LOCKSTEP_INPUTS(m, n, 16, __nv_bfloat16, m / 2, n / 2, __mma_bf16_##shape, , int)                \
  LOCKSTEP_INTEGERS(m, n, 16, signed char, m / 2, n / 2, __imma_##shape, _s8)                      \
  LOCKSTEP_INTEGERS(m, n, 16, unsigned char, m / 2, n / 2, __imma_##shape, _u8)                    \
  LOCKSTEP_PRODUCT(m, n, 16, __half, __half, __half, __hmma_##shape##_mma_f16f16, int, int, int)   \
  LOCKSTEP_PRODUCT(m, n, 16, __half, __half, float, __hmma_##shape##_mma_f16f32, int, int, float)  \
  LOCKSTEP_PRODUCT(m, n, 16, __half, float, __half, __hmma_##shape##_mma_f32f16, int, float, int)  \
  LOCKSTEP_PRODUCT(m, n, 16, __half, float, float, __hmma_##shape##_mma_f32f32, int, float, float) \
  LOCKSTEP_PRODUCT(m, n, 16, __nv_bfloat16, float, float, __mma_bf16_##shape##_mma_f32, int,       \
                   float, float)

LOCKSTEP_DEPTH_16(16, 16, m16n16k16)
LOCKSTEP_DEPTH_16(32, 8, m32n8k16)
LOCKSTEP_DEPTH_16(8, 32, m8n32k16)

LOCKSTEP_ACCUMULATOR(16, 16, 8, float, 8, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32, float)
LOCKSTEP_INPUTS(16, 16, 8, precision::tf32, 4, 4, __mma_tf32_m16n16k8, , int)
LOCKSTEP_PRODUCT(16, 16, 8, precision::tf32, float, float, __mma_tf32_m16n16k8_mma_f32, int, float,
                 float)

LOCKSTEP_ACCUMULATOR(8, 8, 4, double, 2, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64, double)
LOCKSTEP_INPUTS(8, 8, 4, double, 1, 1, __dmma_m8n8k4, , double)
LOCKSTEP_PRODUCT(8, 8, 4, double, double, double, __dmma_m8n8k4_mma_f64, double, double, double)

LOCKSTEP_ACCUMULATOR(8, 8, 32, int, 2, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32, int)
LOCKSTEP_INTEGERS(8, 8, 32, experimental::precision::s4, 8, 8, __imma_m8n8k32, _s4)
LOCKSTEP_INTEGERS(8, 8, 32, experimental::precision::u4, 8, 8, __imma_m8n8k32, _u4)

LOCKSTEP_ACCUMULATOR(8, 8, 128, int, 2, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32, int)
LOCKSTEP_INPUTS(8, 8, 128, experimental::precision::b1, 32, 32, __bmma_m8n8k128, _b1, int)

#undef LOCKSTEP_DEPTH_16
#undef LOCKSTEP_INTEGERS
#undef LOCKSTEP_PRODUCT
#undef LOCKSTEP_ACCUMULATOR
#undef LOCKSTEP_INPUTS
#undef LOCKSTEP_LOAD

/// Counts the bits of A XOR B, or of A AND B. The second needs sm_80.
LOCKSTEP_DEVICE void bmma_sync(
    fragment<accumulator, 8, 8, 128, int>& d,
    const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
    const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
    const fragment<accumulator, 8, 8, 128, int>& c,
    experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
    experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  if (operation == experimental::bmmaBitOpXOR) {
    return __bmma_m8n8k128_mma_xor_popc_b1(d.x, (const int*)a.x, (const int*)b.x, c.x, 1);
  }
#if __CUDA_ARCH__ >= 800
  __bmma_m8n8k128_mma_and_popc_b1(d.x, (const int*)a.x, (const int*)b.x, c.x, 1);
#else
  __trap();
#endif
}

}  // namespace wmma
}  // namespace nvcuda

#endif
