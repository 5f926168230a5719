// What -lcublas and its kin link. Each call goes to NVIDIA's library if the program has picked a
// GPU, and else to ours, which lies beside the CPU device. This code goes into users' programs, C
// programs among them, so it uses the C library alone.
#pragma once

#include <pthread.h>

#include <type_traits>

#include "libs/define_call.h"

namespace lockstep::libs {

struct Library {
  const char* title;
  const char* ours;
  const char* nvidias[2];  ///< The newest first.
  int failure;             ///< The status of a call that cannot be made.

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  bool wasSought = false;
  void* handle = nullptr;
};

/// Null, after an explanation, if the library or the call is missing.
void* findCall(Library& library, const char* symbol);

template <class Function, class... Arguments>
auto forward(Library& library, const char* symbol, void*& cache, Arguments... arguments) {
  using Result = std::invoke_result_t<Function, Arguments...>;
  void* entry = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);
  if (entry == nullptr)
    __atomic_store_n(&cache, entry = findCall(library, symbol), __ATOMIC_RELEASE);
  if (entry != nullptr) return reinterpret_cast<Function*>(entry)(arguments...);
  if constexpr (std::is_enum_v<Result>)
    return static_cast<Result>(library.failure);
  else if constexpr (std::is_same_v<Result, const char*>)
    return "the library is not installed";
  else
    return Result();
}

}  // namespace lockstep::libs

#define LOCKSTEP_FORWARD_CALL(library, name) \
  static void* entryOf_##name;               \
  LOCKSTEP_DEFINE_LIBRARY_CALL(              \
      name, lockstep::libs::forward<decltype(name)>(library, #name, entryOf_##name, arguments...))
