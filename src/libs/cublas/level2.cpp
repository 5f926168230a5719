// Routines on a vector and a matrix of a special form. Each is one call of OpenBLAS.
#include "libs/cublas/openblas.h"
#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

struct Argument {
  Array array;
  Use use = Use::Read;
  std::optional<Scalar> factor;  ///< If it is zero, the array is only written.
};

Argument updated(const Array& array) { return {array, Use::Update}; }

Word wordFor(const Reach& reach, const Argument& argument) {
  return reach.find(argument.array,
                    argument.factor ? argument.factor->useOfScaled(reach) : argument.use);
}
Word wordFor(const Reach& reach, const Array& array) { return reach.find(array, Use::Read); }
Word wordFor(const Reach& reach, const Scalar& scalar) { return {scalar, reach}; }
Word wordFor(const Reach&, const Word& word) { return word; }

template <class... Arguments>
void issueRoutine(const Call& call, const Routine& routine, Type type,
                  const Arguments&... arguments) {
  call.issue([=](const Reach& reach) {
    return inOnePiece(
        [=, words = std::vector{wordFor(reach, arguments)...}] { compute(routine, type, words); });
  });
}

/// For the routines that end in "alpha, A, lda, x, incx, beta, y, incy". `leading` ends with lda.
template <class... Leading>
void issueProduct(const Call& call, const Routine& routine, const Array& x, Pointer beta,
                  const Array& y, const Leading&... leading) {
  const Scalar factor = call.scalar("beta", beta);
  issueRoutine(call, routine, x.at.type, leading..., x, x.ld, factor,
               Argument{y, Use::Update, factor}, y.ld);
}

/// Column j holds the band's part of the matrix's column j, with the diagonal in row `above`. So
/// the matrix's columns lie one element closer than `ld`.
Array bandOf(Pointer a, Int rows, Int columns, Int below, Int above, Int ld) {
  return {.name = "A",
          .at = a,
          .rows = rows,
          .columns = columns,
          .ld = ld - 1,
          .below = below,
          .above = above,
          .origin = above};
}

Array bandOf(Pointer a, Fill fill, Int n, Int k, Int ld, Diagonal diagonal = CUBLAS_DIAG_NON_UNIT) {
  const bool isLower = fill == CUBLAS_FILL_MODE_LOWER;
  Array band = bandOf(a, n, n, isLower ? k : 0, isLower ? 0 : k, ld);
  if (diagonal == CUBLAS_DIAG_UNIT) (isLower ? band.above : band.below) = -1;
  return band;
}

Array packedOf(Pointer a, Int n) {
  return vectorAt("AP", a, n <= INT32_MAX ? n * (n + 1) / 2 : Array::kAll);
}

void ger(const Call& call, const char* title, const Routine& routine, Int m, Int n, Pointer alpha,
         Pointer x, Int incx, Pointer y, Int incy, Pointer a, Int lda) {
  check(title, a.type,
        {{1, m >= 0}, {2, n >= 0}, {5, incx != 0}, {7, incy != 0}, {9, holds(lda, m)}});
  if (m == 0 || n == 0) return;
  issueRoutine(call, routine, a.type, m, n, call.scalar("alpha", alpha), vectorAt("x", x, m, incx),
               incx, vectorAt("y", y, n, incy), incy, updated({"A", a, m, n, lda}), lda);
}

void checkTriangle(const char* title, Type type, Fill fill, Op op, Diagonal diagonal, Int n,
                   std::initializer_list<Rule> more) {
  check(title, type, {{1, isValid(fill)}, {2, isValid(op)}, {3, isValid(diagonal)}, {4, n >= 0}});
  check(title, type, more);
}

void triangular(const Call& call, const char* title, const Routine& routine, Fill fill, Op op,
                Diagonal diagonal, Int n, Pointer a, Int lda, Pointer x, Int incx) {
  checkTriangle(title, a.type, fill, op, diagonal, n, {{6, holds(lda, n)}, {8, incx != 0}});
  issueRoutine(call, routine, a.type, fill, op, diagonal, n,
               triangleOf("A", a, fill, n, lda, diagonal), lda, updated(vectorAt("x", x, n, incx)),
               incx);
}

void banded(const Call& call, const char* title, const Routine& routine, Fill fill, Op op,
            Diagonal diagonal, Int n, Int k, Pointer a, Int lda, Pointer x, Int incx) {
  checkTriangle(title, a.type, fill, op, diagonal, n, {{5, k >= 0}, {7, lda > k}, {9, incx != 0}});
  issueRoutine(call, routine, a.type, fill, op, diagonal, n, k,
               bandOf(a, fill, n, k, lda, diagonal), lda, updated(vectorAt("x", x, n, incx)), incx);
}

