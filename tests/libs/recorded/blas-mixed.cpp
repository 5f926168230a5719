// cuBLAS's helper calls, the Ex forms on each combination of types, and cuBLASLt.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstring>
#include <tuple>

#include "sweep.h"

static cublasHandle_t blas;
static cublasLtHandle_t light;
static Arrays arrays;
constexpr cudaDataType kTypes[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F,
                                   CUDA_C_32F, CUDA_C_64F,  CUDA_R_8I,  CUDA_R_32I};
constexpr int kComputeTypes[] = {64, 65, 68, 69, 74, 75, 77, 70, 71, 72, 73};
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;

/// One line: the combinations that are not refused as unsupported.
template <class Call>
void combinations(const char* name, int types, Call call) {
  printf("%s", name);
  for (int choice = 0; choice < 1 << 3 * types; ++choice) {
    cudaDataType t[4];
    for (int i = 0; i < types; ++i) t[i] = kTypes[choice >> 3 * i & 7];
    arrays.reset();
    const int status = call(t);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) continue;
    for (int i = 0; i < types; ++i) printf("%c%d", i == 0 ? ' ' : '.', t[i]);
    printf("=");
    arrays.show(status);
  }
  printf("\n");
}

cudaDataType scaleOf(int compute, cudaDataType c) {
  const bool isComplex = c == CUDA_C_32F || c == CUDA_C_64F;
  if (compute <= 65) return CUDA_R_16F;
  if (compute == 72 || compute == 73) return CUDA_R_32I;
  if (compute == 70 || compute == 71) return isComplex ? CUDA_C_64F : CUDA_R_64F;
  return isComplex ? CUDA_C_32F : CUDA_R_32F;
}

struct Made {
  void* at[5];
  Made(std::initializer_list<cudaDataType> types) {
    for (const cudaDataType& type : types) at[&type - types.begin()] = arrays.make(type, 160);
  }
};

void exForms() {
  using Types = const cudaDataType*;
  combinations("Nrm2Ex", 3, [](Types t) {
    Made m{t[0], t[1]};
    return cublasNrm2Ex(blas, 9, m.at[0], t[0], 2, m.at[1], t[1], t[2]);
  });
  combinations("AsumEx", 3, [](Types t) {
    Made m{t[0], t[1]};
    return cublasAsumEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[1], t[2]);
  });
  combinations("DotEx", 3, [](Types t) {
    Made m{t[0], t[0], t[1]};
    return cublasDotEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[0], -1, m.at[2], t[1], t[2]);
  });
  combinations("DotcEx", 3, [](Types t) {
    Made m{t[0], t[1], t[0]};
    return cublasDotcEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[1], 1, m.at[2], t[0], t[2]);
  });
  combinations("ScalEx", 3, [](Types t) {
    Made m{t[0], t[1]};
    return cublasScalEx(blas, 9, m.at[0], t[0], m.at[1], t[1], 2, t[2]);
  });
  combinations("AxpyEx", 3, [](Types t) {
    Made m{t[0], t[1], t[1]};
    return cublasAxpyEx(blas, 9, m.at[0], t[0], m.at[1], t[1], 2, m.at[2], t[1], 3, t[2]);
  });
  combinations("RotEx", 3, [](Types t) {
    Made m{t[0], t[0], t[1], t[1]};
    return cublasRotEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[0], 3, m.at[2], m.at[3], t[1], t[2]);
  });
  combinations("CopyEx", 2, [](Types t) {
    Made m{t[0], t[1]};
    return cublasCopyEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[1], 3);
  });
  combinations("SwapEx", 2, [](Types t) {
    Made m{t[0], t[1]};
    return cublasSwapEx(blas, 9, m.at[0], t[0], 2, m.at[1], t[1], 3);
  });
  combinations("IamaxEx", 1, [](Types t) {
    Made m{t[0], CUDA_R_32I};
    return cublasIamaxEx(blas, 9, m.at[0], t[0], 2, (int*)m.at[1]);
  });
  combinations("IaminEx", 1, [](Types t) {
    Made m{t[0], CUDA_R_32I};
    return cublasIaminEx(blas, 9, m.at[0], t[0], 2, (int*)m.at[1]);
  });
  combinations("SgemmEx", 2, [](Types t) {
    Made m{CUDA_R_32F, t[0], t[0], CUDA_R_32F, t[1]};
    return cublasSgemmEx(blas, T, N, 4, 8, 4, (float*)m.at[0], m.at[1], t[0], 8, m.at[2], t[0], 8,
                         (float*)m.at[3], m.at[4], t[1], 8);
  });
  for (const int compute : kComputeTypes) {
    printf("compute %d ", compute);
    combinations("GemmEx", 3, [&](Types t) {
      Made m{scaleOf(compute, t[2]), t[0], t[1], scaleOf(compute, t[2]), t[2]};
      return cublasGemmEx(blas, T, N, 4, 8, 4, m.at[0], m.at[1], t[0], 8, m.at[2], t[1], 8, m.at[3],
                          m.at[4], t[2], 8, cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT);
    });
  }
  const auto gemm = [](cudaDataType in, cudaDataType out, int compute, int algorithm,
                       cublasOperation_t a, int size, int ld) {
    arrays.reset();
    Made m{scaleOf(compute, out), in, in, scaleOf(compute, out), out};
    printf(" ");
    arrays.show(cublasGemmEx(blas, a, N, size, size, size, m.at[0], m.at[1], in, ld, m.at[2], in,
                             ld, m.at[3], m.at[4], out, ld, cublasComputeType_t(compute),
                             cublasGemmAlgo_t(algorithm)));
  };
  printf("algorithms");
  for (const int algorithm : {-2, 0, 23, 24, 98, 99, 115, 116})
    gemm(CUDA_R_32F, CUDA_R_32F, 68, algorithm, N, 3, 4);
  printf("\ncompute types");
  for (const int compute : {66, 78, 200}) gemm(CUDA_R_32F, CUDA_R_32F, compute, -1, N, 3, 4);
  printf("\nbytes");
  for (const auto a : {N, T})
    for (const int size : {3, 4})
      for (const int ld : {4, 5, 6}) gemm(CUDA_R_8I, CUDA_R_32I, 72, -1, a, size, ld);
  printf("\n");
}

