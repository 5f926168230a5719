// Several devices in one thread. Without an argument: seeded random operations, each compared with
// plain loops. With one: that mistake.
#include <nccl.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>

#include "samples.h"

constexpr int kRanks = 3, kMost = 100000;
ncclComm_t comms[kRanks];
cudaStream_t streams[kRanks];
int *ins[kRanks], *outs[kRanks];

template <class Call>
void inGroup(Call call) {
  MUST(ncclGroupStart());
  for (int rank = 0; rank < kRanks; ++rank) call(rank);
  MUST(ncclGroupEnd());
}

int finish() {
  int fault = 0;
  for (const cudaStream_t stream : streams) fault |= cudaStreamSynchronize(stream);
  return fault;
}

int wrongResults(std::mt19937& random) {
  const int kind = random() % 9, count = random() % 2 ? random() % 5 : random() % kMost,
            root = random() % kRanks;
  const auto op = ncclRedOp_t(random() % ncclNumOps);
  std::vector<int> data[kRanks];
  for (int rank = 0; rank < kRanks; ++rank) {
    data[rank] = sample<int>(count * kRanks + 1, random());
    cudaMemcpyAsync(ins[rank], data[rank].data(), data[rank].size() * sizeof(int),
                    cudaMemcpyHostToDevice, streams[rank]);
  }
  int** results = kind == 0 ? ins : outs;
  inGroup([&](int rank) {
    int *in = ins[rank], *out = results[rank];
    const auto comm = comms[rank];
    const auto stream = streams[rank];
    if (kind == 0) MUST(ncclAllReduce(in, out, count, ncclInt, op, comm, stream));
    if (kind == 1) MUST(ncclReduceScatter(in, out, count, ncclInt, op, comm, stream));
    if (kind == 2)
      MUST(ncclReduce(in, rank == root ? out : nullptr, count, ncclInt, op, root, comm, stream));
    if (kind == 3)
      MUST(ncclBroadcast(rank == root ? in : nullptr, out, count, ncclInt, root, comm, stream));
    if (kind == 4) MUST(ncclAllGather(in, out, count, ncclInt, comm, stream));
    if (kind == 5) MUST(ncclAlltoAll(in, out, count, ncclInt, comm, stream));
    if (kind == 6) MUST(ncclGather(in, out, count, ncclInt, root, comm, stream));
    if (kind == 7) MUST(ncclScatter(in, out, count, ncclInt, root, comm, stream));
    if (kind == 8) MUST(ncclSend(in, count, ncclInt, (rank + root) % kRanks, comm, stream));
    if (kind == 8)
      MUST(ncclRecv(out, count, ncclInt, (rank + kRanks - root) % kRanks, comm, stream));
  });
  MUST(finish());

  const auto reduced = [&](int i) {
    const int a = data[0][i], b = data[1][i], c = data[2][i];
    return std::array{a + b + c, a * b * c, std::max({a, b, c}), std::min({a, b, c}),
                      (a + b + c) / 3}[op];
  };
  int wrong = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    if ((kind == 2 || kind == 6) && rank != root) continue;
    std::vector<int> got(kind >= 4 && kind <= 6 ? count * kRanks : count);
    cudaMemcpy(got.data(), results[rank], got.size() * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < int(got.size()); ++i) {
      const int own = rank * count + i % count;
      wrong += got[i] != std::array{reduced(i),
                                    reduced(own),
                                    reduced(i),
                                    data[root][i],
                                    data[i / count][i % count],
                                    data[i / count][own],
                                    data[i / count][i % count],
                                    data[root][own],
                                    data[(rank + kRanks - root) % kRanks][i]}[kind];
    }
  }
  return wrong;
}

/// Each rank launches a captured all-reduce twice, and then two of them share a maximum.
void useGraphsAndParts() {
  cudaGraphExec_t graphs[kRanks];
  ncclComm_t parts[kRanks];
  for (int rank = 0; rank < kRanks; ++rank) {
    cudaGraph_t graph;
    cudaSetDevice(rank);
    cudaMemcpy(ins[rank], &rank, sizeof rank, cudaMemcpyHostToDevice);
    MUST(cudaStreamBeginCapture(streams[rank], cudaStreamCaptureModeThreadLocal));
    MUST(ncclAllReduce(ins[rank], ins[rank], 1, ncclInt, ncclSum, comms[rank], streams[rank]));
    MUST(cudaStreamEndCapture(streams[rank], &graph));
    MUST(cudaGraphInstantiate(graphs + rank, graph));
  }
  for (int i = 0; i < 2 * kRanks; ++i)
    MUST(cudaGraphLaunch(graphs[i % kRanks], streams[i % kRanks]));
  MUST(finish());
  inGroup(
      [&](int rank) { MUST(ncclCommSplit(comms[rank], rank % 2, -rank, parts + rank, nullptr)); });
  inGroup([&](int rank) {
    MUST(ncclAllReduce(ins[rank], outs[rank], 1, ncclInt, ncclSum, parts[rank], streams[rank]));
  });
  MUST(finish());
  for (int rank = 0; rank < kRanks; ++rank) {
    int sum, place;
    cudaMemcpy(&sum, outs[rank], sizeof sum, cudaMemcpyDeviceToHost);
    MUST(ncclCommUserRank(parts[rank], &place));
    printf(" %d at %d", sum, place);
  }
}

void err(const std::string& mistake) {
  for (int rank = 0; rank < kRanks; ++rank) {
    const auto sum = [&](int count) {
      ncclAllReduce(ins[rank], outs[rank], count, ncclInt, ncclSum, comms[rank], streams[rank]);
    };
    cudaMemsetAsync(ins[rank], 0, 64, streams[rank]);
    if (mistake == "count") sum(rank == 2 ? 5 : 4);
    if (mistake == "absent" && rank < 2) sum(4);
    if (mistake == "left") rank < 2 ? sum(4) : void(ncclCommDestroy(comms[rank]));
    if (mistake == "ring") {
      ncclSend(ins[rank], 4, ncclInt, (rank + 1) % kRanks, comms[rank], streams[rank]);
      ncclRecv(outs[rank], 4, ncclInt, (rank + 2) % kRanks, comms[rank], streams[rank]);
    }
  }
  printf("fault: %d\n", finish() != 0);
}

int main(int count, char** words) {
  MUST(ncclCommInitAll(comms, kRanks, nullptr));
  for (int rank = 0; rank < kRanks; ++rank) {
    cudaSetDevice(rank);
    cudaStreamCreate(streams + rank);
    cudaMalloc(ins + rank, (kMost * kRanks + 1) * sizeof(int));
    cudaMalloc(outs + rank, kMost * kRanks * sizeof(int));
  }
  if (count > 1) return err(words[1]), 0;
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < 100; ++trial) wrong += wrongResults(random);
  printf("%d wrong;", wrong);
  useGraphsAndParts();
  for (int rank = 0; rank < kRanks; ++rank) cudaFree(ins[rank]), cudaFree(outs[rank]);
}
