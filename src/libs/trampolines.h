// Defines each function of trampolines.inc as a jump into a library that is opened later. A jump
// passes any arguments on, so their types need not be known. One source file of a target includes
// this.
#pragma once

#include <dlfcn.h>

#if defined(__x86_64__)
#define LOCKSTEP_JUMP(slot) "jmp *" slot "(%rip)"
#else
#define LOCKSTEP_JUMP(slot) "adrp x16, " slot "; ldr x16, [x16, :lo12:" slot "]; br x16"
#endif

#define TRAMPOLINE(name)                                                                         \
  [[gnu::used]] static void* slot_##name asm("slot_" #name);                                     \
  [[gnu::naked, gnu::visibility(LOCKSTEP_TRAMPOLINE_VISIBILITY)]] void jump_##name() asm(#name); \
  void jump_##name() { asm(LOCKSTEP_JUMP("slot_" #name)); }
#include "trampolines.inc"
#undef TRAMPOLINE

static void aimTrampolines(void* library) {
#define TRAMPOLINE(name) slot_##name = dlsym(library, #name);
#include "trampolines.inc"
#undef TRAMPOLINE
}
