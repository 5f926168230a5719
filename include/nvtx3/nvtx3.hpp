// NVTX for C++. As in nvToolsExt.h, nothing listens, so ranges, marks and attributes are empty.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "nvToolsExt.h"

namespace nvtx3 {

struct domain {
  struct global {};
};

#define LOCKSTEP_TAKES_ANYTHING(name) \
  template <class... Parts>           \
  constexpr name(const Parts&...) noexcept {}

// A class whose objects are made from any attributes.
#define LOCKSTEP_ATTRIBUTE(name)        \
  struct __attribute__((unused)) name { \
    LOCKSTEP_TAKES_ANYTHING(name)       \
  };
LOCKSTEP_ATTRIBUTE(rgb)
LOCKSTEP_ATTRIBUTE(argb)
LOCKSTEP_ATTRIBUTE(color)
LOCKSTEP_ATTRIBUTE(category)
LOCKSTEP_ATTRIBUTE(message)
LOCKSTEP_ATTRIBUTE(payload)
LOCKSTEP_ATTRIBUTE(event_attributes)
#undef LOCKSTEP_ATTRIBUTE

// The same in a domain, with a shorter name for the global one.
#define LOCKSTEP_IN_DOMAIN(name, ...)        \
  template <class Domain = domain::global>   \
  struct __attribute__((unused)) name##_in { \
    LOCKSTEP_TAKES_ANYTHING(name##_in)       \
    __VA_ARGS__                              \
  };                                         \
  using name = name##_in<>;
#define LOCKSTEP_REGISTERED(name)                                                 \
  LOCKSTEP_IN_DOMAIN(                                                             \
      name, template <class Description> static const name##_in& get() noexcept { \
        static const name##_in instance{};                                        \
        return instance;                                                          \
      })
LOCKSTEP_IN_DOMAIN(scoped_range, )
LOCKSTEP_IN_DOMAIN(unique_range, )
LOCKSTEP_REGISTERED(named_category)
LOCKSTEP_REGISTERED(registered_string)
#undef LOCKSTEP_REGISTERED
#undef LOCKSTEP_IN_DOMAIN
#undef LOCKSTEP_TAKES_ANYTHING

struct range_handle {};

#define LOCKSTEP_FUNCTION(Result, name)                    \
  template <class Domain = domain::global, class... Parts> \
  Result name##_in(const Parts&...) noexcept {             \
    return Result();                                       \
  }                                                        \
  template <class... Parts>                                \
  Result name(const Parts&...) noexcept {                  \
    return Result();                                       \
  }
LOCKSTEP_FUNCTION(void, mark)
LOCKSTEP_FUNCTION(range_handle, start_range)
LOCKSTEP_FUNCTION(void, end_range)
#undef LOCKSTEP_FUNCTION

}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(Domain)
#define NVTX3_FUNC_RANGE_IF(condition) (void)(condition);
#define NVTX3_FUNC_RANGE_IF_IN(Domain, condition) (void)(condition);
