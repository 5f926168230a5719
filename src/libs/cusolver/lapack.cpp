#include "libs/cusolver/lapack.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstring>
#include <shared_mutex>

extern "C" {
void openblas_set_num_threads(int count);
int blas_thread_shutdown_();

/// All that these routines need of Fortran's run-time library: `left // right`, padded with spaces.
void _gfortran_concat_string(size_t length, char* target, size_t leftLength, const char* left,
                             size_t rightLength, const char* right) {
  std::string joined = std::string(left, leftLength).append(right, rightLength);
  joined.resize(length, ' ');
  joined.copy(target, length);
}
}

namespace lockstep::libs::solver {

void withLapack(uint32_t threads, const std::function<void()>& work) {
  static std::shared_mutex threadCount;
  [[maybe_unused]] static const bool acceptsNans = (LAPACKE_set_nancheck(0), true);
  if (threads == 1) {
    const std::shared_lock lock(threadCount);
    return work();
  }
  const std::lock_guard lock(threadCount);
  openblas_set_num_threads(static_cast<int>(threads));
  const llvm::scope_exit stop([] {
    openblas_set_num_threads(1);
    blas_thread_shutdown_();
  });
  work();
}

int infoOf(int result) {
  if (result == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  // The arguments have been checked, so LAPACK objects to a NaN: that does not converge.
  return result < 0 ? 1 : result;
}

}  // namespace lockstep::libs::solver
