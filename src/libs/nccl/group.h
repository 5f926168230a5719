#pragma once

#include "libs/nccl/exchange.h"

namespace lockstep::libs::nccl {

/// Operations that one stream does together. It may be launched many times, in a graph.
struct Group {
  std::vector<Operation> operations;
  std::map<const Mesh*, Tickets> tickets;  ///< After the last of them.
  uint64_t launches = 0;

  abi::Stage plan(const Reach& reach);
};

}  // namespace lockstep::libs::nccl