void helpers() {
  arrays.reset();
  float host[64] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, *device, one = 1;
  cudaMalloc((void**)&device, sizeof host);
  int number;
  cublasMath_t math;
  cublasPointerMode_t mode;
  cublasAtomicsMode_t atomics;
  cudaStream_t stream;
  SHOW(cublasDestroy(nullptr));
  SHOW(cublasGetVersion(nullptr, &number));
  SHOW(cublasGetVersion(blas, nullptr));
  SHOW(cublasGetProperty(libraryPropertyType(5), &number));
  SHOW(cublasSetStream(nullptr, 0));
  SHOW(cublasGetStream(blas, nullptr));
  SHOW((cublasGetStream(blas, &stream), stream == nullptr));
  SHOW(cublasSetPointerMode(blas, cublasPointerMode_t(2)));
  SHOW(cublasGetPointerMode(blas, nullptr));
  SHOW((cublasGetPointerMode(blas, &mode), mode));
  SHOW(cublasSetAtomicsMode(blas, cublasAtomicsMode_t(2)));
  SHOW((cublasGetAtomicsMode(blas, &atomics), atomics));
  printf("math modes");
  for (int i = 33; i >= 0; --i) printf(" %d", int(cublasSetMathMode(blas, cublasMath_t(i))));
  printf("\n");
  SHOW((cublasGetMathMode(blas, &math), math));
  SHOW(cublasGetMathMode(blas, nullptr));
  SHOW(cublasSetSmCountTarget(blas, -1));
  SHOW(cublasSetSmCountTarget(blas, 0));
  SHOW(cublasSetWorkspace(blas, (char*)device + 4, 64));
  SHOW(cublasSetWorkspace(blas, nullptr, 0));
  SHOW(cublasSetStream(blas, 0));
  for (int status = 0; status < 18; ++status)
    printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)),
           cublasGetStatusString(cublasStatus_t(status)));
  for (const int bad : {-1, 0, 1}) {
    printf("transfers with %d:", bad);
    for (int i = 0; i < 5; ++i) {
      int v[] = {2, 3, 4, 4, 5};
      v[i] = bad;
      printf(" %d", int(cublasSetVector(v[0], v[2], host, v[3], device, v[4])));
      printf(",%d", int(cublasGetVector(v[0], v[2], device, v[3], host, v[4])));
      printf(",%d", int(cublasSetMatrix(v[0], v[1], v[2], host, v[3], device, v[4])));
      printf(",%d", int(cublasGetMatrixAsync(v[0], v[1], v[2], device, v[3], host, v[4], 0)));
    }
    printf("\n");
  }
  SHOW(cublasSetMatrix(4, 1, 4, host, 1, device, 1));
  SHOW(cublasSetVector(4, 4, host, 1, host + 8, 1));
  SHOW(cublasGetVector(4, 4, host, 1, host + 8, 1));
  SHOW(cublasSetVector(4, 4, device, 1, device + 8, 1));
  SHOW(cublasSetVector(4, 4, host, 1, nullptr, 1));
  SHOW(cublasSetVector(65, 4, arrays.make<float>(), 1, device, 1));
  SHOW(cudaGetLastError());
  SHOW(cublasSgeam(blas, T, N, 2, 2, &one, device, 2, &one, device + 8, 2, device, 2));
  SHOW(cublasSgeam(blas, N, N, 2, 2, &one, device, 2, &one, device + 8, 2, device, 3));
  SHOW(cublasSgeam(blas, T, N, 2, 2, &one, device, 2, &one, device + 8, 2, device + 8, 2));
  const float zero = 0;
  SHOW(cublasSgeam(blas, T, N, 2, 2, &one, device, 2, &zero, nullptr, 2, device + 8, 2));
  SHOW(cublasSgeam(blas, T, T, 2, 2, &one, device, 2, &zero, device + 8, 2, device + 8, 2));
  SHOW(cublasSgeam(blas, T, N, 2, 2, &one, device, 2, &zero, device, 1, device + 8, 2));
  float* values = arrays.make<float>();
  values[0] = NAN;
  SHOW((cublasSscal(blas, 2, &zero, values, 1), cudaDeviceSynchronize(), std::isnan(values[0])));
  float* const* batch = (float* const*)memcpy(arrays.take(8), &values, 8);
  int* info = arrays.make<int>();
  SHOW(cublasSmatinvBatched(blas, 33, batch, 33, batch, 33, info, 1));
  const float unpivoted[] = {1, 4, 2, 3}, singular[] = {1, 2, 2, 4};
  for (const float* matrix : {unpivoted, singular}) {
    for (int* pivots : {info + 1, (int*)nullptr}) {
      memcpy(values, matrix, sizeof singular);
      cublasSgetrfBatched(blas, 2, batch, 2, pivots, info, 1);
      cudaDeviceSynchronize();
      printf("factors %g %g %g %g info %d\n", values[0], values[1], values[2], values[3] + 0.f,
             *info);
    }
  }
  cudaFree(device);
}

