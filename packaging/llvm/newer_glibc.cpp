// What Debian's build of LLVM uses of glibc 2.36, and 2.28 lacks.

#include <malloc.h>
#include <sys/random.h>

#include <cstdint>
#include <cstdlib>

extern "C" {

/// Zero is always right: it only rules out a short cut.
char __libc_single_threaded = 0;

uint32_t arc4random() {
  uint32_t word = 0;
  if (getentropy(&word, sizeof word) != 0) std::abort();
  return word;
}

/// The fields of `struct mallinfo`, wider. LLVM reads only the bytes in use.
struct Usage {
  size_t before[7], bytesInUse, after[2];
};
Usage mallinfo2() { return {.bytesInUse = static_cast<unsigned>(mallinfo().uordblks)}; }
}
