// lib64/liblockstep-mark.a. For each link, `lockstep cc` writes its own place into a copy of this.
// It outranks the marks of the program's objects, whose toolkit may be gone.

#include <climits>

extern "C" [[gnu::visibility("hidden")]] const char __lockstep_mark[PATH_MAX] = "@toolkit@";
