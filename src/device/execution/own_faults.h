// A crash of the kernel compiler is our fault, and must not look like one of the program.
#pragma once

#include <functional>

namespace lockstep::device {

/// Throws InternalError if `compile` crashes, fails an assertion or makes LLVM give up. What it
/// owned then is never freed.
void containOwnFaults(const std::function<void()>& compile);

}  // namespace lockstep::device
