// The clocks that a program reads, and how to put others in their place.
#pragma once

#include <chrono>
#include <ctime>
#include <vector>

namespace lockstep {

/// Zero for the clock of a thread that has ended.
std::chrono::nanoseconds readClock(clockid_t clock);

/// Given a clock's real reading, says what the program sees.
using ClockView = std::chrono::nanoseconds (*)(clockid_t clock, std::chrono::nanoseconds real);

/// From now on the C library's clocks show this view, and its deadlines are by it, to all loaded
/// files but those with the `spared` addresses. Call it again to reach files that have come since.
/// It waits for the dynamic linker's lock.
void redirectClocks(ClockView view, const std::vector<const void*>& spared);

}  // namespace lockstep
