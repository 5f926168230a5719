// How a bulk copy combines what it brings with what is there.
#pragma once

#include <cstddef>

#include "abi/async.h"

namespace lockstep::device {

bool canReduce(abi::CopyKind::Operation operation, abi::TensorMap::Element element);

/// Each element changes atomically.
void reduce(abi::CopyKind::Operation operation, abi::TensorMap::Element element, std::byte* to,
            const std::byte* from, uint32_t bytes);

}  // namespace lockstep::device
