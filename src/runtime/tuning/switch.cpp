#include "runtime/tuning/switch.h"

#include <string_view>

#include "runtime/driver/driver.h"
#include "support/environment_value.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

bool isSwitchedOn() {
  if (const char* value = environmentValue("LOCKSTEP_TUNING")) {
    const std::string_view choice = value;
    if (choice == "on" || choice == "off") return choice == "on";
    reportFormatted(N_("LOCKSTEP_TUNING must be 'on' or 'off'; its value is ignored"));
  }
  return driver::load().kind == driver::Kind::Gpu;
}

}  // namespace

bool tunesCode() {
  static const bool answer = isSwitchedOn() && !environmentValue("LOCKSTEP_OBSERVER") &&
                             !environmentValue("LOCKSTEP_SIMULATE");
  return answer;
}

bool tunesCalls() {
  static const bool answer = tunesCode() && !environmentValue("LOCKSTEP_TIMELINE_LIBRARY");
  return answer;
}

}  // namespace lockstep::runtime
