// Products and solves with symmetric and triangular matrices.
#include "libs/cublas/openblas.h"
#include "libs/cublas/product.h"
#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

constexpr Int kNarrowestPanel = 32;
/// Of a symmetric update, whose panels differ in height.
constexpr Int kUpdatePanel = 192;

/// With A on the left, the result's columns do not depend on each other, and else its rows do not.
struct Panels {
  bool isLeft;
  Int length, width;

  Panels(Side side, Int m, Int n, Int wanted)
      : isLeft(side == CUBLAS_SIDE_LEFT),
        length(isLeft ? n : m),
        width(std::max(piecesOf(length, wanted), kNarrowestPanel)) {}

  uint64_t count() const { return piecesOf(length, width); }
  Matrix cut(const Matrix& whole, Int panel) const {
    return isLeft ? whole.block(0, panel * width, whole.rows, width)
                  : whole.block(panel * width, 0, width, whole.columns);
  }
};

Int orderOf(Side side, Int m, Int n) { return side == CUBLAS_SIDE_LEFT ? m : n; }

void copyTriangle(Fill fill, const Matrix& from, const Matrix& to) {
  for (Int j = 0; j < to.columns; ++j) {
    const Int first = fill == CUBLAS_FILL_MODE_LOWER ? j : 0,
              count = fill == CUBLAS_FILL_MODE_LOWER ? to.rows - j : j + 1;
    convert(from.block(first, j, count, 1), to.block(first, j, count, 1));
  }
}

/// C = alpha A B' + beta C in one triangle, where ' is the symmetry's transposition. `isTwofold`
/// adds the first term's transposition.
struct Update {
  Symmetry symmetry;
  bool isTwofold;
  Fill fill;
  Number alpha, beta;
  Matrix a, b, c;

  /// `target` stands for the block of C at this place.
  void addTo(const Matrix& target, Int row, Int column) const {
    const bool isHermitian = symmetry == Symmetry::he;
    const auto add = [&](Number factor, const Matrix& left, const Matrix& right, Number kept) {
      multiplyAdd(factor, left.block(row, 0, target.rows, left.columns),
                  applied(isHermitian ? CUBLAS_OP_C : CUBLAS_OP_T,
                          right.block(column, 0, target.columns, right.columns)),
                  kept, target);
    };
    add(alpha, a, b, beta);
    if (isTwofold) add(isHermitian ? std::conj(alpha) : alpha, b, a, 1);
  }

  void operator()(Int panel) const {
    const Int start = panel * kUpdatePanel;
    const Matrix square = c.block(start, start, kUpdatePanel, kUpdatePanel);
    const Buffer whole(c.type, square.rows, square.columns);
    copyTriangle(fill, square, whole);
    addTo(whole, start, start);
    for (Int i = 0; i < whole.rows && symmetry == Symmetry::he; ++i)
      store(whole.at(i, i), c.type, load(whole.at(i, i), c.type).real());
    copyTriangle(fill, whole, square);
    const Int first = fill == CUBLAS_FILL_MODE_LOWER ? start + square.rows : 0,
              last = fill == CUBLAS_FILL_MODE_LOWER ? c.rows : start;
    if (first < last) addTo(c.block(first, start, last - first, square.columns), first, start);
  }
};

/// `positions` are those of ldb and ldc.
void update(const Call& call, const char* title, Symmetry symmetry, bool isTwofold, Fill fill,
            Op op, Int n, Int k, Pointer alpha, Pointer a, Int lda, Pointer b, Int ldb,
            Pointer beta, Pointer c, Int ldc, std::pair<int, int> positions) {
  const Array first = operandOf("A", a, op, n, k, lda), second = operandOf("B", b, op, n, k, ldb);
  check(title, c.type,
        {{1, isValid(fill)},
         {2, isValid(op)},
         {3, n >= 0},
         {4, k >= 0},
         {7, holds(lda, first.rows)},
         {positions.first, holds(ldb, second.rows)},
         {positions.second, holds(ldc, n)}});
  if (n == 0) return;
  if (op != CUBLAS_OP_N) op = symmetry == Symmetry::he ? CUBLAS_OP_C : CUBLAS_OP_T;
  call.issue([=, alpha = call.scalar("alpha", alpha),
              beta = call.scalar("beta", beta)](const Reach& reach) {
    const Matrix left = applied(op, reach.map(first, Use::Read));
    const Matrix right =
        b.address == a.address && ldb == lda ? left : applied(op, reach.map(second, Use::Read));
    const Matrix result = reach.map(triangleOf("C", c, fill, n, ldc), beta.useOfScaled(reach));
    return Stages{{static_cast<uint64_t>(piecesOf(n, kUpdatePanel)),
                   Update{symmetry, isTwofold, fill, alpha.read(reach), beta.read(reach), left,
                          right, result},
                   workOf((isTwofold ? 1 : 0.5) * n * n * k, c.type)}};
  });
}

