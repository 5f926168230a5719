// Products and sums of two sparse matrices. The program learns the result's size before it gives
// the result's arrays.
#include "libs/cusparse/formats.h"
#include "libs/cusparse/routines.h"
#include "support/language.h"

namespace lockstep::libs::sparse {
namespace {

Sparse patternOf(Sparse matrix) {
  matrix.values.address = nullptr;
  return matrix;
}

void scaleAll(const Matrix& values, Number factor) {
  forEachElement(values, [&]<class T>(T& value, Int, Int) { value *= narrowed<T>(factor); });
}

Entries sumOf(Number alpha, const Stored& a, Number beta, const Stored& b) {
  const cudaDataType type = a.values.type;
  const Entries first = a.entries(type), second = b.entries(type);
  scaleAll(first.values, alpha);
  scaleAll(second.values, beta);
  Entries both = first;
  both.rows.insert(both.rows.end(), second.rows.begin(), second.rows.end());
  both.columns.insert(both.columns.end(), second.columns.begin(), second.columns.end());
  both.values = Buffer(type, both.count(), 1);
  convert(first.values, both.values.block(0, 0, first.count(), 1));
  convert(second.values, both.values.block(first.count(), 0, second.count(), 1));
  return Rows(both).entries();
}

}  // namespace

SparseProduct::SparseProduct(const Call& call, Op opA, Op opB, const Sparse& a, const Sparse& b,
                             Sparse& c, Steps& steps)
    : call_(call), a_(a), b_(b), c_(c), steps_(steps) {
  call.expectSupport(opA == CUSPARSE_OPERATION_NON_TRANSPOSE && opB == opA,
                     N_("it takes no transposed operand"));
  call.expectSupport(
      a.format == CUSPARSE_FORMAT_CSR && b.format == a.format && c.format == a.format,
      N_("it takes only the CSR format"));
  call.expectTypes(a.values.type == b.values.type && a.values.type == c.values.type);
  call.expectFit(a.columns == b.rows && a.rows == c.rows && b.columns == c.columns);
  call.expectArrays(a);
  call.expectArrays(b);
}

bool SparseProduct::isGiven(size_t& bytes, const void* buffer) const {
  const size_t needed = workspaceFor(a_.count + b_.count);
  if (buffer == nullptr) {
    bytes = needed;
    return false;
  }
  call_.expectWorkspace(bytes, needed, CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
  call_.issue([buffer, bytes](const Reach& reach) -> Job {
    claimWorkspace(reach, "buffer", buffer, bytes);
    return [](const Crew&) {};
  });
  return true;
}

void SparseProduct::estimate(size_t& bytes, const void* buffer) const {
  if (!isGiven(bytes, buffer)) return;
  call_.issue([a = patternOf(a_), b = patternOf(b_),
               products = &steps_.products](const Reach& reach) -> Job {
    return [products, left = Stored(reach, a), right = Stored(reach, b)](const Crew&) {
      const Rows picks = left.checkedRows(CUDA_R_32F), rows = right.compressed(CUDA_R_32F);
      *products = 0;
      for (const int row : std::span(picks.columns.as<int>(), picks.columns.rows))
        *products += rows.offsets.as<int>()[row + 1] - rows.offsets.as<int>()[row];
    };
  });
  call_.wait();
}

void SparseProduct::compute(bool hasValues) const {
  const auto result = std::make_shared<Rows>();
  const cudaDataType type = workingTypeOf(a_.values.type);
  const auto plan = [=, a = hasValues ? a_ : patternOf(a_),
                     b = hasValues ? b_ : patternOf(b_)](const Reach& reach) -> Job {
    return [=, left = Stored(reach, a), right = Stored(reach, b)](const Crew&) {
      const Rows x = left.checkedRows(type), y = right.checkedRows(type);
      withWorkingType(type, [&]<class T>(T) {
        *result = Rows(Rows::Owned<T>(x.view<T>() * y.view<T>()), type);
      });
    };
  };
  call_.issue(plan, workOf(steps_.products, type));
  call_.wait();
  steps_.result = result;
  c_.count = result->columns.rows;
}

std::shared_ptr<Rows> SparseProduct::result() const {
  call_.expectEarlierStep(steps_.result != nullptr);
  return steps_.result;
}

void SparseProduct::copyPattern() const {
  call_.issue([product = result(), c = patternOf(c_)](const Reach& reach) -> Job {
    return [=, target = Stored(reach, c, Use::Write)](const Crew&) {
      target.writeIndices(product->offsets, product->columns);
    };
  });
}

void SparseProduct::copy(const void* alpha, const void* beta, cudaDataType type) const {
  call_.expectArrays(c_);
  call_.issue([product = result(), c = c_, alpha = call_.scalar("alpha", {alpha, type}),
               beta = call_.scalar("beta", {beta, type})](const Reach& reach) -> Job {
    return [product, alpha = alpha.read(reach),
            target = Stored(reach, c, Use::Write, beta.useOfScaled(reach)),
            beta = beta.read(reach)](const Crew&) {
      target.writeIndices(product->offsets, product->columns);
      if (alpha == 1. && beta == 0.) return convert(product->values, target.values);
      const Buffer sums(product->values.type, target.values);
      forEachElement(sums, [&]<class T>(T& sum, Int i, Int) {
        sum = narrowed<T>(alpha) * product->values.as<T>()[i] +
              (beta == 0. ? T() : narrowed<T>(beta) * sum);
      });
      convert(sums, target.values);
    };
  });
}

void countSum(const Call& call, const Sparse& a, const Sparse& b, const Sparse& c, int* count,
              const void* buffer) {
  call.expectSizes(a);
  call.expectSizes(b);
  call.issueFor(count, buffer, a.count + b.count, [=](const Reach& reach) {
    return
        [left = Stored(reach, a), right = Stored(reach, b), target = Stored(reach, c, Use::Write)] {
          const Entries sum = sumOf(1, left, 1, right);
          target.write(sum);
          return Number(sum.count());
        };
  });
}

void add(const Call& call, Pointer alpha, const Sparse& a, Pointer beta, const Sparse& b,
         const Sparse& c) {
  call.expectSizes(a);
  call.expectSizes(b);
  if (!call.isInEarnest()) return call.issueWith(nullptr, a.count + b.count, nullptr);
  call.issue([=, alpha = call.scalar("alpha", alpha),
              beta = call.scalar("beta", beta)](const Reach& reach) -> Job {
    Sparse counted = c;
    counted.count =
        std::max(Stored(reach, c).majors.as<int>()[c.rows] - static_cast<int>(c.base), 0);
    return [alpha = alpha.read(reach), left = Stored(reach, a), beta = beta.read(reach),
            right = Stored(reach, b), target = Stored(reach, counted, Use::Write)](const Crew&) {
      target.write(sumOf(alpha, left, beta, right));
    };
  });
}

}  // namespace lockstep::libs::sparse
