#include "libs/common/matrix.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cstdlib>

namespace lockstep::libs {
namespace {

template <class Part>
struct Pair {
  Part real, imaginary;
};

/// Calls `visit` with a null pointer to the C++ type, if there is one.
template <class Visit>
void withType(cudaDataType type, Visit visit) {
  const auto as = [&]<class T>(T) { visit(static_cast<T*>(nullptr)); };
  // NOLINTBEGIN(bugprone-branch-clone): the types differ.
  switch (type) {
    case CUDA_R_8F_E4M3: return as(__nv_fp8_e4m3());
    case CUDA_R_8F_E5M2: return as(__nv_fp8_e5m2());
    case CUDA_R_16F: return as(__half());
    case CUDA_R_16BF: return as(__nv_bfloat16());
    case CUDA_R_32F: return as(float());
    case CUDA_R_64F: return as(double());
    case CUDA_R_8I: return as(int8_t());
    case CUDA_R_32I: return as(int32_t());
    case CUDA_R_64I: return as(int64_t());
    case CUDA_C_16F: return as(Pair<__half>());
    case CUDA_C_16BF: return as(Pair<__nv_bfloat16>());
    case CUDA_C_32F: return as(Pair<float>());
    case CUDA_C_64F: return as(Pair<double>());
    default: return;
  }
  // NOLINTEND(bugprone-branch-clone)
}

template <class T>
constexpr bool kIsPair = requires(T value) { value.imaginary; };

template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (kIsPair<To> && kIsPair<From>) {
    using Part = decltype(To::real);
    return {converted<Part>(value.real), converted<Part>(value.imaginary)};
  } else if constexpr (kIsPair<To>) {
    return {converted<decltype(To::real)>(value), {}};
  } else if constexpr (kIsPair<From>) {
    return converted<To>(value.real);
  } else if constexpr (std::is_class_v<From>) {
    return converted<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, int8_t>) {
    return static_cast<To>(std::llrint(std::clamp<double>(value, INT8_MIN, INT8_MAX)));
  } else if constexpr (std::is_integral_v<To>) {
    return static_cast<To>(std::llrint(value));  // A sum of integers wraps around.
  } else {
    return To(value);
  }
}

template <class From, class To>
void convertAs(const Matrix& from, const Matrix& to) {
  const int64_t rows = to.rows, sourceStep = from.rowStride, targetStep = to.rowStride;
  for (int64_t column = 0; column < to.columns; ++column) {
    const From* source = reinterpret_cast<const From*>(from.data) + column * from.columnStride;
    To* target = reinterpret_cast<To*>(to.data) + column * to.columnStride;
    for (int64_t row = 0; row < rows; ++row)
      target[row * targetStep] = converted<To>(source[row * sourceStep]);
  }
}

/// One loop for every pair of types would be too many. So one side is `Hub`.
template <class Hub>
bool convertWith(cudaDataType hub, const Matrix& from, const Matrix& to) {
  if (to.type == hub)
    withType(from.type, [&]<class T>(T*) { convertAs<T, Hub>(from, to); });
  else if (from.type == hub)
    withType(to.type, [&]<class T>(T*) { convertAs<Hub, T>(from, to); });
  return from.type == hub || to.type == hub;
}

void* checked(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

int64_t bytesOf(cudaDataType type) {
  int64_t bytes = 0;
  withType(type, [&]<class T>(T*) { bytes = sizeof(T); });
  return bytes;
}

bool isComplex(cudaDataType type) { return realTypeOf(type) != type; }

cudaDataType realTypeOf(cudaDataType type) {
  switch (type) {
    case CUDA_C_16F: return CUDA_R_16F;
    case CUDA_C_16BF: return CUDA_R_16BF;
    case CUDA_C_32F: return CUDA_R_32F;
    case CUDA_C_64F: return CUDA_R_64F;
    default: return type;
  }
}

cudaDataType workingTypeOf(cudaDataType type) {
  if (isComplex(type)) return type == CUDA_C_64F ? type : CUDA_C_32F;
  return type == CUDA_R_64F || type == CUDA_R_32I ? CUDA_R_64F : CUDA_R_32F;
}

Matrix Matrix::block(int64_t row, int64_t column, int64_t blockRows, int64_t blockColumns) const {
  Matrix part = movedTo(at(row, column));
  part.rows = std::min(blockRows, rows - row);
  part.columns = std::min(blockColumns, columns - column);
  return part;
}

Matrix Matrix::transposed() const {
  return {data, type, columns, rows, columnStride, rowStride, isConjugated};
}

Matrix Matrix::adjoint() const {
  Matrix result = transposed();
  result.isConjugated = isComplex(type) && !isConjugated;
  return result;
}

Matrix Matrix::movedTo(std::byte* place) const {
  Matrix moved = *this;
  moved.data = place;
  return moved;
}

void convert(const Matrix& from, const Matrix& to) {
  if (to.rows == 1 && to.columns > 1) return convert(from.transposed(), to.transposed());
  if (from.type == to.type) {
    withType(to.type, [&]<class T>(T*) { convertAs<T, T>(from, to); });
  } else if (!convertWith<float>(CUDA_R_32F, from, to) &&
             !convertWith<Pair<double>>(CUDA_C_64F, from, to)) {
    for (int64_t column = 0; column < to.columns; ++column)
      convert(Buffer(CUDA_C_64F, from.block(0, column, to.rows, 1)), to.column(column));
    return;
  }
  if (!from.isConjugated) return;
  forEachElement(to, []<class T>(T& element, int64_t, int64_t) {
    if constexpr (std::is_class_v<T>) element = std::conj(element);
  });
}

Number load(const void* place, cudaDataType type) {
  Number value;
  convert({static_cast<std::byte*>(const_cast<void*>(place)), type}, vectorOf(&value, 1));
  return value;
}

void store(void* place, cudaDataType type, Number value) {
  convert(vectorOf(&value, 1), {static_cast<std::byte*>(place), type});
}

Buffer::Buffer(cudaDataType elementType, int64_t rowCount, int64_t columnCount, void* memory)
    : Matrix{static_cast<std::byte*>(checked(memory)),
             elementType,
             rowCount,
             columnCount,
             1,
             std::max<int64_t>(rowCount, 1)},
      storage_(memory, std::free) {}

Buffer::Buffer(cudaDataType elementType, int64_t rowCount, int64_t columnCount)
    : Buffer(elementType, rowCount, columnCount,
             std::calloc(rowCount * columnCount + 1, bytesOf(elementType))) {}

Buffer::Buffer(cudaDataType elementType, const Matrix& source)
    : Buffer(elementType, source.rows, source.columns,
             std::malloc((source.rows * source.columns + 1) * bytesOf(elementType))) {
  convert(source, *this);
}

}  // namespace lockstep::libs
