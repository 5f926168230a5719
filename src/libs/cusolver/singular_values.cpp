#include "libs/cusolver/lapack.h"
#include "libs/cusolver/routines.h"

namespace lockstep::libs::solver {
namespace {

constexpr Int kLargestInJacobiBatch = 32;

/// How many of the singular values, and of the columns of U and V, a routine gives.
struct Extent {
  Int values, left, right;
};

Problem outline(const Singular& arrays, std::vector<Rule> rules) {
  const auto& [m, n, a, lda, s, u, ldu, v, ldv] = arrays;
  rules.insert(rules.end(), {{"m", isSize(m)},
                             {"n", isSize(n)},
                             {"lda", holds(lda, m)},
                             {"sType", s.type == realTypeOf(a.type)},
                             {"uType", u.type == a.type},
                             {"vType", v.type == a.type}});
  return {a.type, std::move(rules), m + n, 6. * m * n * std::min(m, n)};
}

Array strided(Array array, std::optional<Strides> strides, Int Strides::* stride) {
  if (strides) array.batchStride = *strides.*stride;
  return array;
}

/// The leading part of the whole decomposition, with V itself. With strides, A stays as it is.
Problem leadingPart(const Singular& arrays, Extent extent, std::vector<Rule> rules,
                    std::optional<Strides> strides = {}, double* residuals = nullptr) {
  const auto [m, n, a, lda, s, u, ldu, v, ldv] = arrays;
  Problem problem = outline(arrays, std::move(rules));
  problem.rules.push_back({"ldu", extent.left == 0 || holds(ldu, m)});
  problem.rules.push_back({"ldv", extent.right == 0 || holds(ldv, n)});
  problem.writesToHost = residuals != nullptr;
  problem.plan = [=](const Item& item) -> Solver {
    return [=, index = item.index,
            matrix = item.find(strided(matrixAt("a", a, m, n, lda), strides, &Strides::a),
                               strides ? Use::Read : Use::Update),
            values = item.find(strided(columnAt("s", s, extent.values), strides, &Strides::s),
                               Use::Write),
            left = item.find(strided(matrixAt("u", u, m, extent.left, ldu), strides, &Strides::u),
                             Use::Write),
            right = item.find(strided(matrixAt("v", v, n, extent.right, ldv), strides, &Strides::v),
                              Use::Write)] {
      const Int least = std::min(m, n), most = std::max(extent.left, extent.right);
      const char job = most == 0 ? 'N' : most > least ? 'A' : 'S';
      const auto kept = [&](Int all) { return job == 'N' ? 0 : job == 'A' ? all : least; };
      const Buffer copy(a.type, matrix.block(0, 0, m, strides ? n : 0)),
          allValues(s.type, least, 1);
      const Buffer allLeft(a.type, m, kept(m)), allRight(a.type, kept(n), n);
      const Place source = strides ? Place{copy} : matrix;
      const int info =
          LAPACK(a.type, gesdd, job, m, n, source, source.columnStride, Place{allValues},
                 Place{allLeft}, allLeft.columnStride, Place{allRight}, allRight.columnStride);
      convert(allValues, values);
      convert(allLeft, left);
      convert(allRight.adjoint(), right);
      if (residuals == nullptr) return info;
      residuals[index] = 0;
      for (Int i = extent.values; i < least; ++i)
        residuals[index] = std::hypot(residuals[index], load(allValues.at(i, 0), s.type).real());
      return info;
    };
  };
  return problem;
}

}  // namespace

Problem sizesOfGesvd(Int m, Int n, cudaDataType type) {
  const Pointer any = {nullptr, type};
  return outline({m, n, any, m, {nullptr, realTypeOf(type)}, any, m, any, n}, {});
}

Problem gesvd(char jobu, char jobvt, const Singular& arrays) {
  const auto [m, n, a, lda, s, u, ldu, v, ldv] = arrays;
  const auto isJob = [](char job) {
    return std::string_view("ASON").find(job) != std::string_view::npos;
  };
  const Int columns = jobu == 'A'   ? m
                      : jobu == 'S' ? n
                                    : 0,
            rows = jobvt == 'A' || jobvt == 'S' ? n : 0;
  Problem problem = outline(arrays, {{"jobu", isJob(jobu)},
                                     {"jobvt", isJob(jobvt) && (jobu != 'O' || jobvt != 'O')},
                                     {"m", m >= n}});
  problem.rules.push_back({"ldu", holds(ldu, columns > 0 ? m : 1)});
  problem.rules.push_back({"ldv", holds(ldv, rows)});
  problem.plan = [=](const Item& item) -> Solver {
    return [=, matrix = item.find(matrixAt("a", a, m, n, lda), Use::Update),
            values = item.find(columnAt("s", s, n), Use::Write),
            left = item.find(matrixAt("u", u, m, columns, ldu), Use::Write),
            right = item.find(matrixAt("v", v, rows, n, ldv), Use::Write)] {
      const Buffer unconverged(s.type, n, 1);
      return LAPACK(a.type, gesvd, jobu, jobvt, m, n, matrix, lda, values, left, ldu, right, ldv,
                    Place{unconverged});
    };
  };
  return problem;
}

Problem gesvdj(Mode jobz, bool econ, const Singular& arrays) {
  const Int least = std::min(arrays.m, arrays.n);
  const auto kept = [&](Int all) {
    return jobz != CUSOLVER_EIG_MODE_VECTOR ? 0 : econ ? least : all;
  };
  return leadingPart(arrays, {least, kept(arrays.m), kept(arrays.n)}, {{"jobz", isOneOfTwo(jobz)}});
}

Problem gesvdjBatched(Mode jobz, const Singular& arrays, Int count) {
  Problem each = gesvdj(jobz, false, arrays);
  each.rules.push_back({"m", arrays.m <= kLargestInJacobiBatch});
  each.rules.push_back({"n", arrays.n <= kLargestInJacobiBatch});
  return batch(each, count);
}

Problem gesvdr(char jobu, char jobv, Int k, const Singular& arrays) {
  return leadingPart(arrays, {k, jobu == 'S' ? k : 0, jobv == 'S' ? k : 0},
                     {{"jobu", jobu == 'S' || jobu == 'N'},
                      {"jobv", jobv == 'S' || jobv == 'N'},
                      {"k", k >= 1 && k <= std::min(arrays.m, arrays.n)}});
}

Problem gesvda(Mode jobz, Int rank, const Singular& arrays, Strides strides, double* residuals,
               Int count) {
  const Int vectors = jobz == CUSOLVER_EIG_MODE_VECTOR ? rank : 0;
  return batch(leadingPart(arrays, {rank, vectors, vectors},
                           {{"jobz", isOneOfTwo(jobz)},
                            {"rank", rank >= 1 && rank <= arrays.n},
                            {"m", arrays.m >= arrays.n}},
                           strides, residuals),
               count);
}

}  // namespace lockstep::libs::solver
