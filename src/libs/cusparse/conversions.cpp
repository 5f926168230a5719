#include <cstring>
#include <numeric>

#include "libs/cusparse/formats.h"
#include "libs/cusparse/routines.h"

namespace lockstep::libs::sparse {
namespace {

void sortFor(const Sparse& target, Entries& entries) {
  const Op flip =
      target.isByColumns() ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  entries.apply(flip);
  entries.sort();
  entries.apply(flip);
}

Entries nonzerosOf(const Matrix& dense, const Sparse& target) {
  const Buffer copy(workingTypeOf(dense.type), dense);
  Entries entries = {dense.rows, dense.columns, {}, {}, copy};
  Int count = 0;
  // The values move to the front of the copy.
  forEachElement(copy, [&]<class T>(T value, Int row, Int column) {
    if (value == T()) return;
    copy.as<T>()[count++] = value;
    entries.rows.push_back(row);
    entries.columns.push_back(column);
  });
  sortFor(target, entries);
  return entries;
}

void expectSameMatrix(const Call& call, const Sparse& sparse, const Dense& dense) {
  call.expectFit(sparse.rows == dense.rows && sparse.columns == dense.columns);
  call.expectTypes(sparse.values.type == dense.values.type);
}

/// The entries keep their order.
void rewrite(const Call& call, const Sparse& from, cusparseFormat_t format, int* majors) {
  call.expectSizes(from);
  Sparse to = from;
  to.format = format;
  to.majors = majors;
  call.issue([=](const Reach& reach) -> Job {
    return [source = Stored(reach, from), target = Stored(reach, to, Use::Write)](const Crew&) {
      target.write(source.entries(CUDA_R_32F));
    };
  });
}

}  // namespace

void toDense(const Call& call, const Sparse& a, const Dense& b) {
  expectSameMatrix(call, a, b);
  call.expectArrays(a);
  call.issue([=](const Reach& reach) -> Job {
    return [source = Stored(reach, a), target = b.find(reach, "b", Use::Write)](const Crew&) {
      const Entries entries = source.entries(target.type);
      const Buffer zero(target.type, 1, 1);
      convert({zero.data, zero.type, target.rows, target.columns, 0, 0}, target);
      for (Int i = 0; i < entries.count(); ++i)
        std::memcpy(target.at(entries.rows[i], entries.columns[i]), entries.values.at(i, 0),
                    bytesOf(target.type));
    };
  });
}

void countNonzeros(const Call& call, const Dense& a, Sparse& b, const void* buffer) {
  expectSameMatrix(call, b, a);
  Sparse offsets = b;
  offsets.count = 0;
  call.issueWith(buffer, b.majorCount(), [=, count = &b.count](const Reach& reach) -> Job {
    return [=, source = a.find(reach, "a", Use::Read),
            target = Stored(reach, offsets, Use::Write)](const Crew&) {
      const Entries entries = nonzerosOf(source, offsets);
      target.write(entries);
      *count = entries.count();
    };
  });
  if (call.isInEarnest()) call.wait();
}

void toSparse(const Call& call, const Dense& a, const Sparse& b) {
  expectSameMatrix(call, b, a);
  call.expectArrays(b);
  call.issue([=](const Reach& reach) -> Job {
    return [=, source = a.find(reach, "a", Use::Read), target = Stored(reach, b, Use::Write)](
               const Crew&) { target.write(nonzerosOf(source, b)); };
  });
}

void reformat(const Call& call, const Sparse& from, const Sparse& to, const void* buffer) {
  call.expectSizes(from);
  call.issueWith(buffer, from.count, [=](const Reach& reach) -> Job {
    return [=, source = Stored(reach, from), target = Stored(reach, to, Use::Write)](const Crew&) {
      Entries entries = source.entries(from.values.type);
      sortFor(to, entries);
      target.write(entries);
    };
  });
}

void compressRows(const Call& call, const Sparse& from, int* offsets) {
  rewrite(call, from, CUSPARSE_FORMAT_CSR, offsets);
}

void expandRows(const Call& call, const Sparse& from, int* rows) {
  rewrite(call, from, CUSPARSE_FORMAT_COO, rows);
}

void countUp(const Call& call, Int count, int* order) {
  call.expectValid(count >= 0, "n");
  call.issue([=](const Reach& reach) -> Job {
    return [=, target = reach.map(vectorAt("order", order, count), Use::Write).as<int>()](
               const Crew&) { std::iota(target, target + count, 0); };
  });
}

void sortEntries(const Call& call, const Sparse& matrix, const void* buffer) {
  reformat(call, matrix, matrix, buffer);
}

}  // namespace lockstep::libs::sparse
