#pragma once

/// Makes the function at `address` the definition of a call that cuda.h declares. A macro cannot
/// pass on the arguments of a parameter list, but a template can; an indirect function gives the
/// template's instance the call's symbol.
#define LOCKSTEP_DEFINE_DRIVER_CALL(name, parameters, address)                             \
  extern "C" {                                                                             \
  [[gnu::visibility("hidden")]] CUresult(*resolve_##name()) parameters { return address; } \
  CUresult name parameters __attribute__((ifunc("resolve_" #name)));                       \
  }
