// CUB as the peer of a ladder.
#pragma once

#include "ladder.h"

/// `call(scratch, bytes)` is a function of CUB, which only sets `bytes` while `scratch` is null.
template <class T, class Call>
void cubAsPeer(Ladder<T>& ladder, Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  const Buffer<char> scratch(bytes);
  ladder.peer("CUB", [&] { check(call(scratch.device.data, bytes)); });
}
