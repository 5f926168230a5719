// Each copy and fill comes in two forms, such as cudaMemcpy and cudaMemcpyAsync. One function
// serves both, and takes an Order to tell them apart.
#pragma once

#include "runtime/context.h"
#include "runtime/driver/own_stream.h"

namespace lockstep::runtime {

struct Order {
  CUstream stream;
  bool blocking;

  /// Calls the driver's blocking or asynchronous form of one operation.
  template <class Blocking, class Async, class... Arguments>
  void issue(Blocking Driver::* blockingForm, Async Driver::* asyncForm,
             Arguments... arguments) const {
    const Driver& driver = driverInContext();
    // The driver's blocking forms use the legacy default stream.
    if (blocking && stream == nullptr) return check((driver.*blockingForm)(arguments...));
    check(blocking ? transferInOwnStream(driver, driver.*asyncForm, arguments...)
                   : (driver.*asyncForm)(arguments..., stream));
  }
};

}  // namespace lockstep::runtime
