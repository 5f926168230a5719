// Each routine once, for every format and type.
#pragma once

#include "libs/cusparse/call.h"

namespace lockstep::libs::sparse {

struct Rows;

/// The arguments that the generic routines share.
struct Terms {
  Op opA, opB;
  const void *alpha, *beta;
  cudaDataType type;
  const void* buffer = nullptr;
};

/// What one call leaves for the next. Work that is still in a stream shares it.
struct Steps {
  std::shared_ptr<Rows> result;
  Int products = 0;
};

// dense_products.cpp

void multiply(const Call& call, const Terms& terms, const Sparse& a, const Dense& b,
              const Dense& c);
/// C = alpha A B + beta C, but only where C has entries.
void sampleProduct(const Call& call, const Terms& terms, const Dense& a, const Dense& b,
                   const Sparse& c);

// sparse_results.cpp

/// The steps of SpGEMM, in their order.
class SparseProduct {
 public:
  SparseProduct(const Call& call, Op opA, Op opB, const Sparse& a, const Sparse& b, Sparse& c,
                Steps& steps);

  /// A step is called twice. Without a buffer, it only asks for the size of one.
  bool isGiven(size_t& bytes, const void* buffer) const;
  void estimate(size_t& bytes, const void* buffer) const;
  void compute(bool hasValues) const;
  void copyPattern() const;
  void copy(const void* alpha, const void* beta, cudaDataType type) const;

 private:
  std::shared_ptr<Rows> result() const;

  const Call& call_;
  const Sparse &a_, &b_;
  Sparse& c_;
  Steps& steps_;
};

void countSum(const Call& call, const Sparse& a, const Sparse& b, const Sparse& c, int* count,
              const void* buffer);
void add(const Call& call, Pointer alpha, const Sparse& a, Pointer beta, const Sparse& b,
         const Sparse& c);

// triangles.cpp

void analyse(const Call& call, const Terms& terms, const Sparse& a, Steps& steps);
void solve(const Call& call, const Terms& terms, const Sparse& a, const Dense& b, const Dense& c,
           const Steps& steps);

struct Incomplete {
  bool isCholesky = false;
  std::shared_ptr<int> zeroPivot = std::make_shared<int>(-1);
};

/// Without values, it only looks for a missing diagonal entry.
void factor(const Call& call, const Sparse& a, const Incomplete& info, const void* buffer);
void tellZeroPivot(const Call& call, const Incomplete& info, int* position);

// vectors.cpp

void gather(const Call& call, const Dense& y, const Sparse& x);
void scatter(const Call& call, const Sparse& x, const Dense& y);
void addScaled(const Call& call, const void* alpha, const Sparse& x, const void* beta,
               const Dense& y);
void rotate(const Call& call, const void* cosine, const void* sine, const Sparse& x,
            const Dense& y);
void dot(const Call& call, Op op, const Sparse& x, const Dense& y, Pointer result,
         const void* buffer);

// conversions.cpp

void toDense(const Call& call, const Sparse& a, const Dense& b);
void countNonzeros(const Call& call, const Dense& a, Sparse& b, const void* buffer);
void toSparse(const Call& call, const Dense& a, const Sparse& b);
void reformat(const Call& call, const Sparse& from, const Sparse& to, const void* buffer);
void compressRows(const Call& call, const Sparse& from, int* offsets);
void expandRows(const Call& call, const Sparse& from, int* rows);
void countUp(const Call& call, Int count, int* order);
void sortEntries(const Call& call, const Sparse& matrix, const void* buffer);

}  // namespace lockstep::libs::sparse

struct cusparseSpSVDescr : lockstep::libs::sparse::Steps {};
struct cusparseSpSMDescr : lockstep::libs::sparse::Steps {};
struct cusparseSpGEMMDescr : lockstep::libs::sparse::Steps {};
struct csrilu02Info : lockstep::libs::sparse::Incomplete {};
struct csric02Info : lockstep::libs::sparse::Incomplete {
  csric02Info() : Incomplete{.isCholesky = true} {}
};
