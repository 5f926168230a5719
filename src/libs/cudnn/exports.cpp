// The symbols of liblockstep-cudnn.so.
#include <cstdio>

#include "libs/cudnn/convolution.h"
#include "libs/cudnn/layers.h"
#include "libs/define_call.h"

using namespace lockstep::libs;
using namespace lockstep::libs::dnn;

namespace {

constexpr auto at = pointee<CUDNN_STATUS_BAD_PARAM>;
constexpr auto create = createDefault<CUDNN_STATUS_BAD_PARAM>;
constexpr Version kVersion = {CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL};

const char* nameOf(cudnnStatus_t status) {
#define NAME(name) \
  case CUDNN_STATUS_##name: return "CUDNN_STATUS_" #name
  switch (status) {
    NAME(SUCCESS);
    NAME(NOT_INITIALIZED);
    NAME(BAD_PARAM);
    NAME(INVALID_VALUE);
    NAME(BAD_PARAM_NULL_POINTER);
    NAME(NOT_SUPPORTED);
    NAME(INTERNAL_ERROR);
    NAME(ALLOC_FAILED);
    NAME(EXECUTION_FAILED);
    default: return "CUDNN_UNKNOWN_STATUS";
  }
#undef NAME
}

void tell(const Sizes& values, std::initializer_list<int*> places) {
  require(values.size() == places.size(), CUDNN_STATUS_BAD_PARAM);
  for (size_t i = 0; int* place : places) at(place) = static_cast<int>(values[i++]);
}

void tell(const Sizes& values, int* array, int room) {
  std::copy_n(values.begin(), std::min<Int>(room, std::ssize(values)), &at(array));
}

template <class Record>
void tell(const std::vector<Rating>& ratings, int room, int* count, Record* records) {
  require(room > 0 && records != nullptr, CUDNN_STATUS_BAD_PARAM);
  at(count) = static_cast<int>(std::min<Int>(room, std::ssize(ratings)));
  for (const Rating& rating : std::span(ratings).first(*count)) {
    *records++ = {static_cast<decltype(Record::algo)>(rating.algorithm),
                  rating.status,
                  rating.milliseconds,
                  rating.bytes,
                  CUDNN_DETERMINISTIC,
                  CUDNN_DEFAULT_MATH};
  }
}

}  // namespace

#define LOCKSTEP_CUDNN_CALL(...) \
  LOCKSTEP_DEFINE_FROM_STATEMENT(CUDNN_STATUS_ALLOC_FAILED, __VA_ARGS__)
#define LOCKSTEP_CUDNN_QUERY(Result, name, parameters, value) \
  Result name parameters { return value; }
#include <lockstep/libs/cudnn.def>
