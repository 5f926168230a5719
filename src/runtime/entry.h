// Passes a runtime call's arguments to the function or driver call that its row in calls.def names.
//
// Most types of the runtime API are the driver's under another name, so each argument is converted
// to the type of its parameter:
//   a null stream           the default stream, which is the legacy one or the thread's own
//   a stream, or Blocking   an Order
//   a pointer               a device address, or a pointer to the driver's twin of its type
//   a structure             its twin, or a pointer to it
#pragma once

#include <bit>
#include <type_traits>

#include "runtime/order.h"

namespace lockstep::runtime {

/// Stands in place of the stream in a call that waits for the default stream.
struct Blocking {};

template <class To, class From>
constexpr bool kSizesDiffer = requires { requires sizeof(To) != sizeof(From); };

template <class To, class From>
To convert(const From& value, CUstream defaultStream) {
  using Pointee = std::remove_pointer_t<To>;
  if constexpr (std::is_same_v<From, Blocking>) {
    return Order{defaultStream, true};
  } else if constexpr (std::is_same_v<From, CUstream>) {
    return To{value != nullptr ? value : defaultStream};
  } else if constexpr (std::is_convertible_v<const From&, To>) {
    return value;
  } else if constexpr (std::is_same_v<Pointee, const From>) {
    return &value;
  } else if constexpr (std::is_enum_v<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_pointer_v<From>) {
    static_assert(!kSizesDiffer<Pointee, std::remove_pointer_t<From>> ||
                  std::is_same_v<To, CUdeviceptr>);
    return (To)value;  // The driver takes some handles without their const.
  } else {
    return std::bit_cast<To>(value);
  }
}

/// Calls a function of the runtime, which throws its errors.
template <class... Parameters>
auto caller(void (*function)(Parameters...), CUstream defaultStream) {
  return [=](const auto&... arguments) {
    function(convert<Parameters>(arguments, defaultStream)...);
    return cudaSuccess;
  };
}

/// Calls the driver. Programs poll with some of these calls, so their errors are not thrown.
template <class... Parameters>
auto caller(CUresult (*Driver::*call)(Parameters...), CUstream defaultStream) {
  return [=](const auto&... arguments) {
    const Driver& driver = driverInContext();
    return toRuntime((driver.*call)(convert<Parameters>(arguments, defaultStream)...));
  };
}

/// Makes a call and records its error.
template <class Call>
cudaError_t perform(const Call& call) try {
  return record(call());
} catch (...) {
  return record(currentError());
}

}  // namespace lockstep::runtime
