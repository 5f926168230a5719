#pragma once

/// Defines a call that a library's header declares. `...` is an expression of `arguments`, the pack
/// of whatever the call takes. As in driver/define_call.h, an indirect function gives the symbol to
/// a template's instance.
#define LOCKSTEP_DEFINE_LIBRARY_CALL(name, ...)                    \
  extern "C" {                                                     \
  [[gnu::visibility("hidden")]] decltype(&name) resolve_##name() { \
    return [](auto... arguments) { return __VA_ARGS__; };          \
  }                                                                \
  decltype(name) name __attribute__((ifunc("resolve_" #name)));    \
  }

/// Defines a call whose table gives a statement. That sees the named parameters, and a `call` of
/// the library's type Call. A call without a parameter `handle` sees the library's constant of that
/// name.
#define LOCKSTEP_DEFINE_FROM_STATEMENT(outOfMemory, name, parameters, ...) \
  std::remove_const_t<decltype(outOfMemory)> name parameters {             \
    return lockstep::libs::statusOf(outOfMemory, [&] {                     \
      const Call call({#name, #parameters}, handle);                       \
      __VA_ARGS__;                                                         \
    });                                                                    \
  }
