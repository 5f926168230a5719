#include "libs/cublas/light.h"

#include "libs/cublas/epilogue.h"
#include "libs/cublas/routines.h"
#include "support/language.h"

namespace lockstep::libs::blas {
namespace {

Array arrayOf(const char* name, const void* address, const Layout& layout) {
  if (layout.order != CUBLASLT_ORDER_COL && layout.order != CUBLASLT_ORDER_ROW)
    refuse(kUnsupported,
           tr("cuBLASLt on the CPU does not support tiled orders such as CUBLASLT_ORDER_COL32"));
  if (layout.planeOffset != 0)
    refuse(kUnsupported, tr("cuBLASLt on the CPU does not support planar complex matrices"));
  require(bytesOf(layout.type) != 0, kUnsupported);
  Array array = {
      name,        {address, layout.type, layout.batchMode == CUBLASLT_BATCH_MODE_POINTER_ARRAY},
      layout.rows, layout.columns,
      layout.ld,   layout.batchStride};
  array.isTransposed = layout.order == CUBLASLT_ORDER_ROW;
  if (array.isTransposed) std::swap(array.rows, array.columns);
  require(array.rows >= 0 && array.columns >= 0 && layout.count >= 0 && holds(array.ld, array.rows),
          kInvalid);
  return array;
}

std::pair<Int, Int> shapeOf(const Array& array, Op op = CUBLAS_OP_N) {
  const Matrix view = applied(op, array.viewAt(nullptr));
  return {view.rows, view.columns};
}

/// cuBLASLt has a few combinations more than cuBLAS.
void checkTypes(const Matmul& matmul, const Product& product) {
  const Type a = product.a.at.type, b = product.b.at.type, c = product.c->at.type,
             d = product.d.at.type;
  Type scalars = CUDA_R_32F;
  if (isEightBitFloat(a) && isEightBitFloat(b)) {
    require((a == CUDA_R_8F_E4M3 || b == CUDA_R_8F_E4M3) && product.opA == CUBLAS_OP_T &&
                product.opB == CUBLAS_OP_N,
            kUnsupported);
    require(scalarTypeOf(matmul.compute, c, c, c) == CUDA_R_32F &&
                (d == c || (isEightBitFloat(d) && c != CUDA_R_32F)),
            kUnsupported);
  } else if (a == CUDA_R_8I && c == a && d == a) {
    scalarTypeOf(matmul.compute, a, b, CUDA_R_32I);
  } else {
    scalars = scalarTypeOf(matmul.compute, a, b, c);
    require(d == c, kUnsupported);
  }
  require(matmul.scaleType == scalars ||
              (isComplex(scalars) && matmul.scaleType == realTypeOf(scalars)),
          kInvalid);
}

struct Operands {
  const void *a = nullptr, *b = nullptr, *c = nullptr, *d = nullptr;
};

Product describe(const Matmul& matmul, std::array<Layout::Handle, 4> handles, Operands at) {
  const auto [a, b, c, d] =
      std::apply([](auto... each) { return std::array{valueOf<Layout>(each)...}; }, handles);
  const Product product = {arrayOf("A", at.a, a),
                           arrayOf("B", at.b, b),
                           arrayOf("D", at.d, d),
                           arrayOf("C", at.c, c),
                           matmul.opA,
                           matmul.opB,
                           d.count,
                           matmul.compute};
  require(
      isValid(matmul.opA) && isValid(matmul.opB) && matmul.opC == CUBLAS_OP_N && c.order == d.order,
      kInvalid);
  const auto [m, k] = shapeOf(product.a, matmul.opA);
  const Int n = shapeOf(product.d).second;
  require(shapeOf(product.b, matmul.opB) == std::pair(k, n) && shapeOf(product.d).first == m &&
              shapeOf(*product.c) == std::pair(m, n),
          kInvalid);
  require(c.count == d.count && a.count == d.count && b.count == d.count, kInvalid);
  checkTypes(matmul, product);
  if (matmul.pointerMode != CUBLASLT_POINTER_MODE_HOST &&
      matmul.pointerMode != CUBLASLT_POINTER_MODE_DEVICE)
    refuse(kUnsupported, tr("cuBLASLt on the CPU does not support vectors of alphas"));
  if (matmul.fill != CUBLAS_FILL_MODE_FULL)
    refuse(kUnsupported, tr("cuBLASLt on the CPU does not support a fill mode"));
  if (matmul.largestD != nullptr || matmul.largestAuxiliary != nullptr ||
      matmul.auxiliaryScale != nullptr)
    refuse(kUnsupported, tr("cuBLASLt on the CPU does not support AMAX pointers or a scale for the "
                            "auxiliary matrix"));
  return product;
}

/// cuBLASLt names its stream and its pointer mode in each call.
cublasContext settingsOf(cudaStream_t stream, int pointerMode) {
  return {stream, static_cast<cublasPointerMode_t>(pointerMode)};
}

}  // namespace

// A handle of cuBLAS may stand for one of cuBLASLt, so they are the same.
void createLight(cublasLtHandle_t* handle) { create(reinterpret_cast<cublasHandle_t*>(handle)); }
void destroyLight(const Call& call) { destroy(call); }

void checkAlgorithm(const Call&, Matmul::Handle descriptor, Layout::Handle a, Layout::Handle b,
                    Layout::Handle c, Layout::Handle d, const cublasLtMatmulAlgo_t*,
                    cublasLtMatmulHeuristicResult_t* result) {
  require(result != nullptr, kInvalid);
  const auto matmul = valueOf<Matmul>(descriptor);
  checkEpilogue(matmul, describe(matmul, {a, b, c, d}, {}), false);
  *result = {.wavesCount = 1};
}

void findAlgorithm(const Call& call, Matmul::Handle descriptor, Layout::Handle a, Layout::Handle b,
                   Layout::Handle c, Layout::Handle d, Preference::Handle preference, int wanted,
                   cublasLtMatmulHeuristicResult_t* results, int* found) {
  require(preference != nullptr && wanted > 0 && found != nullptr, kInvalid);
  *found = 0;
  checkAlgorithm(call, descriptor, a, b, c, d, nullptr, results);
  *found = 1;
}

void matmul(const Call& outer, Matmul::Handle descriptor, const void* alpha, const void* a,
            Layout::Handle aLayout, const void* b, Layout::Handle bLayout, const void* beta,
            const void* c, Layout::Handle cLayout, void* d, Layout::Handle dLayout,
            const cublasLtMatmulAlgo_t*, void*, size_t, cudaStream_t stream) {
  const auto matmul = valueOf<Matmul>(descriptor);
  const Product product = describe(
      matmul, {aLayout, bLayout, cLayout != nullptr ? cLayout : dLayout, dLayout}, {a, b, c, d});
  checkEpilogue(matmul, product, true);
  if (product.d.rows == 0 || product.d.columns == 0) return;
  require(a != nullptr && b != nullptr && d != nullptr, kInvalid);
  require(product.count != 0, CUBLAS_STATUS_EXECUTION_FAILED);
  cublasContext settings = settingsOf(stream, matmul.pointerMode);
  const Call call(outer.name(), &settings);
  call.issue([=, alpha = call.scalar("alpha", {alpha, matmul.scaleType}),
              beta = call.scalar("beta", {beta, matmul.scaleType})](const Reach& reach) {
    return planWithEpilogue(reach, matmul, product, alpha.read(reach), beta.read(reach));
  });
}

void transform(const Call& outer, Transform::Handle descriptor, const void* alpha, const void* a,
               Layout::Handle aLayout, const void* beta, const void* b, Layout::Handle bLayout,
               void* c, Layout::Handle cLayout, cudaStream_t stream) {
  const auto transform = valueOf<Transform>(descriptor);
  require(isValid(transform.pointerMode) && bytesOf(transform.scaleType) != 0, kUnsupported);
  cublasContext settings = settingsOf(stream, transform.pointerMode);
  const Call call(outer.name(), &settings);
  const Array result = arrayOf("C", c, valueOf<Layout>(cLayout));
  const Int count = valueOf<Layout>(cLayout).count;

  struct Term {
    std::optional<Scalar> factor;  ///< None if the program has left the term out.
    Array array;
    Op op;
  };
  const auto termOf = [&](const char* factorName, const void* factor, const char* name,
                          const void* address, Layout::Handle layout, Op op) -> Term {
    if (factor == nullptr || address == nullptr || layout == nullptr) return {};
    const Array array = arrayOf(name, address, valueOf<Layout>(layout));
    require(isValid(op) && shapeOf(array, op) == shapeOf(result), kInvalid);
    return {call.scalar(factorName, {factor, transform.scaleType}), array, op};
  };
  const std::array terms = {termOf("alpha", alpha, "A", a, aLayout, transform.opA),
                            termOf("beta", beta, "B", b, bLayout, transform.opB)};
  call.issue([=](const Reach& reach) {
    std::array<Number, 2> factors;
    std::array<Batch, 2> batches;
    for (const size_t i : {0, 1}) {
      if (terms[i].factor) factors[i] = terms[i].factor->read(reach);
      if (factors[i] != 0.)
        batches[i] = Batch(reach, terms[i].array, count, Use::Read, terms[i].op);
    }
    const Batch results(reach, result, count, Use::Write);
    Stages stages;
    for (Int item = 0; item < count; ++item) {
      const auto term = [&](size_t i) { return factors[i] != 0. ? batches[i][item] : Matrix(); };
      stages.push_back(planSum(factors[0], term(0), factors[1], term(1), results[item]));
    }
    return stages;
  });
}

}  // namespace lockstep::libs::blas
