/* Leaves this file's path in the program. A program finds the CPU device beside the headers that it
   was built with, whichever compiler and linker made it, and wherever the toolkit was installed. */
#pragma once

#if defined(__GNUC__) && !defined(__CUDA_ARCH__) && !defined(LOCKSTEP_OWN_CODE)
#ifdef __cplusplus
extern "C"
#endif
    /* NOLINTNEXTLINE(misc-definitions-in-headers): it is weak, and the first object's counts. */
    __attribute__((weak, used, visibility("hidden"))) const char __lockstep_mark[] = __FILE__;
#endif
