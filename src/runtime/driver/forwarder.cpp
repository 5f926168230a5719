// What -lcuda links: each call goes to the driver that the loader picks when the program runs.
#include "runtime/driver/define_call.h"
#include "runtime/driver/driver.h"

namespace lockstep::driver {
namespace {

template <auto entry, class... Arguments>
CUresult forward(Arguments... arguments) {
  return (load().*entry)(arguments...);
}

}  // namespace
}  // namespace lockstep::driver

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) \
  LOCKSTEP_DEFINE_DRIVER_CALL(name, parameters,         \
                              lockstep::driver::forward<&lockstep::driver::Driver::name>)
#include <lockstep/driver/calls.def>
