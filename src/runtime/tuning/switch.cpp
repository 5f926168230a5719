#include "runtime/tuning/switch.h"

#include <cstdlib>
#include <string_view>

#include "driver/driver.h"
#include "support/terminal.h"

namespace lockstep::runtime {
namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool isSwitchedOn() {
  const std::string_view choice = setting("LOCKSTEP_TUNING");
  if (choice == "on" || choice == "off") return choice == "on";
  if (!choice.empty()) {
    reportFormatted(N_("LOCKSTEP_TUNING must be 'on' or 'off'; its value is ignored"));
  }
  return driver::load().kind == driver::Kind::Gpu;
}

}  // namespace

bool tunesCode() {
  static const bool answer = isSwitchedOn() && setting("LOCKSTEP_OBSERVER").empty();
  return answer;
}

bool tunesCalls() {
  static const bool answer = tunesCode() && setting("LOCKSTEP_TIMELINE_LIBRARY").empty();
  return answer;
}

}  // namespace lockstep::runtime
