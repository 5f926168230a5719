#include "libs/nccl/numbers.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace lockstep::libs::nccl {
namespace {

/// In the order of ncclDataType_t.
using Types = std::tuple<int8_t, uint8_t, int32_t, uint32_t, int64_t, uint64_t, __half, float,
                         double, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2>;

void withType(ncclDataType_t type, auto visit) {
  int index = 0;
  std::apply([&](auto... zeros) { ((index++ == type ? visit(zeros) : void()), ...); }, Types());
}

template <class T>
auto valueOf(T x) {
  if constexpr (std::is_class_v<T>)
    return static_cast<float>(x);
  else
    return x;
}

/// Sums and products of integers wrap around.
template <class T>
auto termOf(T x) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<std::make_unsigned_t<T>>(x);
  else
    return valueOf(x);
}

template <class T>
std::span<T> viewOf(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace

size_t sizeOf(ncclDataType_t type) {
  size_t size = 0;
  withType(type, [&](auto zero) { size = sizeof zero; });
  return size;
}

const char* nameOf(ncclDataType_t type) {
  return std::array{"ncclInt8",    "ncclUint8",    "ncclInt32",      "ncclUint32",
                    "ncclInt64",   "ncclUint64",   "ncclFloat16",    "ncclFloat32",
                    "ncclFloat64", "ncclBfloat16", "ncclFloat8e4m3", "ncclFloat8e5m2"}[type];
}

const char* nameOf(ncclRedOp_t op) {
  return std::array{"ncclSum", "ncclProd", "ncclMax", "ncclMin", "ncclAvg"}[op];
}

void reduce(ncclRedOp_t op, ncclDataType_t type, std::span<const std::byte* const> terms,
            std::span<std::byte> result) {
  std::copy_n(terms[0], result.size(), result.begin());
  withType(type, [&]<class T>(T) {
    const std::span<T> sums = viewOf<T>(result);
    const auto fold = [&](auto step) {
      for (const std::byte* term : terms.subspan(1))
        std::transform(sums.begin(), sums.end(), reinterpret_cast<const T*>(term), sums.begin(),
                       step);
    };
    switch (op) {
      case ncclProd: return fold([](T a, T b) { return T(termOf(a) * termOf(b)); });
      case ncclMax: return fold([](T a, T b) { return valueOf(a) < valueOf(b) ? b : a; });
      case ncclMin: return fold([](T a, T b) { return valueOf(b) < valueOf(a) ? b : a; });
      default: fold([](T a, T b) { return T(termOf(a) + termOf(b)); });
    }
    if (op != ncclAvg) return;
    for (T& sum : sums) sum = T(valueOf(sum) / static_cast<int>(terms.size()));
  });
}

void scale(ncclDataType_t type, const std::byte* factor, std::span<std::byte> values) {
  withType(type, [&]<class T>(T) {
    for (T& value : viewOf<T>(values))
      value = T(termOf(value) * termOf(*reinterpret_cast<const T*>(factor)));
  });
}

}  // namespace lockstep::libs::nccl
