// Calls each typed routine of cuBLAS with good arguments, and then with each argument changed in
// turn. A line has the routine, the good call, that call with every enumeration 1, and a word for
// each argument.
#include <cublas_v2.h>

#include <cstring>
#include <tuple>

#include "sweep.h"

static cublasHandle_t blas;
static Arrays arrays;

/// Which results are compared. With an increment of zero a GPU's threads race, and a factorisation
/// of these matrices has ties among its pivots.
static enum class Defined { Always, UnlessZero, Never } defined;

/// Makes a call's arguments from left to right.
struct Maker {
  const int* sizes;
  int enumerations, changed, value, position = -1;

  int choose(int good) { return ++position == changed ? value : good; }

  template <class T>
  T make() {
    if constexpr (std::is_same_v<T, cublasHandle_t>) {
      return choose(1) ? blas : nullptr;
    } else if constexpr (std::is_enum_v<T>) {
      return T(choose(enumerations));
    } else if constexpr (std::is_integral_v<T>) {
      return choose(*sizes++);
    } else {
      using Target = std::remove_const_t<std::remove_pointer_t<T>>;
      const int choice = choose(1);
      if constexpr (std::is_pointer_v<Target>) {
        auto* batch = (Target*)arrays.take(4 * sizeof(Target));
        for (int i = 0; i < 4; ++i)
          batch[i] = arrays.make<std::remove_const_t<std::remove_pointer_t<Target>>>(160);
        return batch;
      } else {
        Target* data = arrays.make<Target>();
        if constexpr (std::is_integral_v<Target>) std::fill_n(data, 32, 2);  // As pivots.
        if (choice == 0) memset((void*)data, 0, sizeof(Target));
        return data;
      }
    }
  }
};

template <class T>
std::vector<int> changesOf() {
  if (std::is_same_v<T, cublasHandle_t>) return {0};
  if (std::is_enum_v<T>) return {1, 2, 3};
  if (std::is_same_v<T, long long>) return {};
  if (std::is_integral_v<T>) return {-1, 0, 2, 3, 4};
  using Target = std::remove_pointer_t<T>;
  if (std::is_const_v<Target> && !std::is_pointer_v<Target> && !std::is_integral_v<Target>)
    return {0};
  return {};
}

void sweep(const char* name, const int* sizes, const std::vector<std::vector<int>>& changes,
           const std::function<int(Maker)>& call) {
  const auto attempt = [&](const char* separator, int enumerations, int changed, int value) {
    printf("%s", separator);
    arrays.reset();
    const bool isZero = changed > 0 && value == 0;
    arrays.show(call({sizes, enumerations, changed, value}),
                defined == Defined::Always || (defined == Defined::UnlessZero && !isZero));
  };
  printf("%s", name);
  attempt(" ", 0, -1, 0);
  attempt(" ", 1, -1, 0);
  // Without a handle, NVIDIA's batched gemv crashes.
  for (size_t position = strstr(name, "gemv") != nullptr; position < changes.size(); ++position) {
    for (const int& value : changes[position])
      attempt(&value == changes[position].data() ? " " : ",", 0, position, value);
  }
  printf("\n");
}

template <class... Parameters>
void sweep(const char* name, cublasStatus_t (*routine)(Parameters...),
           std::initializer_list<int> sizes) {
  sweep(name, sizes.begin(), {changesOf<Parameters>()...}, [=](Maker maker) {
    return std::apply(routine, std::tuple<Parameters...>{maker.make<Parameters>()...});
  });
}

#define ONE(name, ...) sweep(#name, cublas##name, {__VA_ARGS__});
#define REAL(name, ...) ONE(S##name, __VA_ARGS__) ONE(D##name, __VA_ARGS__)
#define COMPLEX(name, ...) ONE(C##name, __VA_ARGS__) ONE(Z##name, __VA_ARGS__)
#define ALL(name, ...) REAL(name, __VA_ARGS__) COMPLEX(name, __VA_ARGS__)

