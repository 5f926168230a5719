#include "libs/cublas/descriptors.h"

#include <cstring>

namespace lockstep::libs::blas {
namespace {

#define LOCKSTEP_ATTRIBUTE(name, Descriptor, field) \
  {name, offsetof(Descriptor, field), sizeof(Descriptor::field)}

#define LOCKSTEP_FIELD(name, field) LOCKSTEP_ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_##name, Layout, field)
constexpr Attribute kLayout[] = {
    LOCKSTEP_FIELD(TYPE, type),
    LOCKSTEP_FIELD(ORDER, order),
    LOCKSTEP_FIELD(ROWS, rows),
    LOCKSTEP_FIELD(COLS, columns),
    LOCKSTEP_FIELD(LD, ld),
    LOCKSTEP_FIELD(BATCH_COUNT, count),
    LOCKSTEP_FIELD(STRIDED_BATCH_OFFSET, batchStride),
    LOCKSTEP_FIELD(PLANE_OFFSET, planeOffset),
    LOCKSTEP_FIELD(BATCH_MODE, batchMode),
};
#undef LOCKSTEP_FIELD

#define LOCKSTEP_FIELD(name, field) LOCKSTEP_ATTRIBUTE(CUBLASLT_MATMUL_DESC_##name, Matmul, field)
constexpr Attribute kMatmul[] = {
    LOCKSTEP_FIELD(COMPUTE_TYPE, compute),
    LOCKSTEP_FIELD(SCALE_TYPE, scaleType),
    LOCKSTEP_FIELD(POINTER_MODE, pointerMode),
    LOCKSTEP_FIELD(TRANSA, opA),
    LOCKSTEP_FIELD(TRANSB, opB),
    LOCKSTEP_FIELD(TRANSC, opC),
    LOCKSTEP_FIELD(FILL_MODE, fill),
    LOCKSTEP_FIELD(EPILOGUE, epilogue),
    LOCKSTEP_FIELD(BIAS_POINTER, bias),
    LOCKSTEP_FIELD(BIAS_BATCH_STRIDE, biasStride),
    LOCKSTEP_FIELD(EPILOGUE_AUX_POINTER, auxiliary),
    LOCKSTEP_FIELD(EPILOGUE_AUX_LD, auxiliaryLd),
    LOCKSTEP_FIELD(EPILOGUE_AUX_BATCH_STRIDE, auxiliaryStride),
    LOCKSTEP_FIELD(ALPHA_VECTOR_BATCH_STRIDE, alphaStride),
    LOCKSTEP_FIELD(SM_COUNT_TARGET, processors),
    LOCKSTEP_FIELD(A_SCALE_POINTER, scaleA),
    LOCKSTEP_FIELD(B_SCALE_POINTER, scaleB),
    LOCKSTEP_FIELD(C_SCALE_POINTER, scaleC),
    LOCKSTEP_FIELD(D_SCALE_POINTER, scaleD),
    LOCKSTEP_FIELD(AMAX_D_POINTER, largestD),
    LOCKSTEP_FIELD(EPILOGUE_AUX_DATA_TYPE, auxiliaryType),
    LOCKSTEP_FIELD(EPILOGUE_AUX_SCALE_POINTER, auxiliaryScale),
    LOCKSTEP_FIELD(EPILOGUE_AUX_AMAX_POINTER, largestAuxiliary),
    LOCKSTEP_FIELD(FAST_ACCUM, isFast),
    LOCKSTEP_FIELD(BIAS_DATA_TYPE, biasType),
};
#undef LOCKSTEP_FIELD

#define LOCKSTEP_FIELD(name, field) \
  LOCKSTEP_ATTRIBUTE(CUBLASLT_MATMUL_PREF_##name, Preference, field)
constexpr Attribute kPreference[] = {
    LOCKSTEP_FIELD(SEARCH_MODE, search),
    LOCKSTEP_FIELD(MAX_WORKSPACE_BYTES, workspaceBytes),
    LOCKSTEP_FIELD(REDUCTION_SCHEME_MASK, reductions),
    LOCKSTEP_FIELD(MIN_ALIGNMENT_A_BYTES, alignmentA),
    LOCKSTEP_FIELD(MIN_ALIGNMENT_B_BYTES, alignmentB),
    LOCKSTEP_FIELD(MIN_ALIGNMENT_C_BYTES, alignmentC),
    LOCKSTEP_FIELD(MIN_ALIGNMENT_D_BYTES, alignmentD),
    LOCKSTEP_FIELD(MAX_WAVES_COUNT, waves),
    LOCKSTEP_FIELD(IMPL_MASK, implementations),
};
#undef LOCKSTEP_FIELD

#define LOCKSTEP_FIELD(name, field) \
  LOCKSTEP_ATTRIBUTE(CUBLASLT_MATRIX_TRANSFORM_DESC_##name, Transform, field)
constexpr Attribute kTransform[] = {
    LOCKSTEP_FIELD(SCALE_TYPE, scaleType),
    LOCKSTEP_FIELD(POINTER_MODE, pointerMode),
    LOCKSTEP_FIELD(TRANSA, opA),
    LOCKSTEP_FIELD(TRANSB, opB),
};
#undef LOCKSTEP_FIELD

const Attribute& find(std::span<const Attribute> attributes, const void* descriptor, int number) {
  const auto found = std::ranges::find(attributes, number, &Attribute::number);
  require(descriptor != nullptr && found != attributes.end(), kInvalid);
  return *found;
}

}  // namespace

const std::span<const Attribute> Layout::kAttributes = kLayout;
const std::span<const Attribute> Matmul::kAttributes = kMatmul;
const std::span<const Attribute> Preference::kAttributes = kPreference;
const std::span<const Attribute> Transform::kAttributes = kTransform;

void writeAttribute(std::span<const Attribute> attributes, void* descriptor, int number,
                    const void* value, size_t bytes) {
  const Attribute& attribute = find(attributes, descriptor, number);
  require(value != nullptr && bytes == attribute.bytes, kInvalid);
  std::memcpy(static_cast<std::byte*>(descriptor) + attribute.offset, value, bytes);
}

void readAttribute(std::span<const Attribute> attributes, const void* descriptor, int number,
                   void* value, size_t bytes, size_t* written) {
  const Attribute& attribute = find(attributes, descriptor, number);
  require(bytes == 0 ? written != nullptr : value != nullptr && bytes == attribute.bytes, kInvalid);
  if (bytes != 0)
    std::memcpy(value, static_cast<const std::byte*>(descriptor) + attribute.offset, bytes);
  if (written != nullptr) *written = attribute.bytes;
}

}  // namespace lockstep::libs::blas