void packed(const Call& call, const char* title, const Routine& routine, Fill fill, Op op,
            Diagonal diagonal, Int n, Pointer a, Pointer x, Int incx) {
  checkTriangle(title, a.type, fill, op, diagonal, n, {{7, incx != 0}});
  issueRoutine(call, routine, a.type, fill, op, diagonal, n, packedOf(a, n),
               updated(vectorAt("x", x, n, incx)), incx);
}

/// LAPACK's routines end with a status, which the checks have made certain.
constexpr int kUnusedStatus = 0;

}  // namespace

void gbmv(const Call& call, Op op, Int m, Int n, Int kl, Int ku, Pointer alpha, Pointer a, Int lda,
          Pointer x, Int incx, Pointer beta, Pointer y, Int incy) {
  check("?GBMV ", a.type,
        {{1, isValid(op)},
         {2, m >= 0},
         {3, n >= 0},
         {4, kl >= 0},
         {5, ku >= 0},
         {8, lda > kl && lda - kl > ku},
         {10, incx != 0},
         {13, incy != 0}});
  if (m == 0 || n == 0) return;
  const bool isPlain = op == CUBLAS_OP_N;
  issueProduct(call, kGbmv, vectorAt("x", x, isPlain ? n : m, incx), beta,
               vectorAt("y", y, isPlain ? m : n, incy), op, m, n, kl, ku,
               call.scalar("alpha", alpha), bandOf(a, m, n, kl, ku, lda), lda);
}

template <Symmetry symmetry>
void symv(const Call& call, Fill fill, Int n, Pointer alpha, Pointer a, Int lda, Pointer x,
          Int incx, Pointer beta, Pointer y, Int incy) {
  require(isValid(fill) && n >= 0 && holds(lda, n) && incx != 0 && incy != 0, kInvalid);
  issueProduct(call, symmetry == Symmetry::sy ? kSymv : kHemv, vectorAt("x", x, n, incx), beta,
               vectorAt("y", y, n, incy), fill, n, call.scalar("alpha", alpha),
               triangleOf("A", a, fill, n, lda), lda);
}
LOCKSTEP_BOTH_SYMMETRIES(symv)

void sbmv(const Call& call, Fill fill, Int n, Int k, Pointer alpha, Pointer a, Int lda, Pointer x,
          Int incx, Pointer beta, Pointer y, Int incy) {
  check(isComplex(a.type) ? "?HBMV " : "?SBMV ", a.type,
        {{1, isValid(fill)},
         {2, n >= 0},
         {3, k >= 0},
         {6, lda > k},
         {8, incx != 0},
         {11, incy != 0}});
  issueProduct(call, kSbmv, vectorAt("x", x, n, incx), beta, vectorAt("y", y, n, incy), fill, n, k,
               call.scalar("alpha", alpha), bandOf(a, fill, n, k, lda), lda);
}

void spmv(const Call& call, Fill fill, Int n, Pointer alpha, Pointer a, Pointer x, Int incx,
          Pointer beta, Pointer y, Int incy) {
  check(isComplex(a.type) ? "?HPMV " : "?SPMV ", a.type,
        {{1, isValid(fill)}, {2, n >= 0}, {6, incx != 0}, {9, incy != 0}});
  issueProduct(call, kSpmv, vectorAt("x", x, n, incx), beta, vectorAt("y", y, n, incy), fill, n,
               call.scalar("alpha", alpha), packedOf(a, n));
}

void geru(const Call& call, Int m, Int n, Pointer alpha, Pointer x, Int incx, Pointer y, Int incy,
          Pointer a, Int lda) {
  ger(call, isComplex(a.type) ? "?GERU " : "?GER  ", kGeru, m, n, alpha, x, incx, y, incy, a, lda);
}

void gerc(const Call& call, Int m, Int n, Pointer alpha, Pointer x, Int incx, Pointer y, Int incy,
          Pointer a, Int lda) {
  ger(call, "?GERC ", kGerc, m, n, alpha, x, incx, y, incy, a, lda);
}

template <Symmetry symmetry>
void syr(const Call& call, Fill fill, Int n, Pointer alpha, Pointer x, Int incx, Pointer a,
         Int lda) {
  constexpr bool kPlain = symmetry == Symmetry::sy;
  check(kPlain ? "?SYR  " : "?HER  ", a.type,
        {{1, isValid(fill)}, {2, n >= 0}, {5, incx != 0}, {7, holds(lda, n)}});
  issueRoutine(call, kPlain ? kSyr : kHer, a.type, fill, n, call.scalar("alpha", alpha),
               vectorAt("x", x, n, incx), incx, updated(triangleOf("A", a, fill, n, lda)), lda);
}
LOCKSTEP_BOTH_SYMMETRIES(syr)

