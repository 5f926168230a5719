// One rank in each process of mpirun. With an argument, all ranks send before they receive.
#include <mpi.h>
#include <nccl.h>

#include <fstream>
#include <string>

#include "../more/samples.h"

/// The sockets of this host that listen beyond the loopback address.
int countOpenListeners() {
  std::ifstream table("/proc/net/tcp");
  int count = 0;
  for (std::string number, local, remote, state, rest; table >> number >> local >> remote >> state;
       getline(table, rest))
    count += state == "0A" && !local.starts_with("0100007F");
  return count;
}

int main(int count, char** words) {
  int rank, ranks;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  ncclUniqueId id;
  if (rank == 0) {
    const int before = countOpenListeners();
    MUST(ncclGetUniqueId(&id));
    printf("listens beyond this host: %d\n", countOpenListeners() - before);
  }
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclComm_t comm;
  MUST(ncclCommInitRank(&comm, ranks, id, rank));
  constexpr int kCount = 1 << 20;
  const OnDevice<float> data = std::vector<float>(kCount, rank + 1);
  if (count > 1) {
    MUST(ncclSend(data, 1, ncclFloat, (rank + 1) % ranks, comm, nullptr));
    MUST(ncclRecv(data, 1, ncclFloat, (rank + ranks - 1) % ranks, comm, nullptr));
  }
  MUST(ncclAllReduce(data, data, kCount, ncclFloat, ncclSum, comm, nullptr));
  const bool isRight = data.values() == std::vector<float>(kCount, ranks * (ranks + 1) / 2);
  if (rank == 0) printf("the sum of %d ranks\n", ranks);
  MUST(ncclCommDestroy(comm));
  MPI_Finalize();
  return !isRight;
}
