#include "runtime/streams.h"

#include <initializer_list>

namespace lockstep::runtime {

void getStreamDevice(CUstream stream, int* device) {
  const Driver& driver = driverInContext();
  CUcontext owner = nullptr;
  check(driver.cuStreamGetCtx(stream, &owner));
  check(driver.cuCtxPushCurrent(owner));
  const CUresult result = driver.cuCtxGetDevice(device);
  check(driver.cuCtxPopCurrent(&owner));
  check(result);
}

void copyStreamAttributes(CUstream to, CUstream from) {
  const Driver& driver = driverInContext();
  for (const auto attribute :
       {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY}) {
    CUstreamAttrValue value{};
    check(driver.cuStreamGetAttribute(from, attribute, &value));
    check(driver.cuStreamSetAttribute(to, attribute, &value));
  }
}

}  // namespace lockstep::runtime
