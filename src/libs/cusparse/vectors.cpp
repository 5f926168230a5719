// A sparse vector X with a dense one Y.
#include "libs/cusparse/formats.h"
#include "libs/cusparse/routines.h"

namespace lockstep::libs::sparse {
namespace {

struct Vectors {
  Stored x;
  Matrix y;

  Vectors(const Reach& reach, const Sparse& sparse, Use xUse, const Dense& dense, Use yUse)
      : x(reach, sparse, Use::Read, xUse), y(dense.find(reach, "y", yUse)) {}

  Indices places() const { return x.entries(x.values.type).columns; }

  /// Calls `visit` with each value of X and its partner in Y, and keeps their changes if asked to.
  void forEachPair(Use xUse, Use yUse, const std::function<void(Number&, Number&)>& visit) const {
    const Entries own = x.entries(CUDA_C_64F);
    const Buffer partners(CUDA_C_64F, picked(y, own.columns));
    for (Int i = 0; i < own.count(); ++i)
      visit(own.values.as<Number>()[i], partners.as<Number>()[i]);
    if (xUse != Use::Read) convert(own.values, x.values);
    if (yUse != Use::Read) place(partners, own.columns, y);
  }
};

void expectPair(const Call& call, const Sparse& x, const Dense& y) {
  call.expectFit(x.columns == y.rows);
  call.expectArrays(x);
  call.expectTypes(x.values.type == y.values.type);
}

}  // namespace

void gather(const Call& call, const Dense& y, const Sparse& x) {
  expectPair(call, x, y);
  call.issue([=](const Reach& reach) -> Job {
    return [it = Vectors(reach, x, Use::Write, y, Use::Read)](const Crew&) {
      convert(picked(it.y, it.places()), it.x.values);
    };
  });
}

void scatter(const Call& call, const Sparse& x, const Dense& y) {
  expectPair(call, x, y);
  call.issue([=](const Reach& reach) -> Job {
    return [it = Vectors(reach, x, Use::Read, y, Use::Write)](const Crew&) {
      place(it.x.values, it.places(), it.y);
    };
  });
}

void addScaled(const Call& call, const void* alpha, const Sparse& x, const void* beta,
               const Dense& y) {
  expectPair(call, x, y);
  const cudaDataType type = workingTypeOf(x.values.type);
  call.issue([=, alpha = call.scalar("alpha", {alpha, type}),
              beta = call.scalar("beta", {beta, type})](const Reach& reach) -> Job {
    return [type, it = Vectors(reach, x, Use::Read, y, beta.useOfScaled(reach)),
            alpha = alpha.read(reach), beta = beta.read(reach)](const Crew&) {
      const Buffer scaled(type, it.y);
      forEachElement(scaled, [&]<class T>(T& value, Int, Int) {
        value = beta == 0. ? T() : value * narrowed<T>(beta);
      });
      convert(scaled, it.y);
      it.forEachPair(Use::Read, Use::Update,
                     [&](Number own, Number& partner) { partner += alpha * own; });
    };
  });
}

void rotate(const Call& call, const void* cosine, const void* sine, const Sparse& x,
            const Dense& y) {
  expectPair(call, x, y);
  const cudaDataType type = workingTypeOf(x.values.type);
  call.issue([=, cosine = call.scalar("cosine", {cosine, type}),
              sine = call.scalar("sine", {sine, type})](const Reach& reach) -> Job {
    return [it = Vectors(reach, x, Use::Update, y, Use::Update), c = cosine.read(reach),
            s = sine.read(reach)](const Crew&) {
      it.forEachPair(Use::Update, Use::Update, [&](Number& own, Number& partner) {
        std::tie(own, partner) = std::pair(c * own + s * partner, c * partner - s * own);
      });
    };
  });
}

void dot(const Call& call, Op op, const Sparse& x, const Dense& y, Pointer result,
         const void* buffer) {
  expectPair(call, x, y);
  call.issueFor(result, buffer, x.count, [=](const Reach& reach) {
    return [op, it = Vectors(reach, x, Use::Read, y, Use::Read)] {
      Number sum;
      it.forEachPair(Use::Read, Use::Read, [&](Number own, Number partner) {
        sum += (op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? std::conj(own) : own) * partner;
      });
      return sum;
    };
  });
}

}  // namespace lockstep::libs::sparse
