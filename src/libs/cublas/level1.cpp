// Routines on vectors. The threads share runs of a fixed length, so a sum does not depend on their
// number.
#include <cmath>
#include <functional>
#include <numeric>

#include "libs/cublas/openblas.h"
#include "libs/cublas/routines.h"

namespace lockstep::libs::blas {
namespace {

constexpr Int kRun = 1 << 15;

Matrix runOf(const Matrix& vector, Int piece) { return vector.block(piece * kRun, 0, kRun, 1); }
Staged stagedRun(const Matrix& vector, Int piece) {
  return {runOf(vector, piece), workingTypeOf(vector.type)};
}

abi::Stage byRuns(Int n, std::function<void(uint64_t)> work) {
  return {static_cast<uint64_t>(piecesOf(std::max<Int>(n, 0), kRun)), std::move(work)};
}

/// What one run gives. Only a search uses the index.
struct Partial {
  Number value;
  Int index = 0;
};

using Combine = Partial (*)(Partial, Partial);

Partial added(Partial sum, Partial next) { return {sum.value + next.value}; }

/// `isIndex` says which part of the outcome is the result.
Stages reduction(Int n, const std::function<Partial(Int piece)>& part, Combine combine,
                 Matrix result, bool isIndex = false) {
  const auto partials = std::make_shared<std::vector<Partial>>(piecesOf(std::max<Int>(n, 0), kRun));
  const auto finish = [=](uint64_t) {
    const Partial all = partials->empty() ? Partial()
                                          : std::accumulate(partials->begin() + 1, partials->end(),
                                                            partials->front(), combine);
    store(result.data, result.type, isIndex ? Number(all.index) : all.value);
  };
  return {byRuns(n, [=](Int piece) { (*partials)[piece] = part(piece); }), {1, finish}};
}

/// For the routines to which a vector with an increment below one is empty.
void reduceOne(const Call& call, Int n, Pointer x, Int incx, Pointer result,
               const std::function<Partial(const Staged&, Int first)>& ofRun, Combine combine,
               bool isIndex = false) {
  if (incx <= 0) n = 0;
  call.issueFor(result, [=](const Reach& reach, std::byte* place) {
    const Matrix vector = reach.map(vectorAt("x", x, n, incx), Use::Read);
    const auto part = [=](Int piece) { return ofRun(stagedRun(vector, piece), piece * kRun); };
    return reduction(n, part, combine, {place, result.type}, isIndex);
  });
}

/// What asum or nrm2 gives.
template <const Routine& routine>
Partial measured(const Staged& run, Int /*first*/) {
  return {compute(routine, run.type, {run.rows, run, run.rowStride})};
}

/// As on a GPU, the first of equals wins, and any number beats a NaN.
template <class Beats>
Partial winner(Partial best, Partial next) {
  const double held = best.value.real(), offered = next.value.real();
  return Beats()(offered, held) || (std::isnan(held) && !std::isnan(offered)) ? next : best;
}

template <class Beats>
void search(const Call& call, Int n, Pointer x, Int incx, Pointer result, const Routine& routine) {
  const auto ofRun = [&routine](const Staged& run, Int first) {
    const auto candidate = [&](Int row) -> Partial {
      const Number number = load(run.at(row, 0), run.type);
      return {std::abs(number.real()) + std::abs(number.imag()), first + row + 1};
    };
    // OpenBLAS's search is the faster, but a NaN leads it astray.
    if (!std::isnan(measured<kAsum>(run, first).value.real()))
      return candidate(
          static_cast<Int>(compute(routine, run.type, {run.rows, run, run.rowStride})));
    Partial best = candidate(0);
    for (Int row = 1; row < run.rows; ++row) best = winner<Beats>(best, candidate(row));
    return best;
  };
  reduceOne(call, n, x, incx, result, ofRun, winner<Beats>, /*isIndex=*/true);
}

void dot(const Call& call, Op op, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer result) {
  call.issueFor(result, [=](const Reach& reach, std::byte* place) {
    const Matrix left = reach.map(vectorAt("x", x, n, incx), Use::Read),
                 right = reach.map(vectorAt("y", y, n, incy), Use::Read);
    const auto part = [=](Int piece) -> Partial {
      const Buffer sum(workingTypeOf(x.type), 1, 1);
      multiplyAdd(1, applied(op, stagedRun(left, piece)), stagedRun(right, piece), 0, sum);
      return {load(sum.data, sum.type)};
    };
    return reduction(n, part, added, {place, result.type});
  });
}

/// For a routine that changes both vectors. `more` gives its arguments after theirs.
void updateBoth(const Call& call, const Routine& routine, Int n, Pointer x, Int incx, Pointer y,
                Int incy, const std::function<std::vector<Word>(const Reach&)>& more) {
  call.issue([=](const Reach& reach) -> Stages {
    const std::vector<Word> last = more(reach);
    const Matrix first = reach.map(vectorAt("x", x, n, incx), Use::Update),
                 second = reach.map(vectorAt("y", y, n, incy), Use::Update);
    return {byRuns(n, [=](Int piece) {
      const Staged one = stagedRun(first, piece), other = stagedRun(second, piece);
      std::vector<Word> words = {one.rows, one, one.rowStride, other, other.rowStride};
      words.insert(words.end(), last.begin(), last.end());
      compute(routine, one.type, words);
      one.writeBack();
      other.writeBack();
    })};
  });
}

/// For a routine whose arguments are all scalars, which it changes where the pointer mode places
/// them.
void onScalars(const Call& call, const Routine& routine,
               const std::vector<std::pair<Array, Use>>& scalars) {
  const cudaDataType type = scalars.front().first.at.type;
  if (call.hasDeviceScalars()) {
    return call.issue([=](const Reach& reach) {
      std::vector<Word> words;
      words.reserve(scalars.size());
      for (const auto& [array, use] : scalars) words.emplace_back(reach.find(array, use));
      return inOnePiece([=] { compute(routine, type, words); });
    });
  }
  std::vector<Word> words;
  for (const auto& [array, use] : scalars) {
    call.expectOnHost(array.name, array.at.address);
    words.emplace_back(static_cast<const std::byte*>(array.at.address));
  }
  compute(routine, type, words);
}

}  // namespace

void iamax(const Call& call, Int n, Pointer x, Int incx, Pointer result) {
  search<std::greater<>>(call, n, x, incx, result, kIamax);
}

void iamin(const Call& call, Int n, Pointer x, Int incx, Pointer result) {
  search<std::less<>>(call, n, x, incx, result, kIamin);
}

void asum(const Call& call, Int n, Pointer x, Int incx, Pointer result) {
  reduceOne(call, n, x, incx, result, measured<kAsum>, added);
}

void nrm2(const Call& call, Int n, Pointer x, Int incx, Pointer result) {
  reduceOne(call, n, x, incx, result, measured<kNrm2>, [](Partial norm, Partial next) {
    return Partial{std::hypot(norm.value.real(), next.value.real())};
  });
}

void dotu(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer result) {
  dot(call, CUBLAS_OP_T, n, x, incx, y, incy, result);
}

void dotc(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer result) {
  dot(call, CUBLAS_OP_C, n, x, incx, y, incy, result);
}

void axpy(const Call& call, Int n, Pointer alpha, Pointer x, Int incx, Pointer y, Int incy) {
  if (n <= 0) return;
  call.issue([=, alpha = call.scalar("alpha", alpha)](const Reach& reach) -> Stages {
    const Number factor = alpha.read(reach);
    const Matrix from = reach.map(vectorAt("x", x, n, incx), Use::Read),
                 to = reach.map(vectorAt("y", y, n, incy), Use::Update);
    return {byRuns(n, [=](Int piece) {
      const Staged sum = stagedRun(to, piece);
      addScaled(factor, stagedRun(from, piece), sum);
      sum.writeBack();
    })};
  });
}

void scal(const Call& call, Int n, Pointer alpha, Pointer x, Int incx) {
  if (n <= 0 || incx <= 0) return;
  call.issue([=, alpha = call.scalar("alpha", alpha)](const Reach& reach) -> Stages {
    const Number factor = alpha.read(reach);
    const Matrix vector = reach.map(vectorAt("x", x, n, incx), Use::Update);
    return {byRuns(n, [=](Int piece) {
      const Staged run = stagedRun(vector, piece);
      scale(factor, run);
      run.writeBack();
    })};
  });
}

void copy(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy) {
  call.issue([=](const Reach& reach) -> Stages {
    const Matrix from = reach.map(vectorAt("x", x, n, incx), Use::Read),
                 to = reach.map(vectorAt("y", y, n, incy), Use::Write);
    return {byRuns(n, [=](Int piece) { convert(runOf(from, piece), runOf(to, piece)); })};
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): this is BLAS's routine of that name.
void swap(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy) {
  updateBoth(call, kSwap, n, x, incx, y, incy, [](const Reach&) { return std::vector<Word>(); });
}

void rot(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer c, Pointer s) {
  if (n <= 0) return;
  const cudaDataType type = workingTypeOf(x.type);
  updateBoth(call, kRot, n, x, incx, y, incy,
             [=, c = call.scalar("c", c), s = call.scalar("s", s)](const Reach& reach) {
               return std::vector<Word>{{c.read(reach), realTypeOf(type)}, {s.read(reach), type}};
             });
}

void rotm(const Call& call, Int n, Pointer x, Int incx, Pointer y, Int incy, Pointer rotation) {
  if (n <= 0) return;
  updateBoth(call, kRotm, n, x, incx, y, incy,
             [rotation = call.scalar("param", rotation, 5)](const Reach& reach) {
               return std::vector{Word(rotation, reach)};
             });
}

void rotg(const Call& call, Pointer a, Pointer b, Pointer c, Pointer s) {
  onScalars(call, kRotg,
            {{{"a", a}, Use::Update},
             {{"b", b}, Use::Update},
             {{"c", c}, Use::Write},
             {{"s", s}, Use::Write}});
}

void rotmg(const Call& call, Pointer d1, Pointer d2, Pointer x1, Pointer y1, Pointer rotation) {
  onScalars(call, kRotmg,
            {{{"d1", d1}, Use::Update},
             {{"d2", d2}, Use::Update},
             {{"x1", x1}, Use::Update},
             {{"y1", y1}, Use::Read},
             {{"param", rotation, 5}, Use::Write}});
}

}  // namespace lockstep::libs::blas