/// Matrices that need pivoting, and have no ties.
template <class Real, class... Routines>
void solvers(std::tuple<Routines...> routines) {
  const auto [getrf, getrs, getri, matinv, geqrf, gels] = routines;
  for (int step = 0; step < 6; ++step) {
    arrays.reset();
    Real **a = (Real**)arrays.take(64), **b = a + 2;
    for (int i = 0; i < 4; ++i) a[i] = arrays.make<Real>();
    for (int i = 0; i < 2; ++i)
      for (int j = 0; j < 4; ++j) a[i][(j + 1 + i) % 4 + 6 * j] = {19.f + j};
    int *pivots = arrays.make<int>(), *info = arrays.make<int>(), host = 0;
    if (step < 3) getrf(blas, 4, a, 6, pivots, info, 2);
    printf(" ");
    arrays.show(step == 0   ? 0
                : step == 1 ? getrs(blas, CUBLAS_OP_C, 4, 2, a, 6, pivots, b, 5, &host, 2)
                : step == 2 ? getri(blas, 4, a, 6, pivots, b, 5, info, 2)
                : step == 3 ? matinv(blas, 4, a, 6, b, 5, info, 2)
                : step == 4 ? geqrf(blas, 5, 4, a, 6, b, &host, 2)
                            : gels(blas, N, 5, 4, 2, a, 6, b, 5, &host, info, 2));
  }
  printf("\n");
}
#define SOLVERS(P, Real)                                                               \
  printf(#P " solvers"),                                                               \
      solvers<Real>(std::make_tuple(cublas##P##getrfBatched, cublas##P##getrsBatched,  \
                                    cublas##P##getriBatched, cublas##P##matinvBatched, \
                                    cublas##P##geqrfBatched, cublas##P##gelsBatched))

struct Matmul {
  cudaDataType in = CUDA_R_32F, out = CUDA_R_32F, scale = CUDA_R_32F;
  int compute = 68, epilogue = 1, a = N, b = N, orders = 0, batch = 1, mode = 0, ld = 16,
      auxLd = 16, rows = 16, inPlace = 0, wrongBias = 0;

  /// The heuristic's status and whether it found something, then the product.
  void show() {
    arrays.reset();
    cublasLtMatmulDesc_t desc;
    if (const int status = cublasLtMatmulDescCreate(&desc, cublasComputeType_t(compute), scale))
      return void(printf(" create!%d", status));
    const auto set = [&](int attribute, auto value) {
      cublasLtMatmulDescSetAttribute(desc, cublasLtMatmulDescAttributes_t(attribute), &value,
                                     sizeof value);
    };
    void* at[8];
    const cudaDataType types[] = {in, in, out, out, scale, scale, out, out};
    for (int i = 0; i < 8; ++i) at[i] = arrays.make(types[i], 640);
    set(CUBLASLT_MATMUL_DESC_TRANSA, a), set(CUBLASLT_MATMUL_DESC_TRANSB, b),
        set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    set(CUBLASLT_MATMUL_DESC_POINTER_MODE, mode),
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER,
            bool(epilogue & (4 | 16 | 256 | 512)) != bool(wrongBias) ? at[6] : nullptr);
    const bool isMask = (epilogue & 128) != 0 && (epilogue & 10) != 0;
    if (isMask) at[7] = arrays.make(CUDA_R_8I, 640);
    if (epilogue & 128)
      set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, at[7]),
          set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(isMask ? auxLd * 8 : auxLd));
    cublasLtMatrixLayout_t l[4];
    const int shapes[][2] = {
        {a ? 16 : rows, a ? rows : 16}, {b ? 8 : 16, b ? 16 : 8}, {16, 8}, {16, 8}};
    for (int i = 0; i < 4; ++i) {
      cublasLtMatrixLayoutCreate(&l[i], types[i], shapes[i][0], shapes[i][1], ld);
      const int order = orders >> i & 1;
      const int64_t stride = 256;
      cublasLtMatrixLayoutSetAttribute(l[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, 4);
      cublasLtMatrixLayoutSetAttribute(l[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, 4);
      cublasLtMatrixLayoutSetAttribute(l[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                       8);
    }
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulPreferenceCreate(&preference);
    static void* workspace;
    const size_t bytes = 1 << 22;
    if (workspace == nullptr) cudaMalloc(&workspace, bytes);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &bytes, 8);
    cublasLtMatmulHeuristicResult_t result;
    int found = 0;
    const int status = cublasLtMatmulAlgoGetHeuristic(light, desc, l[0], l[1], l[2], l[3],
                                                      preference, 1, &result, &found);
    printf(" %d/", status);
    // In 16 bits, the last digit of a GELU is open.
    const bool isDefined = (epilogue & 96) == 0 || out == CUDA_R_32F;
    arrays.show(cublasLtMatmul(light, desc, at[4], at[0], l[0], at[1], l[1], at[5], at[2], l[2],
                               at[inPlace ? 2 : 3], l[3], found ? &result.algo : nullptr, workspace,
                               bytes, 0),
                isDefined);
    for (cublasLtMatrixLayout_t layout : l) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulPreferenceDestroy(preference);
    cublasLtMatmulDescDestroy(desc);
  }
};

void vary(const char* name, Matmul matmul, int Matmul::* field, std::initializer_list<int> values) {
  printf("%s", name);
  for (const int value : values) matmul.*field = value, matmul.show();
  printf("\n");
}

void lightweight() {
  cublasLtCreate(&light);
  const auto epilogues = {1, 2, 130, 4, 6, 134, 136, 152, 32, 160, 36, 164, 192, 208, 256, 512};
  for (const cudaDataType type : {CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF}) {
    Matmul matmul{type, type};
    vary("epilogues", matmul, &Matmul::epilogue, epilogues);
    matmul.b = T;
    vary("with B transposed", matmul, &Matmul::epilogue, {256, 512});
    matmul.a = T;
    vary("with both transposed", matmul, &Matmul::epilogue, {256, 512});
  }
  vary("double epilogues", {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, 70}, &Matmul::epilogue,
       {1, 2, 4, 32});
  vary("orders", {}, &Matmul::orders, {1, 2, 4, 8, 12, 15});
  vary("row-major epilogues", {.orders = 15}, &Matmul::epilogue, {2, 4, 32});
  vary("batches", {.epilogue = 4}, &Matmul::batch, {2, 0});
  vary("pointer modes", {}, &Matmul::mode, {1});
  vary("leading dimensions", {}, &Matmul::ld, {15, 17, 0});
  vary("auxiliary", {.epilogue = 160}, &Matmul::auxLd, {8, 17, 24});
  vary("rows", {}, &Matmul::rows, {8});
  vary("in place", {}, &Matmul::inPlace, {1});
  vary("missing and needless bias", {.wrongBias = 1}, &Matmul::epilogue, {4, 1});
  for (const cudaDataType in : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                CUDA_R_8I, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2}) {
    for (const int compute : {64, 68, 70}) {
      printf("from %d by %d", in, compute);
      for (const cudaDataType out : kTypes)
        Matmul{in, out, scaleOf(compute, out), compute, 1, T}.show();
      printf("\n");
    }
  }
  vary("8-bit floats", {CUDA_R_8F_E4M3}, &Matmul::a, {N});
  vary("half scale", {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F}, &Matmul::compute, {68});
  vary("integers", {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, 72}, &Matmul::a, {T});
  vary("float scale", {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, 72}, &Matmul::a, {T});

  cublasLtMatmulDesc_t desc;
  cublasLtMatrixLayout_t layout;
  int64_t value = 0;
  size_t written = 0;
  cublasLtMatmulDescCreate(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  SHOW(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 4, 4, 2));
  SHOW(cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_TRANSA, &value, 8));
  SHOW(cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4));
  SHOW(cublasLtMatmulDescSetAttribute(desc, cublasLtMatmulDescAttributes_t(60), &value, 4));
  SHOW(cublasLtMatmulDescGetAttribute(desc, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, 8, &written));
  SHOW(cublasLtMatmulDescGetAttribute(desc, CUBLASLT_MATMUL_DESC_EPILOGUE, nullptr, 0, nullptr));
  const auto defaults = [&](const char* name, std::initializer_list<int> attributes, auto get) {
    printf("%s", name);
    for (const int attribute : attributes) {
      value = 0;
      get(attribute, nullptr, 0);
      get(attribute, &value, written);
      printf(" %d:%zu:%llx", attribute, written, (long long)value);
    }
    printf("\n");
  };
  defaults("matmul", {0,  1,  2,  3,  4,  5,  6,  7,  8,  10, 11, 12, 13,
                      14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26},
           [&](int attribute, void* to, size_t bytes) {
             cublasLtMatmulDescGetAttribute(desc, cublasLtMatmulDescAttributes_t(attribute), to,
                                            bytes, &written);
           });
  defaults("layout", {0, 1, 2, 3, 4, 5, 6, 7, 8}, [&](int attribute, void* to, size_t bytes) {
    cublasLtMatrixLayoutGetAttribute(layout, cublasLtMatrixLayoutAttribute_t(attribute), to, bytes,
                                     &written);
  });
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulPreferenceCreate(&preference);
  defaults("preference", {0, 1, 3, 5, 6, 7, 8, 9, 12}, [&](int attribute, void* to, size_t bytes) {
    cublasLtMatmulPreferenceGetAttribute(
        preference, cublasLtMatmulPreferenceAttributes_t(attribute), to, bytes, &written);
  });
  SHOW(cublasLtMatmulDescDestroy(nullptr));
  arrays.reset();
  Made m{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F};
  cublasLtMatrixTransformDesc_t transform;
  cublasLtMatrixLayout_t square;
  cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F);
  cublasLtMatrixTransformDescSetAttribute(transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &T,
                                          sizeof T);
  cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 4, 4, 8);
  arrays.show(cublasLtMatrixTransform(light, transform, m.at[0], m.at[1], square, m.at[2], m.at[3],
                                      square, m.at[4], square, 0));
  printf(" transformed\n");
  SHOW(cublasLtMatmul(nullptr, desc, &value, 0, layout, 0, layout, &value, 0, layout, 0, layout, 0,
                      0, 0, 0));
  printf("sizes %zu %zu %zu %zu %zu\n", sizeof *desc, sizeof *layout, sizeof *preference,
         sizeof(cublasLtMatmulAlgo_t), sizeof(cublasLtMatmulHeuristicResult_t));
  cublasLtDestroy(light);
}

int main() {
  cublasCreate(&blas);
  helpers();
  exForms();
  SOLVERS(S, float), SOLVERS(D, double), SOLVERS(C, cuComplex), SOLVERS(Z, cuDoubleComplex);
  lightweight();
  cublasDestroy(blas);
}
