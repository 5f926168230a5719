// Products and sums of general matrices, single and in batches.
#include "libs/cublas/openblas.h"
#include "libs/cublas/product.h"
#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

/// An operand as the program gives it.
struct Given {
  Pointer at;
  Int ld, stride = 0;
};

struct Shape {
  Op opA, opB;
  Int m, n, k, count = 1;
};

Pointer listOf(const void* const* list, Type type) {
  return {static_cast<const void*>(list), type, true};
}

void issueProduct(const Call& call, const Product& product, Pointer alpha, Pointer beta) {
  call.issue([=, alpha = call.scalar("alpha", alpha),
              beta = call.scalar("beta", beta)](const Reach& reach) {
    return Stages{planProduct(reach, product, alpha.read(reach), beta.read(reach))};
  });
}

/// The arrays may be missing if the call does not need them.
void requireArrays(const Call& call, const Product& product, Pointer alpha) {
  const bool hasFactors = product.a.at.address != nullptr && product.b.at.address != nullptr;
  const auto isZero = [&] {
    return !call.hasDeviceScalars() && alpha.address != nullptr &&
           load(alpha.address, alpha.type) == 0.;
  };
  require(product.d.at.address != nullptr &&
              (hasFactors || product.a.rows == 0 || product.a.columns == 0 || isZero()),
          kInvalid);
}

/// Until CUDA 11 this argument was a data type, and clients still pass one.
Compute modernised(Compute compute) {
  switch (static_cast<int>(compute)) {
    case CUDA_R_16F: return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F: return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F: return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I: return CUBLAS_COMPUTE_32I;
    default: return compute;
  }
}

/// The handle's mode may lower the precision of a call that does not insist on its own.
Compute computeTypeFor(const Call& call, Type scalars, Compute asked) {
  if (scalars == CUDA_R_16F) return CUBLAS_COMPUTE_16F;
  const unsigned mode =
      call.handle().theMathMode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  const bool allowsTf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH || mode == CUBLAS_TENSOR_OP_MATH;
  return asked == CUBLAS_COMPUTE_32F && allowsTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : asked;
}

void multiply(const Call& call, const char* title, Shape shape, Pointer alpha, Given a, Given b,
              Pointer beta, Given c, Compute compute = CUBLAS_COMPUTE_32F) {
  const auto [opA, opB, m, n, k, count] = shape;
  const Product product = {.a = operandOf("A", a.at, opA, m, k, a.ld, a.stride),
                           .b = operandOf("B", b.at, opB, k, n, b.ld, b.stride),
                           .d = {"C", c.at, m, n, c.ld, c.stride},
                           .opA = opA,
                           .opB = opB,
                           .count = count,
                           .compute = computeTypeFor(call, alpha.type, compute)};
  check(title, c.at.type,
        {{1, isValid(opA)},
         {2, isValid(opB)},
         {3, m >= 0},
         {4, n >= 0},
         {5, k >= 0},
         {8, holds(a.ld, product.a.rows)},
         {10, holds(b.ld, product.b.rows)},
         {13, holds(c.ld, m)},
         {14, count >= 0}});
  if (m == 0 || n == 0 || count == 0) return;
  require(c.at.type != CUDA_R_32I || (a.ld % 4 == 0 && b.ld % 4 == 0), kUnsupported);
  requireArrays(call, product, alpha);
  issueProduct(call, product, alpha, beta);
}