/// A product or a solve that works in place in `target`, which starts as `source` if there is one.
void triangular(const Call& call, const char* title, const Routine& routine, Side side, Fill fill,
                Op op, Diagonal diagonal, Pointer alpha, Pointer a, Int lda,
                const std::optional<Array>& source, const Array& target, Int count) {
  const Int m = target.rows, n = target.columns, order = orderOf(side, m, n);
  check(title, a.type,
        {{1, isValid(side)},
         {2, isValid(fill)},
         {3, isValid(op)},
         {4, isValid(diagonal)},
         {5, m >= 0},
         {6, n >= 0},
         {9, holds(lda, order)},
         {11, holds(source.value_or(target).ld, m)},
         {12, count >= 0},
         {13, holds(target.ld, m)}});
  if (m == 0 || n == 0 || count == 0) return;
  call.issue([=, alpha = call.scalar("alpha", alpha)](const Reach& reach) {
    const Word factor(alpha, reach);
    const Batch triangles(reach, triangleOf("A", a, fill, order, lda, diagonal), count, Use::Read);
    const Matrix from = source ? reach.map(*source, Use::Read) : Matrix();
    const Batch results(reach, target, count, source ? Use::Write : Use::Update);
    const Panels panels(side, m, n, piecesOf(reach.threads, count));
    return Stages{{count * panels.count(),
                   [=](Int piece) {
                     const Int item = piece % count, panel = piece / count;
                     const Matrix part = panels.cut(results[item], panel);
                     if (source) convert(panels.cut(from, panel), part);
                     compute(routine, a.type,
                             {side, fill, op, diagonal, part.rows, part.columns, factor,
                              triangles[item], lda, part, target.ld});
                   },
                   workOf(0.5 * count * m * n * order, a.type)}};
  });
}

}  // namespace

template <Symmetry symmetry>
void symm(const Call& call, Side side, Fill fill, Int m, Int n, Pointer alpha, Pointer a, Int lda,
          Pointer b, Int ldb, Pointer beta, Pointer c, Int ldc) {
  constexpr bool kPlain = symmetry == Symmetry::sy;
  const Int order = orderOf(side, m, n);
  check(kPlain ? "?SYMM " : "?HEMM ", c.type,
        {{1, isValid(side)},
         {2, isValid(fill)},
         {3, m >= 0},
         {4, n >= 0},
         {7, holds(lda, order)},
         {9, holds(ldb, m)},
         {12, holds(ldc, m)}});
  if (m == 0 || n == 0) return;
  call.issue([=, alpha = call.scalar("alpha", alpha),
              beta = call.scalar("beta", beta)](const Reach& reach) {
    const Word x(alpha, reach), y(beta, reach);
    const Matrix triangle = reach.map(triangleOf("A", a, fill, order, lda), Use::Read);
    const Matrix other = reach.map({"B", b, m, n, ldb}, Use::Read);
    const Matrix result = reach.map({"C", c, m, n, ldc}, beta.useOfScaled(reach));
    const Panels panels(side, m, n, reach.threads);
    return Stages{{panels.count(),
                   [=](Int panel) {
                     const Matrix part = panels.cut(result, panel);
                     compute(kPlain ? kSymm : kHemm, c.type,
                             {side, fill, part.rows, part.columns, x, triangle, lda,
                              panels.cut(other, panel), ldb, y, part, ldc});
                   },
                   workOf(1.0 * m * n * order, c.type)}};
  });
}
LOCKSTEP_BOTH_SYMMETRIES(symm)

template <Symmetry symmetry>
void syrk(const Call& call, Fill fill, Op op, Int n, Int k, Pointer alpha, Pointer a, Int lda,
          Pointer beta, Pointer c, Int ldc) {
  update(call, symmetry == Symmetry::sy ? "?SYRK " : "?HERK ", symmetry, false, fill, op, n, k,
         alpha, a, lda, a, lda, beta, c, ldc, {7, 10});
}
LOCKSTEP_BOTH_SYMMETRIES(syrk)

template <Symmetry symmetry>
void syr2k(const Call& call, Fill fill, Op op, Int n, Int k, Pointer alpha, Pointer a, Int lda,
           Pointer b, Int ldb, Pointer beta, Pointer c, Int ldc) {
  update(call, symmetry == Symmetry::sy ? "?SYR2K" : "?HER2K", symmetry, true, fill, op, n, k,
         alpha, a, lda, b, ldb, beta, c, ldc, {9, 12});
}
LOCKSTEP_BOTH_SYMMETRIES(syr2k)

template <Symmetry symmetry>
void syrkx(const Call& call, Fill fill, Op op, Int n, Int k, Pointer alpha, Pointer a, Int lda,
           Pointer b, Int ldb, Pointer beta, Pointer c, Int ldc) {
  const char* title = symmetry == Symmetry::he ? "?HERKX"
                      : c.type != CUDA_R_32F   ? "?SYRKX"
                                               : "?SYRK ";
  update(call, title, symmetry, false, fill, op, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
         {9, 12});
}
LOCKSTEP_BOTH_SYMMETRIES(syrkx)

void trmm(const Call& call, Side side, Fill fill, Op op, Diagonal diagonal, Int m, Int n,
          Pointer alpha, Pointer a, Int lda, Pointer b, Int ldb, Pointer c, Int ldc) {
  triangular(call, realTypeOf(a.type) == CUDA_R_32F ? "?TRMM" : "?TRMM ", kTrmm, side, fill, op,
             diagonal, alpha, a, lda, Array{"B", b, m, n, ldb}, {"C", c, m, n, ldc}, 1);
}

void trsm(const Call& call, Side side, Fill fill, Op op, Diagonal diagonal, Int m, Int n,
          Pointer alpha, Pointer a, Int lda, Pointer b, Int ldb) {
  triangular(call, "?TRSM ", kTrsm, side, fill, op, diagonal, alpha, a, lda, std::nullopt,
             {"B", b, m, n, ldb}, 1);
}

void trsmBatched(const Call& call, Side side, Fill fill, Op op, Diagonal diagonal, Int m, Int n,
                 Pointer alpha, Pointer a, Int lda, Pointer b, Int ldb, Int count) {
  triangular(call, "?BATCHED TRSM ", kTrsm, side, fill, op, diagonal, alpha, a, lda, std::nullopt,
             {"B", b, m, n, ldb}, count);
}

}  // namespace lockstep::libs::blas
