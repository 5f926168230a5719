// Two processes train the network of network.h. Each studies half of the pictures, and an
// all-reduce averages their gradients. So the losses are those of alone.cu.
//
//     lockstep run together.cu -lcudnn -lnccl
#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "network.h"

int main(int count, char** words) {
  constexpr int kRanks = 2, kPictures = 32, kShare = kPictures / kRanks;
  // Rank 0 starts this program again, and writes the id to its input. With MPI, MPI_Bcast does
  // that.
  const int rank = count > 1 ? 1 : 0;
  ncclUniqueId id;
  if (rank == 0) {
    int ends[2];
    CHECK(pipe(ends));
    if (fork() == 0) {
      dup2(ends[0], STDIN_FILENO);
      _exit(execl("/proc/self/exe", words[0], "second", nullptr));
    }
    CHECK(ncclGetUniqueId(&id));
    CHECK(write(ends[1], &id, sizeof id) != sizeof id);
  } else {
    CHECK(read(STDIN_FILENO, &id, sizeof id) != sizeof id);
  }

  int devices;
  ncclComm_t comm;
  CHECK(cudaGetDeviceCount(&devices));
  CHECK(cudaSetDevice(rank % devices));
  CHECK(ncclCommInitRank(&comm, kRanks, id, rank));

  Network network(kShare);
  float* loss = allocate<float>(1);
  for (int step = 0; step <= 60; ++step) {
    float mean = network.study(step * kPictures + rank * kShare);
    CHECK(cudaMemcpy(loss, &mean, sizeof mean, cudaMemcpyHostToDevice));
    CHECK(ncclGroupStart());
    CHECK(ncclAllReduce(network.gradient(), network.gradient(), network.weightCount(), ncclFloat,
                        ncclAvg, comm, nullptr));
    CHECK(ncclAllReduce(loss, loss, 1, ncclFloat, ncclAvg, comm, nullptr));
    CHECK(ncclGroupEnd());
    network.learn(0.2f);
    CHECK(cudaMemcpy(&mean, loss, sizeof mean, cudaMemcpyDeviceToHost));
    if (rank == 0 && step % 20 == 0) printf("step %d: loss %.3f\n", step, mean);
  }
  CHECK(cudaFree(loss));
  CHECK(ncclCommDestroy(comm));
  int outcome = 0;
  if (rank == 0) wait(&outcome);
  return outcome != 0;
}
