#include <cstring>

namespace {

/// OpenBLAS goes by a CPU's model number, and gives one that is newer than itself the code for a
/// Pentium 4. Null leaves the choice to it.
const char* bestCoreType() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_is("amd") ? "Zen" : "Haswell";
#endif
  return nullptr;
}

}  // namespace

extern "C" const char* __real_getenv(const char* name);

/// Our copy of OpenBLAS reads its settings from here. It starts no threads by itself, so that
/// kernels and BLAS do not compete for the cores: the device's threads share each call's pieces.
extern "C" const char* __wrap_getenv(const char* name) {
  if (std::strcmp(name, "OPENBLAS_NUM_THREADS") == 0) return "1";
  const char* value = __real_getenv(name);
  return value == nullptr && std::strcmp(name, "OPENBLAS_CORETYPE") == 0 ? bestCoreType() : value;
}
