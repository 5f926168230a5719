#include "libs/cusparse/formats.h"

#include <cstring>
#include <numeric>

#include "support/language.h"

namespace lockstep::libs::sparse {
namespace {

[[noreturn]] void rejectIndex(const char* array, Int position, Int value, Int least, Int most) {
  throw abi::Misuse(
      abi::Misuse::Kind::Index,
      tr("element {0} of `{1}` is {2}, but must be from {3} to {4}", position, array, value, least,
         most),
      tr("compare the arrays with the sizes and the index base that the call is given"));
}

void checkIndices(const char* array, const int* indices, Int begin, Int end, Int limit, int base) {
  const auto isOutside = [limit = static_cast<unsigned>(limit)](unsigned index) {
    return index >= limit;
  };
  unsigned any = 0;  // Without an early exit, the loop is vectorised.
  for (Int i = begin; i < end; ++i) any |= isOutside(indices[i]);
  if (any == 0) return;
  const int* wrong = std::find_if(indices + begin, indices + end, isOutside);
  rejectIndex(array, wrong - indices, Int{*wrong} + base, base, limit - 1 + base);
}

Matrix viewOf(const Indices& indices) {
  return {reinterpret_cast<std::byte*>(const_cast<int*>(indices.data())), CUDA_R_32I,
          std::ssize(indices)};
}

void shift(const Matrix& indices, int by) {
  for (unsigned& index : std::span(indices.as<unsigned>(), indices.rows)) index += by;
}

Matrix fromZero(Rows& owner, const Matrix& indices, int base) {
  if (indices.type == CUDA_R_32I && base == 0) return indices;
  const Matrix copy = owner.keep({CUDA_R_32I, indices});
  shift(copy, -base);
  return copy;
}

Indices offsetsOf(const Indices& keys, Int keyCount) {
  Indices offsets(keyCount + 1);
  for (const int key : keys) ++offsets[key + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

/// A stable counting sort of positions.
Indices sortedBy(const Indices& keys, Int keyCount, const Indices& order) {
  Indices next = offsetsOf(keys, keyCount), sorted(order.size());
  for (const int position : order) sorted[next[keys[position]]++] = position;
  return sorted;
}

}  // namespace

Buffer picked(const Matrix& values, const Indices& places) {
  Buffer result(values.type, std::ssize(places), 1);
  const Int size = bytesOf(values.type);
  for (Int i = 0; i < result.rows; ++i)
    std::memcpy(result.data + i * size, values.data + places[i] * size, size);
  return result;
}

void place(const Matrix& values, const Indices& places, const Matrix& target) {
  const Buffer source(target.type, values);
  const Int size = bytesOf(target.type);
  for (Int i = 0; i < source.rows; ++i)
    std::memcpy(target.data + places[i] * size, source.data + i * size, size);
}

void Entries::apply(Op op) {
  if (op == CUSPARSE_OPERATION_NON_TRANSPOSE) return;
  std::swap(rowCount, columnCount);
  std::swap(rows, columns);
  if (op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) convert(values.adjoint().transposed(), values);
}

void Entries::sort() {
  Indices order(count());
  std::iota(order.begin(), order.end(), 0);
  order = sortedBy(rows, rowCount, sortedBy(columns, columnCount, order));
  convert(picked(viewOf(rows), order), viewOf(rows));
  convert(picked(viewOf(columns), order), viewOf(columns));
  values = picked(values, order);
}

Rows::Rows(const Entries& entries) {
  withWorkingType(entries.values.type, [&]<class T>(T) {
    std::vector<Eigen::Triplet<T>> triplets;
    triplets.reserve(entries.count());
    for (Int i = 0; i < entries.count(); ++i)
      triplets.emplace_back(entries.rows[i], entries.columns[i], entries.values.as<T>()[i]);
    Owned<T> matrix(entries.rowCount, entries.columnCount);
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    *this = Rows(std::move(matrix), entries.values.type);
  });
}

Indices Rows::rowOfEachEntry() const {
  Indices rows;
  for (int row = 0; row < rowCount; ++row) rows.resize(offsets.as<int>()[row + 1], row);
  return rows;
}

Entries Rows::entries() const {
  return {rowCount, columnCount, rowOfEachEntry(),
          Indices(columns.as<int>(), columns.as<int>() + columns.rows),
          Buffer(values.type, values)};
}

Stored::Stored(const Reach& reach, const Sparse& matrix, Use structure, Use numbers, Int item)
    : shape(matrix) {
  const auto find = [&](const char* name, Pointer at, Int count, Int stride, Use use) {
    return reach.map({.name = name,
                      .at = at,
                      .rows = at.address != nullptr ? count : 0,
                      .ld = count,
                      .origin = item * stride},
                     use);
  };
  const bool isCoo = matrix.format == CUSPARSE_FORMAT_COO;
  majors = find(isCoo ? "rowIndices" : "offsets", matrix.majors,
                isCoo ? matrix.count : matrix.majorCount() + 1, matrix.majorStride, structure);
  minors = find("indices", matrix.minors, matrix.count, matrix.batch.stride, structure);
  values = find("values", matrix.values, matrix.count, matrix.batch.stride, numbers);
}

Rows Stored::compressed(cudaDataType type) const {
  Rows rows;
  rows.rowCount = shape.majorCount();
  rows.columnCount = shape.minorCount();
  rows.offsets = majors.rows > 0 ? fromZero(rows, majors, shape.base)
                                 : rows.keep({CUDA_R_32I, rows.rowCount + 1, 1});
  rows.columns = fromZero(rows, minors, shape.base);
  rows.values = values.rows == 0      ? rows.keep({type, shape.count, 1})
                : values.type == type ? values
                                      : rows.keep({type, values});
  const int* offsets = rows.offsets.as<int>();
  for (Int i = 0; i <= rows.rowCount; ++i) {
    const Int least = i > 0 ? offsets[i - 1] : 0, most = i > 0 ? shape.count : 0;
    if (offsets[i] < least || offsets[i] > most)
      rejectIndex("offsets", i, Int{offsets[i]} + shape.base, least + shape.base,
                  most + shape.base);
  }
  // A descriptor may promise more entries than the rows have.
  rows.columns.rows = std::min<Int>(rows.columns.rows, offsets[rows.rowCount]);
  return rows;
}

void Stored::checkMinors(const Matrix& indices, Int begin, Int end) const {
  checkIndices("indices", indices.as<int>(), begin, end, shape.minorCount(), shape.base);
}

Rows Stored::checkedRows(cudaDataType type) const {
  Rows rows = compressed(type);
  checkMinors(rows.columns, 0, rows.columns.rows);
  return rows;
}

Entries Stored::entries(cudaDataType type) const {
  const auto listOf = [&](const Matrix& indices) {
    Indices list(shape.count, shape.base);
    if (indices.rows > 0) convert(indices, viewOf(list));
    shift(viewOf(list), -shape.base);
    return list;
  };
  const bool isCoo = shape.format == CUSPARSE_FORMAT_COO;
  Entries result = {shape.majorCount(), shape.minorCount(),
                    isCoo ? listOf(majors) : compressed(values.type).rowOfEachEntry(),
                    listOf(minors),
                    values.rows > 0 ? Buffer(type, values) : Buffer(type, shape.count, 1)};
  result.columns.resize(result.count());
  checkIndices("rowIndices", result.rows.data(), 0, result.count(), result.rowCount, shape.base);
  checkMinors(viewOf(result.columns), 0, result.count());
  if (shape.isByColumns()) result.apply(CUSPARSE_OPERATION_TRANSPOSE);
  return result;
}

void Stored::writeIndices(const Matrix& major, const Matrix& minor) const {
  if (shape.count > 0 && shape.count != minor.rows)
    throw UserError(
        tr("the result has {0} entries, but its descriptor says {1}", minor.rows, shape.count));
  for (const auto& [indices, target] : {std::pair(major, majors), {minor, minors}}) {
    Rows owner;
    convert(fromZero(owner, indices, -static_cast<int>(shape.base)), target);
  }
}

void Stored::write(const Entries& entries) const {
  const Indices& major = shape.isByColumns() ? entries.columns : entries.rows;
  writeIndices(
      viewOf(shape.format == CUSPARSE_FORMAT_COO ? major : offsetsOf(major, shape.majorCount())),
      viewOf(shape.isByColumns() ? entries.rows : entries.columns));
  convert(entries.values, values);
}

}  // namespace lockstep::libs::sparse
