// A sparse matrix as the program stores it, as a list of entries, and as Eigen takes it.
#pragma once

#define EIGEN_NO_DEBUG
#include <Eigen/SparseCore>

#include "libs/cusparse/call.h"

namespace lockstep::libs::sparse {

using Indices = std::vector<int>;

/// In any order, counted from 0, and within the matrix.
struct Entries {
  Int rowCount, columnCount;
  Indices rows, columns;
  Buffer values;

  Int count() const { return static_cast<Int>(rows.size()); }
  void apply(Op op);
  /// By row and then by column, keeping the order of equal ones.
  void sort();
};

/// Compressed rows, counted from 0.
struct Rows {
  Int rowCount = 0, columnCount = 0;
  Matrix offsets, columns, values;
  std::vector<std::shared_ptr<void>> storage;  ///< For those arrays that are not the program's.

  template <class T>
  using Owned = Eigen::SparseMatrix<T, Eigen::RowMajor>;

  Rows() = default;
  /// Sorts the entries, and adds up those that share a place.
  explicit Rows(const Entries& entries);
  template <class T>
  Rows(Owned<T>&& result, cudaDataType type) : rowCount(result.rows()), columnCount(result.cols()) {
    const auto matrix = std::make_shared<Owned<T>>();
    matrix->swap(result);
    offsets = {reinterpret_cast<std::byte*>(matrix->outerIndexPtr()), CUDA_R_32I, rowCount + 1};
    columns = {reinterpret_cast<std::byte*>(matrix->innerIndexPtr()), CUDA_R_32I,
               matrix->nonZeros()};
    values = {reinterpret_cast<std::byte*>(matrix->valuePtr()), type, matrix->nonZeros()};
    storage.push_back(matrix);
  }

  Matrix keep(const Buffer& buffer) {
    storage.push_back(std::make_shared<Buffer>(buffer));
    return buffer;
  }
  template <class T>
  Eigen::Map<const Owned<T>> view() const {
    return {rowCount,          columnCount,       columns.rows,
            offsets.as<int>(), columns.as<int>(), values.as<T>()};
  }
  Indices rowOfEachEntry() const;
  Entries entries() const;
};

/// The program's arrays, where the host reaches them. One that is left out has no rows, and
/// reads as zeros.
struct Stored {
  Sparse shape;
  Matrix majors, minors, values;

  Stored(const Reach& reach, const Sparse& matrix, Use structure, Use numbers, Int item = 0);
  Stored(const Reach& reach, const Sparse& matrix, Use use = Use::Read)
      : Stored(reach, matrix, use, use) {}

  /// Of CSR or CSC, with the major axis for rows. The minor indices are not checked yet.
  Rows compressed(cudaDataType type) const;
  /// Each throws if an index is wrong.
  void checkMinors(const Matrix& indices, Int begin, Int end) const;
  Rows checkedRows(cudaDataType type) const;
  Entries entries(cudaDataType type) const;
  /// The entries are sorted along the major axis.
  void write(const Entries& entries) const;
  void writeIndices(const Matrix& major, const Matrix& minor) const;
};

/// A vector of those elements of `values`, and the reverse.
Buffer picked(const Matrix& values, const Indices& places);
void place(const Matrix& values, const Indices& places, const Matrix& target);

}  // namespace lockstep::libs::sparse
