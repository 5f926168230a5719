#include "libs/cublas/openblas.h"

#include <cstring>

#include "support/language.h"

namespace lockstep::libs::blas {
namespace {

bool isColumnMajor(const Matrix& matrix) {
  return (matrix.rowStride == 1 || matrix.rows <= 1) &&
         (matrix.columnStride >= matrix.rows || matrix.columns <= 1);
}

/// A matrix as it lies in memory, and what BLAS is to do with it.
struct Stored {
  Matrix matrix;
  char op;

  explicit Stored(const Matrix& view) : matrix(view), op(view.isConjugated ? 'R' : 'N') {
    if (isColumnMajor(view) && (view.rows != 1 || view.columnStride != 1)) return;
    matrix = view.transposed();
    op = view.isConjugated ? 'C' : 'T';
  }

  Int ld() const {
    return std::max<Int>({matrix.columns > 1 ? matrix.columnStride : 1, matrix.rows, 1});
  }
};

Int incrementOf(const Matrix& vector) { return vector.rows > 1 ? vector.rowStride : 1; }

}  // namespace

Word::Word(Int size) : isValue_(true) {
  const auto narrow = static_cast<int32_t>(size);
  if (narrow != size)
    throw UserError(tr("the CPU device takes sizes below 2^31 here, not {0}", size));
  std::memcpy(value_.data(), &narrow, sizeof narrow);
}

Word::Word(const Scalar& scalar, const Reach& reach) : isValue_(true) {
  std::memcpy(value_.data(), scalar.find(reach),
              scalar.array().columns * bytesOf(scalar.array().at.type));
}

Staged::Staged(const Matrix& original, cudaDataType workingType, Use use)
    : Matrix(original), original_(original) {
  if (type == workingType && (isColumnMajor(original) || isColumnMajor(transposed()))) return;
  // The copy of a row-major matrix is row-major, so that it is made in the order of memory.
  const bool byRows = columns > 1 && columnStride == 1 && rowStride != 1;
  const Matrix source = byRows ? transposed() : original;
  copy_ = use == Use::Write ? Buffer(workingType, source.rows, source.columns)
                            : Buffer(workingType, source);
  Matrix::operator=(byRows ? copy_->transposed() : *copy_);
}

void Staged::writeBack() const {
  if (copy_) convert(*this, original_);
}

void multiplyAdd(Number alpha, const Matrix& a, const Matrix& b, Number beta, const Matrix& c) {
  const bool isRow = c.rows == 1 && c.columns > 1;
  if (isRow || (c.columns > 1 && !isColumnMajor(c)))
    return multiplyAdd(alpha, b.transposed(), a.transposed(), beta, c.transposed());
  if (a.columns == 0) {
    return forEachElement(c, [&]<class T>(T& element, Int, Int) {
      element = beta == 0. ? T() : element * narrowed<T>(beta);
    });
  }
  const cudaDataType type = c.type;
  const Stored left(a), right(b);
  if (c.columns == 1 && !b.isConjugated) {
    compute(kGemv, type,
            {left.op, left.matrix.rows, left.matrix.columns, Word(alpha, type), a, left.ld(), b,
             incrementOf(b), Word(beta, type), c, incrementOf(c)});
    return;
  }
  if (!isColumnMajor(c)) {
    const Buffer packed(type, c);
    multiplyAdd(alpha, a, b, beta, packed);
    return convert(packed, c);
  }
  const Int ldc = c.columns > 1 ? c.columnStride : c.rows;
  compute(kGemm, type,
          {left.op, right.op, c.rows, c.columns, a.columns, Word(alpha, type), a, left.ld(), b,
           right.ld(), Word(beta, type), c, ldc});
}

void scale(Number factor, const Matrix& x) {
  if (factor != 0.)
    return void(compute(kScal, x.type, {x.rows, {factor, x.type}, x, incrementOf(x)}));
  forEachElement(x, [](auto& element, Int, Int) { element *= 0; });
}

void addScaled(Number factor, const Matrix& x, const Matrix& y) {
  compute(kAxpy, x.type, {x.rows, {factor, x.type}, x, incrementOf(x), y, incrementOf(y)});
}

}  // namespace lockstep::libs::blas