template <Symmetry symmetry>
void syr2(const Call& call, Fill fill, Int n, Pointer alpha, Pointer x, Int incx, Pointer y,
          Int incy, Pointer a, Int lda) {
  constexpr bool kPlain = symmetry == Symmetry::sy;
  check(kPlain ? "?SYR2  " : "?HER2  ", a.type,
        {{1, isValid(fill)}, {2, n >= 0}, {5, incx != 0}, {7, incy != 0}, {9, holds(lda, n)}});
  // OpenBLAS's csyr2 and zsyr2 mistake a negative increment, which a staged vector never has.
  call.issue([=, alpha = call.scalar("alpha", alpha)](const Reach& reach) {
    const Word factor(alpha, reach);
    const Matrix first = reach.map(vectorAt("x", x, n, incx), Use::Read);
    const Matrix second = reach.map(vectorAt("y", y, n, incy), Use::Read);
    const Matrix sum = reach.map(triangleOf("A", a, fill, n, lda), Use::Update);
    return inOnePiece([=] {
      const Staged u(first, a.type), v(second, a.type);
      compute(kPlain ? kSyr2 : kHer2, a.type,
              {fill, n, factor, u, u.rowStride, v, v.rowStride, sum, lda});
    });
  });
}
LOCKSTEP_BOTH_SYMMETRIES(syr2)

void spr(const Call& call, Fill fill, Int n, Pointer alpha, Pointer x, Int incx, Pointer a) {
  check(isComplex(a.type) ? "?HPR  " : "?SPR  ", a.type,
        {{1, isValid(fill)}, {2, n >= 0}, {5, incx != 0}});
  issueRoutine(call, kSpr, a.type, fill, n, call.scalar("alpha", alpha), vectorAt("x", x, n, incx),
               incx, updated(packedOf(a, n)));
}

void spr2(const Call& call, Fill fill, Int n, Pointer alpha, Pointer x, Int incx, Pointer y,
          Int incy, Pointer a) {
  check(isComplex(a.type) ? "?HPR2  " : "?SPR2  ", a.type,
        {{1, isValid(fill)}, {2, n >= 0}, {5, incx != 0}, {7, incy != 0}});
  issueRoutine(call, kSpr2, a.type, fill, n, call.scalar("alpha", alpha), vectorAt("x", x, n, incx),
               incx, vectorAt("y", y, n, incy), incy, updated(packedOf(a, n)));
}

// A product and a solve differ only in their routine.
#define LOCKSTEP_TRIANGULAR(action, TITLE, kFull, kBanded, kPacked)                               \
  void tr##action(const Call& call, Fill fill, Op op, Diagonal diagonal, Int n, Pointer a,        \
                  Int lda, Pointer x, Int incx) {                                                 \
    triangular(call, "?TR" TITLE, kFull, fill, op, diagonal, n, a, lda, x, incx);                 \
  }                                                                                               \
  void tb##action(const Call& call, Fill fill, Op op, Diagonal diagonal, Int n, Int k, Pointer a, \
                  Int lda, Pointer x, Int incx) {                                                 \
    banded(call, "?TB" TITLE, kBanded, fill, op, diagonal, n, k, a, lda, x, incx);                \
  }                                                                                               \
  void tp##action(const Call& call, Fill fill, Op op, Diagonal diagonal, Int n, Pointer a,        \
                  Pointer x, Int incx) {                                                          \
    packed(call, "?TP" TITLE, kPacked, fill, op, diagonal, n, a, x, incx);                        \
  }
LOCKSTEP_TRIANGULAR(mv, "MV ", kTrmv, kTbmv, kTpmv)
LOCKSTEP_TRIANGULAR(sv, "SV ", kTrsv, kTbsv, kTpsv)

void tpttr(const Call& call, Fill fill, Int n, Pointer from, Pointer a, Int lda) {
  check("?TPTTR ", a.type, {{1, isValid(fill)}, {2, n >= 0}, {5, holds(lda, n)}});
  issueRoutine(call, kTpttr, a.type, fill, n, packedOf(from, n),
               Argument{triangleOf("A", a, fill, n, lda), Use::Write}, lda, kUnusedStatus);
}

void trttp(const Call& call, Fill fill, Int n, Pointer a, Int lda, Pointer to) {
  check("?TRTTP ", a.type, {{1, isValid(fill)}, {2, n >= 0}, {4, holds(lda, n)}});
  issueRoutine(call, kTrttp, a.type, fill, n, triangleOf("A", a, fill, n, lda), lda,
               Argument{packedOf(to, n), Use::Write}, kUnusedStatus);
}

}  // namespace lockstep::libs::blas
