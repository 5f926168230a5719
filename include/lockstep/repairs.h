// What only the compiler's repairs name (src/compiler/source/repairs.h).
#pragma once

template <class T>
union __LockstepUnconstructed {
  T value;

  __host__ __device__ __LockstepUnconstructed() {}
  __host__ __device__ ~__LockstepUnconstructed() {}
};

#define __LOCKSTEP_UNCONSTRUCTED_SHARED(name)                                                   \
  alignas(name##_lockstep_type) static __shared__ __LockstepUnconstructed<name##_lockstep_type> \
      name##_lockstep_storage;                                                                  \
  static constexpr auto& name = name##_lockstep_storage.value

#ifndef __CUDACC_RTC__
#define __LOCKSTEP_FILL(array) __lockstep_filler(&array[0], sizeof(array))

/// Assigning a list to this initialises an array whose size is not a constant.
template <class T>
struct __LockstepFiller {
  T* elements;
  size_t count;

  void operator=(std::initializer_list<T> values) const {
    for (size_t i = 0; i < count; ++i) elements[i] = i < values.size() ? values.begin()[i] : T();
  }
};

template <class T>
__LockstepFiller<T> __lockstep_filler(T* elements, size_t bytes) {
  return {elements, bytes / sizeof(T)};
}
#endif

extern "C" __device__ int vprintf(const char* format, void* arguments);

/// printf for arguments that include a struct. Its name is as long as the one that it replaces.
template <class... Arguments>
__device__ int __pack(const char* format, Arguments... arguments) {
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