int main() {
  cublasCreate(&blas);
  // clang-format off
  ONE(Isamax, 9, 2) ONE(Idamax, 9, 2) ONE(Icamax, 9, 2) ONE(Izamax, 9, 2) ONE(Isamax_64, 9, 2)
  ONE(Isamin, 9, 2) ONE(Idamin, 9, 2) ONE(Icamin, 9, 2) ONE(Izamin, 9, 2)
  REAL(asum, 9, 2) ONE(Scasum, 9, 2) ONE(Dzasum, 9, 2)
  REAL(nrm2, 9, 2) ONE(Scnrm2, 9, 2) ONE(Dznrm2, 9, 2)
  REAL(dot, 9, 2, 3) COMPLEX(dotu, 9, 2, 3) COMPLEX(dotc, 9, 2, 3)
  defined = Defined::UnlessZero;
  ALL(axpy, 9, 2, 3) ONE(Daxpy_64, 9, 2, 3) ALL(copy, 9, 2, 3) ALL(swap, 9, 2, 3)
  ALL(scal, 9, 2) ONE(Csscal, 9, 2) ONE(Zdscal, 9, 2)
  ALL(rot, 9, 2, 3) ONE(Csrot, 9, 2, 3) ONE(Zdrot, 9, 2, 3) ALL(rotg) REAL(rotm, 9, 2, 3) REAL(rotmg)

  ALL(gemv, 3, 4, 6, 2, 3) COMPLEX(herk, 3, 4, 6, 7)
  ALL(gemvBatched, 3, 4, 6, 2, 3, 2) ALL(gemvStridedBatched, 3, 4, 6, 40, 2, 20, 3, 30, 2)
  ONE(HSHgemvBatched, 3, 4, 6, 2, 3, 2) ONE(TSSgemvStridedBatched, 3, 4, 6, 40, 2, 20, 3, 30, 2)
  defined = Defined::Always;
  ALL(gbmv, 4, 5, 1, 2, 6, 2, 3) REAL(ger, 3, 4, 2, 3, 6) COMPLEX(geru, 3, 4, 2, 3, 6) COMPLEX(gerc, 3, 4, 2, 3, 6)
  ALL(symv, 4, 6, 2, 3) COMPLEX(hemv, 4, 6, 2, 3) REAL(sbmv, 4, 2, 6, 2, 3) COMPLEX(hbmv, 4, 2, 6, 2, 3)
  REAL(spmv, 4, 2, 3) COMPLEX(hpmv, 4, 2, 3)
  ALL(syr, 4, 2, 6) COMPLEX(her, 4, 2, 6) REAL(spr, 4, 2) COMPLEX(hpr, 4, 2)
  ALL(syr2, 4, 2, 3, 6) COMPLEX(her2, 4, 2, 3, 6) REAL(spr2, 4, 2, 3) COMPLEX(hpr2, 4, 2, 3)
  ALL(trmv, 4, 6, 2) ALL(tbmv, 4, 2, 6, 2) ALL(tpmv, 4, 2) ALL(trsv, 4, 6, 2) ALL(tbsv, 4, 2, 6, 2) ALL(tpsv, 4, 2)

  ALL(gemm, 3, 5, 4, 6, 7, 8) ONE(Hgemm, 3, 5, 4, 6, 7, 8) ONE(Sgemm_64, 3, 5, 4, 6, 7, 8) ONE(Cgemm3m, 3, 5, 4, 6, 7, 8)
  ALL(gemmBatched, 3, 5, 4, 6, 7, 8, 2) ONE(HgemmBatched, 3, 5, 4, 6, 7, 8, 2)
  ALL(gemmStridedBatched, 3, 5, 4, 6, 40, 7, 0, 8, 50, 2) ONE(HgemmStridedBatched, 3, 5, 4, 6, 40, 7, 0, 8, 50, 2)
  ALL(symm, 3, 4, 6, 7, 8) COMPLEX(hemm, 3, 4, 6, 7, 8)
  ALL(syrk, 3, 4, 6, 7) ALL(syr2k, 3, 4, 6, 7, 8) COMPLEX(her2k, 3, 4, 6, 7, 8)
  ALL(syrkx, 3, 4, 6, 7, 8) COMPLEX(herkx, 3, 4, 6, 7, 8)
  ALL(trmm, 3, 4, 6, 7, 8) ALL(trsm, 3, 4, 6, 7) ALL(trsmBatched, 3, 4, 6, 7, 2)
  ALL(geam, 3, 4, 6, 7, 8) ALL(dgmm, 3, 4, 6, 2, 7) ALL(tpttr, 4, 6) ALL(trttp, 4, 6)
  ALL(getrsBatched, 3, 2, 6, 7, 2)
  defined = Defined::Never;
  ALL(getrfBatched, 3, 6, 2) ALL(getriBatched, 3, 6, 7, 2)
  ALL(matinvBatched, 3, 6, 7, 2) ALL(geqrfBatched, 4, 3, 6, 2) ALL(gelsBatched, 4, 3, 2, 6, 7, 2)
      // clang-format on
      cublasDestroy(blas);
}
