#pragma once

namespace lockstep {

/// As strerror, but in the language of our messages, whatever the program's locale.
const char* describeErrno(int number);

}  // namespace lockstep
