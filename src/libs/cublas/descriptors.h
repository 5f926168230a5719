// cuBLASLt's descriptors: plain values in the opaque structures, with a table of attributes each.
#pragma once

#include <cublasLt.h>

#include <span>

#include "libs/cublas/call.h"

namespace lockstep::libs::blas {

struct Attribute {
  int number;
  size_t offset, bytes;
};

/// Stands for the type of D.
constexpr int kDefaultType = -1;

struct Layout {
  using Handle = cublasLtMatrixLayout_t;
  static const std::span<const Attribute> kAttributes;

  cudaDataType type;
  Int rows, columns, ld;
  Int batchStride = 0, planeOffset = 0;
  int order = CUBLASLT_ORDER_COL, count = 1, batchMode = CUBLASLT_BATCH_MODE_STRIDED;
};

struct Matmul {
  using Handle = cublasLtMatmulDesc_t;
  static const std::span<const Attribute> kAttributes;

  cublasComputeType_t compute;
  cudaDataType scaleType;
  int pointerMode = CUBLASLT_POINTER_MODE_HOST;
  Op opA = CUBLAS_OP_N, opB = CUBLAS_OP_N, opC = CUBLAS_OP_N;
  Fill fill = CUBLAS_FILL_MODE_FULL;
  int epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void *bias = nullptr, *auxiliary = nullptr;
  Int biasStride = 0, auxiliaryLd = 0, auxiliaryStride = 0, alphaStride = 0;
  int biasType = kDefaultType, auxiliaryType = kDefaultType;
  const float *scaleA = nullptr, *scaleB = nullptr, *scaleC = nullptr, *scaleD = nullptr;
  const float *largestD = nullptr, *auxiliaryScale = nullptr, *largestAuxiliary = nullptr;
  int processors = 0;
  int8_t isFast = 0;
};

/// There is one algorithm, so these are only remembered.
struct Preference {
  using Handle = cublasLtMatmulPreference_t;
  static const std::span<const Attribute> kAttributes;

  uint64_t workspaceBytes = 0, implementations = UINT64_MAX;
  uint32_t search = 0, reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  uint32_t alignmentA = 256, alignmentB = 256, alignmentC = 256, alignmentD = 256;
  float waves = 0;
};

struct Transform {
  using Handle = cublasLtMatrixTransformDesc_t;
  static const std::span<const Attribute> kAttributes;

  cudaDataType scaleType;
  int pointerMode = CUBLASLT_POINTER_MODE_HOST;
  Op opA = CUBLAS_OP_N, opB = CUBLAS_OP_N;
};

template <class Descriptor>
Descriptor valueOf(typename Descriptor::Handle handle) {
  require(handle != nullptr, kInvalid);
  return *std::launder(reinterpret_cast<const Descriptor*>(handle));
}

template <class Descriptor>
constexpr auto initialiseDescriptor =
    [](typename Descriptor::Handle handle, size_t bytes, auto... fields) {
      static_assert(sizeof(Descriptor) <= sizeof *handle);
      require(handle != nullptr, kInvalid);
      require(bytes >= sizeof *handle, CUBLAS_STATUS_ALLOC_FAILED);
      // Rows and columns come unsigned, and one that does not fit is refused when it is used.
      const auto asField = []<class T>(T field) {
        return static_cast<std::conditional_t<std::is_integral_v<T>, Int, T>>(field);
      };
      new (handle) Descriptor{asField(fields)...};
    };

template <class Descriptor>
constexpr auto createDescriptor = [](typename Descriptor::Handle* handle, auto... fields) {
  require(handle != nullptr, kInvalid);
  *handle = new std::remove_pointer_t<typename Descriptor::Handle>;
  initialiseDescriptor<Descriptor>(*handle, sizeof **handle, fields...);
};

template <class Descriptor>
void destroyDescriptor(typename Descriptor::Handle handle) {
  delete handle;
}

void writeAttribute(std::span<const Attribute> attributes, void* descriptor, int number,
                    const void* value, size_t bytes);
void readAttribute(std::span<const Attribute> attributes, const void* descriptor, int number,
                   void* value, size_t bytes, size_t* written);

template <class Descriptor>
constexpr auto setAttribute =
    [](auto... arguments) { writeAttribute(Descriptor::kAttributes, arguments...); };
template <class Descriptor>
constexpr auto getAttribute =
    [](auto... arguments) { readAttribute(Descriptor::kAttributes, arguments...); };

}  // namespace lockstep::libs::blas
