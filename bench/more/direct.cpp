// The libraries below ours, called directly and on all cores where they can use them.
#define NDEBUG
#include <lapacke.h>
#include <sys/socket.h>

#include <Eigen/SparseCore>
#include <oneapi/dnnl/dnnl_threadpool.hpp>
#include <thread>

#include "problems.h"

void solvers() {
  LAPACKE_set_nancheck(0);
  const std::vector<double> large = dominant(kOrder), small = dominant(kEigenOrder);
  std::vector<double> a, w(kOrder);
  std::vector<int> pivots(kOrder);
  const auto refill = [&] { a = large; };
  measure(
      "getrf",
      [&] { LAPACKE_dgetrf(LAPACK_COL_MAJOR, kOrder, kOrder, a.data(), kOrder, pivots.data()); },
      refill);
  measure(
      "potrf", [&] { LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', kOrder, a.data(), kOrder); }, refill);
  measure(
      "geqrf",
      [&] { LAPACKE_dgeqrf(LAPACK_COL_MAJOR, kOrder, kOrder, a.data(), kOrder, w.data()); },
      refill);
  measure(
      "syevd",
      [&] {
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', kEigenOrder, a.data(), kEigenOrder, w.data());
      },
      [&] { a = small; });
}

void sparse() {
  using Sparse = Eigen::SparseMatrix<float, Eigen::RowMajor>;
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto matrixOf = [](int rows) {
    Csr it(rows);
    return Sparse(Eigen::Map<Sparse>(rows, rows, it.values.size(), it.offsets.data(),
                                     it.columns.data(), it.values.data()));
  };
  const Sparse a = matrixOf(kRows), small = matrixOf(kRowsOfSquare),
               lower = a.triangularView<Eigen::Lower>();
  Eigen::VectorXf x = Eigen::VectorXf::Ones(kRows), y = x;
  Rows b = Rows::Ones(kRows, kColumnsOfB), c = b;
  Sparse square;
  measure("SpMV", [&] { y.noalias() = a * x; });
  measure("SpMM", [&] { c.noalias() = a * b; });
  measure("SpSV", [&] { y = lower.triangularView<Eigen::Lower>().solve(x); });
  measure("SpGEMM", [&] { square = small * small; });
}

struct Threads : dnnl::threadpool_interop::threadpool_iface {
  static inline thread_local bool isInside = false;

  int get_num_threads() const override { return std::thread::hardware_concurrency(); }
  bool get_in_parallel() const override { return isInside; }
  uint64_t get_flags() const override { return 0; }
  void wait() override {}
  void parallel_for(int count, const std::function<void(int, int)>& work) override {
    std::vector<std::jthread> threads;
    for (int i = 0; i < count; ++i)
      threads.emplace_back([&, i] { isInside = true, work(i, count); });
  }
};

/// From and to NCHW, as cuDNN's call is, with everything made beforehand.
void convolutions() {
  using namespace dnnl;
  using Tag = memory::format_tag;
  const engine cpu(engine::kind::cpu, 0);
  Threads threads;
  stream queue = threadpool_interop::make_stream(cpu, &threads);
  const auto shaped = [](memory::dims sizes, Tag tag) {
    return memory::desc(sizes, memory::data_type::f32, tag);
  };
  const memory::dims maps = {kImages, kChannels, kSide, kSide},
                     filters = {kChannels, kChannels, 3, 3}, ones = {1, 1};
  std::vector<float> xs = noise<float>(kPixels), ys = xs, ws = noise<float>(kWeights);
  memory x(shaped(maps, Tag::nchw), cpu, xs.data()), y(shaped(maps, Tag::nchw), cpu, ys.data()),
      w(shaped(filters, Tag::oihw), cpu, ws.data());
  const auto anyMap = shaped(maps, Tag::any), anyFilter = shaped(filters, Tag::any);
  const auto run = [&]<class Pass>(const char* name, Pass pass, auto choice,
                                   std::vector<std::pair<int, memory>> operands) {
    std::unordered_map<int, memory> chosen;
    for (const auto& [role, given] : operands)
      chosen[role] = memory(choice.query_md(query::exec_arg_md, role), cpu);
    const auto move = [&](memory from, memory to) { reorder(from, to).execute(queue, from, to); };
    measure(name, [&] {
      for (int i : {0, 1}) move(operands[i].second, chosen[operands[i].first]);
      pass.execute(queue, chosen);
      move(chosen[operands[2].first], operands[2].second);
    });
  };
  const auto direct = algorithm::convolution_direct;
  const convolution_forward::primitive_desc forward(cpu, prop_kind::forward_training, direct,
                                                    anyMap, anyFilter, anyMap, ones, ones, ones);
  const convolution_backward_data::primitive_desc toData(cpu, direct, anyMap, anyFilter, anyMap,
                                                         ones, ones, ones, forward);
  const convolution_backward_weights::primitive_desc toFilter(cpu, direct, anyMap, anyFilter,
                                                              anyMap, ones, ones, ones, forward);
  run("forward", convolution_forward(forward), forward,
      {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DST, y}});
  run("backward-data", convolution_backward_data(toData), toData,
      {{DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DIFF_SRC, x}});
  run("backward-filter", convolution_backward_weights(toFilter), toFilter,
      {{DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_DIFF_WEIGHTS, w}});
}

void sockets() {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  std::vector<char> from(kMessage), to(kMessage);
  measure("send", [&] {
    const std::jthread sender([&] { send(ends[0], from.data(), kMessage, 0); });
    recv(ends[1], to.data(), kMessage, MSG_WAITALL);
  });
}

int main() { solvers(), sparse(), convolutions(), sockets(); }
