#include "support/errno_text.h"

#include <cerrno>
#include <cstring>

#include "support/catalogue.h"

namespace lockstep {

const char* describeErrno(int number) {
  switch (number) {
    case EACCES: return translated("Permission denied");
    case EISDIR: return translated("Is a directory");
    case ENOENT: return translated("No such file or directory");
    case ENOSPC: return translated("No space left on device");
    case ENOTDIR: return translated("Not a directory");
    case EROFS: return translated("Read-only file system");
    default: return std::strerror(number);
  }
}

}  // namespace lockstep
