// Makes an MPI library CUDA-aware, through its profiling interface: MPI_Send is ours, and calls the
// library's PMPI_Send with a copy of the buffer if that is on the device.
#include <numeric>

#include "libs/mpi/requests.h"
#include "support/terminal.h"

namespace lockstep::mpi {
namespace {

/// What a collective needs to know about its communicator.
class Group {
 public:
  explicit Group(MPI_Comm comm) : comm_(comm) {}

  int rank() const { return ask(PMPI_Comm_rank); }
  int size() const { return ask(PMPI_Comm_size); }
  /// Those that a rank exchanges data with.
  int peers() const { return hasTwoSides() ? ask(PMPI_Comm_remote_size) : size(); }
  int64_t forAll(int count) const { return int64_t{count} * peers(); }
  int64_t sumOf(const int* counts) const { return std::reduce(counts, counts + size(), int64_t{}); }

  bool isRoot(int root) const { return root == (hasTwoSides() ? MPI_ROOT : rank()); }
  /// Whether this rank has a share of its own.
  bool isLeaf(int root) const { return root != MPI_ROOT && root != MPI_PROC_NULL; }

  int sources() const { return neighbours().first; }
  int targets() const { return neighbours().second; }

 private:
  int ask(int (*question)(MPI_Comm, int*)) const {
    int answer = 0;
    question(comm_, &answer);
    return answer;
  }

  bool hasTwoSides() const { return ask(PMPI_Comm_test_inter) != 0; }

  std::pair<int, int> neighbours() const {
    int in = 0, out = 0, isWeighted = 0;
    const int topology = ask(PMPI_Topo_test);
    if (topology == MPI_DIST_GRAPH) {
      PMPI_Dist_graph_neighbors_count(comm_, &in, &out, &isWeighted);
      return {in, out};
    }
    if (topology == MPI_CART) in = 2 * ask(PMPI_Cartdim_get);
    if (topology == MPI_GRAPH) PMPI_Graph_neighbors_count(comm_, rank(), &in);
    return {in, in};
  }

  MPI_Comm comm_;
};

void refuse(const void* buffer) {
  if (!isOnDevice(buffer)) return;
  reportFormatted(
      N_("MPI's one-sided calls cannot use device memory here; use messages, or host memory"));
  throw Failure{MPI_ERR_BUFFER};
}

template <class Name, class Call>
int block(MPI_Comm comm, Name nameBuffers, Call call) {
  if (!mayHaveDeviceMemory() || comm == MPI_COMM_NULL) return call();
  return guarded(comm, [&] {
    Staging staging;
    nameBuffers(staging, Group(comm));
    staging.start();
    const int result = call();
    if (result == MPI_SUCCESS || result == MPI_ERR_TRUNCATE) staging.finish();
    return result;
  });
}

template <class Name, class Call>
int makeRequest(MPI_Comm comm, MPI_Request* request, bool isPersistent, Name nameBuffers,
                Call call) {
  if (!mayHaveDeviceMemory() || comm == MPI_COMM_NULL) return call();
  return guarded(comm, [&] {
    auto staging = std::make_shared<Staging>();
    nameBuffers(*staging, Group(comm));
    if (!isPersistent) staging->start();
    const int result = call();
    if (result == MPI_SUCCESS && !staging->isEmpty())
      track(*request, comm, std::move(staging), isPersistent);
    return result;
  });
}

/// For the calls without a parameter of this name.
const MPI_Comm comm = MPI_COMM_WORLD;

}  // namespace

// The definitions are weak, since a program may have its own on the profiling interface.
#define LIST(...) __VA_ARGS__
#define NAMING(...) [&]([[maybe_unused]] Staging& s, [[maybe_unused]] Group g) { __VA_ARGS__; }
#define DEFINE_BLOCKING(name, parameters, arguments, ...)                           \
  extern "C" [[gnu::weak]] int MPI_##name parameters {                              \
    return block(comm, NAMING(__VA_ARGS__), [&] { return PMPI_##name arguments; }); \
  }
#define DEFINE_REQUEST(isPersistent, name, parameters, arguments, ...)             \
  extern "C" [[gnu::weak]] int MPI_##name(LIST parameters, MPI_Request* request) { \
    return makeRequest(comm, request, isPersistent, NAMING(__VA_ARGS__),           \
                       [&] { return PMPI_##name(LIST arguments, request); });      \
  }
#define BLOCKING(...) DEFINE_BLOCKING(__VA_ARGS__)
#define STARTING(...) DEFINE_REQUEST(false, __VA_ARGS__)
#define PERSISTENT(...) DEFINE_REQUEST(true, __VA_ARGS__)
#define BOTH(blocking, starting, ...) \
  BLOCKING(blocking, __VA_ARGS__) STARTING(starting, __VA_ARGS__)
// These look at the arguments of `items` only if they count.
#define IF(condition, ...) ((condition) ? items(__VA_ARGS__) : Blocks())
#define SENT(condition, ...) IF((condition) && from != MPI_IN_PLACE, __VA_ARGS__)
#include "libs/mpi/calls.def"

/// Programs ask this before they pass device pointers.
extern "C" [[gnu::visibility("default")]] int MPIX_Query_cuda_support() { return 1; }

}  // namespace lockstep::mpi
