// What NVRTC includes before the first line of a program. There are no system headers, so programs
// define uint32_t, INFINITY or std::is_same themselves: add no name here that NVIDIA's NVRTC lacks.
#pragma once
#pragma clang system_header

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
typedef __builtin_va_list va_list;

#define NULL __null
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, Type) __builtin_va_arg(list, Type)
#define va_end(list) __builtin_va_end(list)

#pragma push_macro("UINT_MAX")
#undef UINT_MAX
#define UINT_MAX 0xffffffffu
#include <cuda_runtime.h>
#pragma pop_macro("UINT_MAX")

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#define LOCKSTEP_CLASSIFY(name)                                      \
  LOCKSTEP_DEVICE bool name(float x) { return __builtin_##name(x); } \
  LOCKSTEP_DEVICE bool name(double x) { return __builtin_##name(x); }
LOCKSTEP_CLASSIFY(isfinite)
LOCKSTEP_CLASSIFY(isinf)
LOCKSTEP_CLASSIFY(isnan)
LOCKSTEP_CLASSIFY(signbit)
#undef LOCKSTEP_CLASSIFY

LOCKSTEP_DEVICE float abs(float x) { return fabsf(x); }
LOCKSTEP_DEVICE double abs(double x) { return fabs(x); }
LOCKSTEP_DEVICE float pow(float x, int y) { return powf(x, float(y)); }
LOCKSTEP_DEVICE double pow(double x, int y) { return pow(x, double(y)); }

// These may not be inline, but the optimiser still inlines and drops them.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
LOCKSTEP_DEVICE void* operator new(size_t bytes) { return malloc(bytes ? bytes : 1); }
LOCKSTEP_DEVICE void* operator new[](size_t bytes) { return operator new(bytes); }
LOCKSTEP_DEVICE void operator delete(void* memory) noexcept { free(memory); }
LOCKSTEP_DEVICE void operator delete[](void* memory) noexcept { free(memory); }
LOCKSTEP_DEVICE void operator delete(void* memory, size_t) noexcept { free(memory); }
LOCKSTEP_DEVICE void operator delete[](void* memory, size_t) noexcept { free(memory); }
#pragma clang diagnostic pop
LOCKSTEP_DEVICE void* operator new(size_t, void* place) noexcept { return place; }
LOCKSTEP_DEVICE void* operator new[](size_t, void* place) noexcept { return place; }
LOCKSTEP_DEVICE void operator delete(void*, void*) noexcept {}
LOCKSTEP_DEVICE void operator delete[](void*, void*) noexcept {}

namespace std {

#ifdef __NV_BUILTIN_MOVE_FORWARD
template <class Value>
LOCKSTEP_DEVICE constexpr __remove_reference_t(Value)&& move(Value&& value) noexcept {
  return static_cast<__remove_reference_t(Value)&&>(value);
}
template <class Value>
LOCKSTEP_DEVICE constexpr Value&& forward(__lockstep::Exactly<Value&> value) noexcept {
  return static_cast<Value&&>(value);
}
template <class Value>
LOCKSTEP_DEVICE constexpr Value&& forward(
    __lockstep::Exactly<__remove_reference_t(Value)>&& value) noexcept {
  return static_cast<Value&&>(value);
}
#endif

#ifdef __NV_BUILTIN_INITIALIZER_LIST
template <class Element>
class initializer_list {
  const Element* first_;
  size_t count_;

 public:
  typedef Element value_type;
  typedef const Element &reference, &const_reference, *iterator, *const_iterator;
  typedef size_t size_type;

  LOCKSTEP_DEVICE constexpr initializer_list() noexcept : first_(), count_() {}
  LOCKSTEP_DEVICE constexpr size_t size() const noexcept { return count_; }
  LOCKSTEP_DEVICE constexpr iterator begin() const noexcept { return first_; }
  LOCKSTEP_DEVICE constexpr iterator end() const noexcept { return first_ + count_; }
};
#endif

}  // namespace std

#include "lockstep/cccl_settings.h"
#include "lockstep/repairs.h"

#ifdef __LOCKSTEP_DEFAULT_DEVICE__
#pragma clang force_cuda_host_device begin
#endif
