// The symbols of liblockstep-nccl.so.
#include "libs/define_call.h"
#include "libs/nccl/communicator.h"
#include "libs/nccl/rendezvous.h"

using namespace lockstep::libs;
using namespace lockstep::libs::nccl;

namespace {

constexpr auto at = pointee<ncclInvalidArgument>;

const char* meaningOf(ncclResult_t result) {
  static constexpr const char* kMeanings[] = {
      "no error",
      "unhandled cuda error (run with NCCL_DEBUG=INFO for details)",
      "unhandled system error (run with NCCL_DEBUG=INFO for details)",
      "internal error - please report this issue to the NCCL developers",
      "invalid argument (run with NCCL_DEBUG=WARN for details)",
      "invalid usage (run with NCCL_DEBUG=WARN for details)",
      "remote process exited or there was a network error",
      "NCCL operation in progress"};
  return static_cast<size_t>(result) < std::size(kMeanings) ? kMeanings[result]
                                                            : "unknown result code";
}

}  // namespace

#define LOCKSTEP_NCCL_CALL(...) LOCKSTEP_DEFINE_FROM_STATEMENT(ncclSystemError, __VA_ARGS__)
#define LOCKSTEP_NCCL_QUERY(Result, name, parameters, value) \
  Result name parameters { return value; }
#include <lockstep/libs/nccl.def>
