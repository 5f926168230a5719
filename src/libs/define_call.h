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