void multiplyEx(const Call& call, const char* title, Shape shape, const void* alpha, Given a,
                Given b, const void* beta, Given c, Compute compute, cublasGemmAlgo_t algorithm) {
  const bool isKnown =
      (algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
      (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
      algorithm == CUBLAS_GEMM_AUTOTUNE;
  check(title, c.at.type, {{18, isKnown}});
  compute = modernised(compute);
  const Type scalars = scalarTypeOf(compute, a.at.type, b.at.type, c.at.type);
  multiply(call, title, shape, {alpha, scalars}, a, b, {beta, scalars}, c, compute);
}

}  // namespace

// NVIDIA's library checks less here than its manual says: to it a negative size is an empty one.
void gemvStridedBatched(const Call& call, Op op, Int m, Int n, Pointer alpha, Pointer a, Int lda,
                        Int strideA, Pointer x, Int incx, Int strideX, Pointer beta, Pointer y,
                        Int incy, Int strideY, Int count) {
  require(static_cast<unsigned>(op) <= CUBLAS_OP_CONJG, kInvalid);
  if (m <= 0 || n <= 0 || count == 0) return;
  require(holds(lda, m), kInvalid);
  require(count > 0, CUBLAS_STATUS_EXECUTION_FAILED);
  const bool isTransposed = op == CUBLAS_OP_T || op == CUBLAS_OP_C;
  const Product product = {.a = {"A", a, m, n, lda, strideA},
                           .b = vectorAt("x", x, isTransposed ? m : n, incx, strideX),
                           .d = vectorAt("y", y, isTransposed ? n : m, incy, strideY),
                           .opA = op,
                           .count = count};
  requireArrays(call, product, alpha);
  issueProduct(call, product, alpha, beta);
}

void gemvBatched(const Call& call, Op op, Int m, Int n, Pointer alpha, Pointer a, Int lda,
                 Pointer x, Int incx, Pointer beta, Pointer y, Int incy, Int count) {
  gemvStridedBatched(call, op, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, count);
}

void gemv(const Call& call, Op op, Int m, Int n, Pointer alpha, Pointer a, Int lda, Pointer x,
          Int incx, Pointer beta, Pointer y, Int incy) {
  gemvBatched(call, op, m, n, alpha, a, lda, x, incx, beta, y, incy, 1);
}

void gemm(const Call& call, Op opA, Op opB, Int m, Int n, Int k, Pointer alpha, Pointer a, Int lda,
          Pointer b, Int ldb, Pointer beta, Pointer c, Int ldc) {
  multiply(call, "?GEMM ", {opA, opB, m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc});
}

void gemmBatched(const Call& call, Op opA, Op opB, Int m, Int n, Int k, Pointer alpha, Pointer a,
                 Int lda, Pointer b, Int ldb, Pointer beta, Pointer c, Int ldc, Int count) {
  multiply(call, "?gemmBatched", {opA, opB, m, n, k, count}, alpha, {a, lda}, {b, ldb}, beta,
           {c, ldc});
}

void gemmStridedBatched(const Call& call, Op opA, Op opB, Int m, Int n, Int k, Pointer alpha,
                        Pointer a, Int lda, Int strideA, Pointer b, Int ldb, Int strideB,
                        Pointer beta, Pointer c, Int ldc, Int strideC, Int count) {
  multiply(call, "?gemmStridedBatched", {opA, opB, m, n, k, count}, alpha, {a, lda, strideA},
           {b, ldb, strideB}, beta, {c, ldc, strideC});
}

template <class I>
void gemmGroupedBatched(const Call& call, const Op* opA, const Op* opB, const I* m, const I* n,
                        const I* k, Pointer alpha, Pointer a, const I* lda, Pointer b, const I* ldb,
                        Pointer beta, Pointer c, const I* ldc, Int groups, const I* counts) {
  require(groups >= 0, kInvalid);
  require(!call.hasDeviceScalars(), kUnsupported);
  require(groups == 0 || (opA && opB && m && n && k && lda && ldb && ldc && counts), kInvalid);
  const auto advance = [](Pointer& pointer, Int count) {
    pointer.address = static_cast<const std::byte*>(pointer.address) +
                      count * (pointer.isList ? Int{sizeof(void*)} : bytesOf(pointer.type));
  };
  for (Int i = 0; i < groups; ++i) {
    gemmBatched(call, opA[i], opB[i], m[i], n[i], k[i], alpha, a, lda[i], b, ldb[i], beta, c,
                ldc[i], counts[i]);
    for (Pointer* list : {&a, &b, &c}) advance(*list, counts[i]);
    for (Pointer* scalars : {&alpha, &beta}) advance(*scalars, 1);
  }
}
template decltype(gemmGroupedBatched<int>) gemmGroupedBatched<int>;
template decltype(gemmGroupedBatched<Int>) gemmGroupedBatched<Int>;

void typedGemmEx(const Call& call, Op opA, Op opB, Int m, Int n, Int k, Pointer alpha,
                 const void* a, Type aType, Int lda, const void* b, Type bType, Int ldb,
                 Pointer beta, void* c, Type cType, Int ldc) {
  require(scalarTypeOf(CUBLAS_COMPUTE_32F, aType, bType, cType) == alpha.type, kUnsupported);
  gemm(call, opA, opB, m, n, k, alpha, {a, aType}, lda, {b, bType}, ldb, beta, {c, cType}, ldc);
}

void gemmEx(const Call& call, Op opA, Op opB, Int m, Int n, Int k, const void* alpha, const void* a,
            Type aType, Int lda, const void* b, Type bType, Int ldb, const void* beta, void* c,
            Type cType, Int ldc, Compute compute, cublasGemmAlgo_t algorithm) {
  multiplyEx(call, "GEMM_EX ", {opA, opB, m, n, k}, alpha, {{a, aType}, lda}, {{b, bType}, ldb},
             beta, {{c, cType}, ldc}, compute, algorithm);
}

void gemmBatchedEx(const Call& call, Op opA, Op opB, Int m, Int n, Int k, const void* alpha,
                   const void* const* a, Type aType, Int lda, const void* const* b, Type bType,
                   Int ldb, const void* beta, void* const* c, Type cType, Int ldc, Int count,
                   Compute compute, cublasGemmAlgo_t algorithm) {
  multiplyEx(call, "GemmBatchedEx", {opA, opB, m, n, k, count}, alpha, {listOf(a, aType), lda},
             {listOf(b, bType), ldb}, beta, {listOf(c, cType), ldc}, compute, algorithm);
}

void gemmStridedBatchedEx(const Call& call, Op opA, Op opB, Int m, Int n, Int k, const void* alpha,
                          const void* a, Type aType, Int lda, Int strideA, const void* b,
                          Type bType, Int ldb, Int strideB, const void* beta, void* c, Type cType,
                          Int ldc, Int strideC, Int count, Compute compute,
                          cublasGemmAlgo_t algorithm) {
  multiplyEx(call, "GemmStridedBatchedEx", {opA, opB, m, n, k, count}, alpha,
             {{a, aType}, lda, strideA}, {{b, bType}, ldb, strideB}, beta,
             {{c, cType}, ldc, strideC}, compute, algorithm);
}

void geam(const Call& call, Op opA, Op opB, Int m, Int n, Pointer alpha, Pointer a, Int lda,
          Pointer beta, Pointer b, Int ldb, Pointer c, Int ldc) {
  const Array first = operandOf("A", a, opA, m, n, lda), second = operandOf("B", b, opB, m, n, ldb);
  check("?GEAM ", c.type,
        {{1, isValid(opA)},
         {2, isValid(opB)},
         {3, m >= 0},
         {4, n >= 0},
         {7, holds(lda, first.rows)},
         {10, holds(ldb, second.rows)},
         {12, holds(ldc, m)}});
  if (m == 0 || n == 0) return;
  const auto isSafe = [&](const Array& term, Op op) {
    return term.at.address != c.address || (op == CUBLAS_OP_N && term.ld == ldc);
  };
  require(isSafe(first, opA) && isSafe(second, opB), kInvalid);
  call.issue([=, alpha = call.scalar("alpha", alpha),
              beta = call.scalar("beta", beta)](const Reach& reach) {
    const Number x = alpha.read(reach), y = beta.read(reach);
    const Matrix left = x != 0. ? applied(opA, reach.map(first, Use::Read)) : Matrix();
    const Matrix right = y != 0. ? applied(opB, reach.map(second, Use::Read)) : Matrix();
    return Stages{planSum(x, left, y, right, reach.map({"C", c, m, n, ldc}, Use::Write))};
  });
}

void dgmm(const Call& call, Side side, Int m, Int n, Pointer a, Int lda, Pointer x, Int incx,
          Pointer c, Int ldc) {
  check("?DGMM ", c.type,
        {{1, isValid(side)}, {2, m >= 0}, {3, n >= 0}, {5, holds(lda, m)}, {9, holds(ldc, m)}});
  if (m == 0 || n == 0) return;
  const bool isLeft = side == CUBLAS_SIDE_LEFT;
  call.issue([=](const Reach& reach) {
    const Matrix from = reach.map({"A", a, m, n, lda}, Use::Read);
    const Matrix diagonal = reach.map(vectorAt("x", x, isLeft ? m : n, incx), Use::Read);
    const Matrix to = reach.map({"C", c, m, n, ldc}, Use::Write);
    return Stages{{static_cast<uint64_t>(n), [=](Int j) {
                     const Matrix column = to.column(j);
                     convert(from.column(j), column);
                     if (!isLeft) return scale(load(diagonal.at(j, 0), x.type), column);
                     // A band with no other diagonal than the main one.
                     const Staged band(diagonal, x.type);
                     compute(
                         kTbmv, x.type,
                         {'U', 'N', 'N', m, 0, band, std::max<Int>(band.rowStride, 1), column, 1});
                   }}};
  });
}

}  // namespace lockstep::libs::blas
