// What only the compiler's repairs name (src/compiler/frontend/syntax/repairs.h).
#pragma once

template <class T>
using __LockstepType = __remove_cvref(T);

template <class T>
union __LockstepUnconstructed {
  T value;

  __host__ __device__ __LockstepUnconstructed() {}
  __host__ __device__ ~__LockstepUnconstructed() {}
};

#define __LOCKSTEP_TYPE_OF(name) name##_lockstep_type
#define __LOCKSTEP_UNCONSTRUCTED_SHARED(name)                                                   \
  alignas(name##_lockstep_type) static __shared__ __LockstepUnconstructed<name##_lockstep_type> \
      name##_lockstep_storage;                                                                  \
  static constexpr auto& name = name##_lockstep_storage.value

/// A void pointer that counts in bytes, as with gcc. `Held` is a reference if it can be changed.
template <class Held, class Pointer = __LockstepType<Held>>
struct __LockstepBytes {
  Held held;

  __host__ __device__ Pointer operator+(long bytes) const { return (char*)held + bytes; }
  __host__ __device__ Pointer operator-(long bytes) const { return *this + -bytes; }
  __host__ __device__ Held operator+=(long bytes) const { return held = *this + bytes; }
  __host__ __device__ Held operator-=(long bytes) const { return *this += -bytes; }
  friend __host__ __device__ Pointer operator+(long bytes, __LockstepBytes pointer) {
    return pointer + bytes;
  }
};

template <class T>
using __LockstepIsVoidPointer =
    char[__is_same(__remove_cv(__remove_pointer(__LockstepType<T>)), void) ? 1 : 2];

template <class T, __lockstep::OnlyIf<sizeof(__LockstepIsVoidPointer<T>) == 1, int> = 0>
__host__ __device__ __LockstepBytes<T> __lockstep_bytes(T&& pointer) {
  return {pointer};
}

template <class T, __lockstep::OnlyIf<sizeof(__LockstepIsVoidPointer<T>) != 1, int> = 0>
__host__ __device__ T&& __lockstep_bytes(T&& other) {
  return static_cast<T&&>(other);
}

template <class T>
__host__ __device__ unsigned long __lockstep_number(T* pointer) {
  return (unsigned long)pointer;
}

template <class T>
__host__ __device__ T __lockstep_number(T other) {
  return other;
}

template <class To, class From>
__host__ __device__ To __lockstep_truncate(From pointer) {
  return (To)(unsigned long)pointer;
}

#ifndef __CUDACC_RTC__
/// One more declarator. Assigning a list to it fills an array whose size is not a constant.
#define __LOCKSTEP_FILL(array, depth, ...) \
  *array##_lockstep_filled __attribute__((unused)) = __lockstep_filler<depth>(__VA_ARGS__)

template <class T, int Depth>
struct __LockstepList {
  using Type = std::initializer_list<typename __LockstepList<T, Depth - 1>::Type>;
};

template <class T>
struct __LockstepList<T, 0> {
  using Type = T;
};

/// With the reference after it, this keeps `= {0}` and `= {}` from meaning a copy of another
/// filler.
enum class __LockstepNoCopy {};

/// `Depth` counts the braces around an element.
template <class T, int Depth, int Rank>
struct __LockstepFiller {
  __LockstepNoCopy noCopy;
  T& first;
  size_t bytes[Rank];  ///< Of the whole, of a row, and so on.

  decltype(nullptr) operator=(typename __LockstepList<T, Depth>::Type values) const {
    for (size_t i = 0; i < bytes[0] / sizeof(T); ++i) (&first)[i] = T();
    place(&first, 0, values);
    return nullptr;
  }

  void place(T* to, int, const T& value) const { *to = value; }

  template <class Part>
  void place(T* to, int level, std::initializer_list<Part> parts) const {
    const size_t step = level + 1 < Depth ? bytes[level + 1] : sizeof(T);
    for (size_t i = 0; i < parts.size() && i < bytes[level] / step; ++i) {
      place(to + i * step / sizeof(T), level + 1, parts.begin()[i]);
    }
  }
};

/// Without braces, the value is a string.
template <class T>
struct __LockstepFiller<T, 0, 1> {
  __LockstepNoCopy noCopy;
  T& first;
  size_t bytes[1];

  template <class Letter, size_t Length>
  decltype(nullptr) operator=(const Letter (&text)[Length]) const {
    for (size_t i = 0; i < bytes[0] / sizeof(T); ++i) (&first)[i] = i < Length ? text[i] : 0;
    return nullptr;
  }
};

template <int Depth, class T, class... Sizes>
__LockstepFiller<T, Depth, sizeof...(Sizes)> __lockstep_filler(T* elements, Sizes... bytes) {
  return {{}, *elements, {bytes...}};
}
#endif

extern "C" __device__ int vprintf(const char* format, void* arguments);

/// printf for arguments that include a struct. Its name is as long as the one that it replaces.
template <class... Arguments>
__host__ __device__ int __pack(const char* format, Arguments... arguments) {
  struct Promoted {
    static __device__ int print(const char* format, ...) {
      __builtin_va_list list;
      __builtin_va_start(list, format);
      const int result = vprintf(format, *reinterpret_cast<void**>(&list));
      __builtin_va_end(list);
      return result;
    }
  };
  return Promoted::print(format, arguments...);
}

namespace std {
using ::__pack;
}
