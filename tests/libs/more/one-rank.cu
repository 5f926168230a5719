#include <nccl.h>

#include "samples.h"

int main(int count, char**) {
  ncclUniqueId id;
  ncclComm_t comm, part;
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  MUST(ncclGetUniqueId(&id));
  MUST(ncclCommInitRankConfig(&comm, 1, id, 0, &config));
  const OnDevice<float> in = {1, 2, 3}, out = zeros<float>(3);
  MUST(ncclGroupStart());
  MUST(ncclSend(in, 2, ncclFloat, 0, comm, nullptr));
  MUST(ncclRecv(out + 1, 2, ncclFloat, 0, comm, nullptr));
  MUST(ncclGroupEnd());
  show("sent to itself", out);

  ncclRedOp_t weighted;
  float weight = 0.5f;
  MUST(ncclRedOpCreatePreMulSum(&weighted, &weight, ncclFloat, ncclScalarHostImmediate, comm));
  MUST(ncclAllReduce(in, out, 3, ncclFloat, weighted, comm, nullptr));
  show("weighted", out);
  MUST(ncclCommSplit(comm, 4, 0, &part, nullptr));
  MUST(ncclAllReduce(in, out, 3, ncclFloat, ncclAvg, part, nullptr));
  show("averaged", out);
  MUST(ncclCommDestroy(part));
  MUST(ncclCommSplit(comm, NCCL_SPLIT_NOCOLOR, 0, &part, nullptr));
  printf("no colour gives null: %d\n", part == nullptr);

  if (count == 1) {
    const int twice[] = {0, 0}, absent[] = {9};
    ncclComm_t others[2];
    STATUS(ncclGroupEnd());
    STATUS(ncclAllReduce(in, out, 0, ncclFloat, ncclSum, comm, nullptr));
    STATUS(ncclAllReduce(in, out, 3, ncclNumTypes, ncclSum, comm, nullptr));
    STATUS(ncclAllReduce(in, out, 3, ncclInt, weighted, comm, nullptr));
    STATUS(ncclAllReduce(in, out, 3, ncclFloat, ncclSum, nullptr, nullptr));
    STATUS(ncclSend(in, 3, ncclFloat, 1, comm, nullptr));
    MUST(ncclGroupStart());
    STATUS(ncclBroadcast(in, out, 3, ncclFloat, -1, comm, nullptr));
    STATUS(ncclGroupEnd());
    STATUS(ncclCommCount(comm, nullptr));
    STATUS(ncclCommInitRank(others, 1, id, 1));
    STATUS(ncclCommInitAll(others, 2, twice));
    STATUS(ncclCommInitAll(others, 1, absent));
    for (int result = 0; result < 9; ++result)
      printf("%s\n", ncclGetErrorString(ncclResult_t(result)));
  }
  MUST(ncclRedOpDestroy(weighted, comm));
  MUST(ncclCommDestroy(comm));
}
