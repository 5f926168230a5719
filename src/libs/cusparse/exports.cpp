// The symbols of liblockstep-cusparse.so.
#include "libs/cusparse/routines.h"
#include "libs/define_call.h"

using namespace lockstep::libs;
using namespace lockstep::libs::sparse;

namespace {

constexpr auto at = pointee<CUSPARSE_STATUS_INVALID_VALUE>;
constexpr auto create = createDefault<CUSPARSE_STATUS_INVALID_VALUE>;
constexpr Version kVersion = {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH};
/// For the routines on vectors, which have no such parameter.
constexpr auto opB = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct StatusText {
  const char *name, *meaning;
};

StatusText textOf(cusparseStatus_t status) {
#define TEXT(name, meaning)           \
  {                                   \
    "CUSPARSE_STATUS_" #name, meaning \
  }
  static constexpr StatusText kTexts[] = {
      TEXT(SUCCESS, "success"),
      TEXT(NOT_INITIALIZED, "initialization error"),
      TEXT(ALLOC_FAILED, "out of memory"),
      TEXT(INVALID_VALUE, "invalid value"),
      TEXT(ARCH_MISMATCH, "architecture mismatch"),
      TEXT(MAPPING_ERROR, "texture memory mapping error"),
      TEXT(EXECUTION_FAILED, "kernel launch failure"),
      TEXT(INTERNAL_ERROR, "internal error"),
      TEXT(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"),
      TEXT(ZERO_PIVOT, "zero pivot"),
      TEXT(NOT_SUPPORTED, "operation not supported"),
      TEXT(INSUFFICIENT_RESOURCES, "insufficient resources")};
#undef TEXT
  constexpr const char* kUnknown = "unrecognized error code";
  return static_cast<size_t>(status) < std::size(kTexts) ? kTexts[status]
                                                         : StatusText{kUnknown, kUnknown};
}

template <class Choice>
Choice oneOfTwo(Choice choice) {
  require(static_cast<unsigned>(choice) <= 1, CUSPARSE_STATUS_INVALID_VALUE);
  return choice;
}

void tell(Pointer pointer, auto** address, cudaDataType* type) {
  at(address) = const_cast<void*>(pointer.address);
  at(type) = pointer.type;
}

void tell(Pointer pointer, auto** address, cusparseIndexType_t* type) {
  at(address) = const_cast<void*>(pointer.address);
  at(type) = pointer.type == CUDA_R_64I ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
}

void tell(const Sparse& matrix, Int* rows, Int* columns, Int* count, auto** majors, auto** minors,
          auto** values, cusparseIndexType_t* majorType, cusparseIndexType_t* minorType,
          cusparseIndexBase_t* base, cudaDataType* type) {
  at(rows) = matrix.rows;
  at(columns) = matrix.columns;
  at(count) = matrix.count;
  at(base) = matrix.base;
  tell(matrix.majors, majors, majorType);
  tell(matrix.minors, minors, minorType);
  tell(matrix.values, values, type);
}

}  // namespace

#define LOCKSTEP_CUSPARSE_CALL(...) \
  LOCKSTEP_DEFINE_FROM_STATEMENT(CUSPARSE_STATUS_ALLOC_FAILED, __VA_ARGS__)
#define LOCKSTEP_CUSPARSE_QUERY(Result, name, parameters, value) \
  Result name parameters { return value; }
#include <lockstep/libs/cusparse.def>
