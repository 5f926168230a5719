// Each exchange runs twice, on host memory and on device memory, and must leave the same numbers
// everywhere in its buffers, the gaps included. Run it with three ranks.
#include <mpi.h>

#include <mpi-ext.h>

#include <cstdio>
#include <functional>
#include <vector>

constexpr int kInts = 4096;
constexpr int kRanks = 3;
const MPI_Comm world = MPI_COMM_WORLD;
int rank, left, right, failures;

__global__ void increment(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }

void compare(const char* name, const std::function<void(int*, int*)>& exchange) {
  std::vector<int> expected(2 * kInts), found(2 * kInts);
  for (int i = 0; i < 2 * kInts; ++i) expected[i] = rank * 10000 + i;
  int* device;
  cudaMalloc(&device, 2 * kInts * sizeof(int));
  cudaMemcpy(device, expected.data(), 2 * kInts * sizeof(int), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  exchange(expected.data(), expected.data() + kInts);
  exchange(device, device + kInts);
  cudaMemcpy(found.data(), device, 2 * kInts * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device);
  if (found != expected) failures += std::printf("rank %d: %s differs\n", rank, name) > 0;
}

#define SAME(...) compare(#__VA_ARGS__, [&](int* a, int* b) { __VA_ARGS__; })
// A collective, and the form of it that returns a request.
#define BOTH(blocking, starting, ...) \
  SAME(MPI_##blocking(__VA_ARGS__));  \
  SAME(MPI_Request r; MPI_##starting(__VA_ARGS__, &r); MPI_Wait(&r, MPI_STATUS_IGNORE))

MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

std::vector<MPI_Datatype> datatypes() {
  MPI_Datatype column, backwards, scattered, box, narrow, mixed;
  MPI_Type_vector(7, 2, 5, MPI_INT, &column);
  MPI_Type_vector(4, 1, -3, MPI_INT, &backwards);
  const int lengths[] = {3, 1, 2}, starts[] = {9, 0, 4};
  MPI_Type_indexed(3, lengths, starts, MPI_INT, &scattered);
  const int whole[] = {4, 5, 6}, part[] = {2, 3, 2}, corner[] = {1, 1, 3};
  MPI_Type_create_subarray(3, whole, part, corner, MPI_ORDER_C, MPI_INT, &box);
  MPI_Type_create_resized(column, 0, 2 * sizeof(int), &narrow);
  const MPI_Aint places[] = {0, 1024, 2048};
  const MPI_Datatype members[] = {MPI_INT, scattered, column};
  MPI_Type_create_struct(3, lengths, places, members, &mixed);
  return {MPI_INT,        committed(column), committed(backwards), committed(scattered),
          committed(box), committed(narrow), committed(mixed)};
}

void testDatatypes() {
  for (const MPI_Datatype type : datatypes()) {
    int bytes;
    MPI_Type_size(type, &bytes);
    const int ints = 2 * bytes / sizeof(int);
    const auto pass = [](void* from, int sent, MPI_Datatype fromType, void* to, int room,
                         MPI_Datatype toType) {
      MPI_Sendrecv(from, sent, fromType, right, 0, to, room, toType, left, 0, world,
                   MPI_STATUS_IGNORE);
    };
    SAME(pass(a + 64, 2, type, b, ints, MPI_INT));
    // Messages that fill the room, that end within an element, and that are empty.
    for (const int sent : {ints, ints - 1, 1, 0}) SAME(pass(a, sent, MPI_INT, b + 64, 2, type));
    SAME(MPI_Sendrecv_replace(a + 64, 2, type, right, 0, left, 0, world, MPI_STATUS_IGNORE));
    SAME(int at = 8; MPI_Pack(a + 64, 2, type, b, 1024, &at, world); at = 8;
         MPI_Unpack(b, 1024, &at, a + 2048, 2, type, world));
  }
  SAME(MPI_Aint address; MPI_Get_address(b + 5, &address); MPI_Datatype absolute;
       MPI_Type_create_hindexed_block(1, 9, &address, MPI_INT, &absolute);
       MPI_Type_commit(&absolute); MPI_Request r;
       MPI_Irecv(MPI_BOTTOM, 1, absolute, left, 0, world, &r); MPI_Type_free(&absolute);
       MPI_Barrier(world); MPI_Send(a, 9, MPI_INT, right, 0, world);
       MPI_Wait(&r, MPI_STATUS_IGNORE));
}

void testCompletion() {
  MPI_Request r[2];
  int flag, index, done, indices[2];
  const auto start = [&](int* a, int* b) {
    MPI_Irecv(b, kInts, MPI_INT, MPI_ANY_SOURCE, 7, world, &r[1]);
    MPI_Barrier(world);
    MPI_Issend(a, kInts - 5, MPI_INT, right, 7, world, &r[0]);
    flag = index = done = 0;
  };
  SAME(start(a, b); MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
  SAME(start(a, b); while (!flag) MPI_Testall(2, r, &flag, MPI_STATUSES_IGNORE));
  SAME(start(a, b); while (index != MPI_UNDEFINED) MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE));
  SAME(start(a, b);
       while (!flag || index >= 0) MPI_Testany(2, r, &index, &flag, MPI_STATUS_IGNORE));
  SAME(start(a, b); while (done >= 0) MPI_Waitsome(2, r, &done, indices, MPI_STATUSES_IGNORE));
  SAME(start(a, b); while (done >= 0) MPI_Testsome(2, r, &done, indices, MPI_STATUSES_IGNORE));
  SAME(start(a, b); MPI_Request_free(&r[0]);
       while (!flag) MPI_Test(&r[1], &flag, MPI_STATUS_IGNORE); MPI_Barrier(world));
  SAME(start(a, b); while (!flag) MPI_Request_get_status(r[1], &flag, MPI_STATUS_IGNORE);
       MPI_Reduce_local(a, b, 9, MPI_INT, MPI_SUM); MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
  SAME(MPI_Irecv(b, 9, MPI_INT, left, 99, world, r); MPI_Cancel(r); MPI_Wait(r, MPI_STATUS_IGNORE));
  SAME(MPI_Recv(b, 9, MPI_INT, MPI_PROC_NULL, 0, world, MPI_STATUS_IGNORE));
  SAME(MPI_Isend(a, 9, MPI_INT, right, 1, world, r); MPI_Message m;
       MPI_Mprobe(left, 1, world, &m, MPI_STATUS_IGNORE);
       MPI_Mrecv(b, 20, MPI_INT, &m, MPI_STATUS_IGNORE); MPI_Wait(r, MPI_STATUS_IGNORE));
  // Each start of a persistent request sends what the buffer holds then.
  SAME(MPI_Send_init(a, 50, MPI_INT, right, 2, world, &r[0]);
       MPI_Recv_init(b, 50, MPI_INT, left, 2, world, &r[1]);
       for (int round = 0; round < 3; ++round) {
         MPI_Startall(2, r);
         MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
         MPI_Reduce_local(b, a, 50, MPI_INT, MPI_SUM);
       } MPI_Reduce_local(a, b, 50, MPI_INT, MPI_SUM);
       MPI_Waitall(2, r, MPI_STATUSES_IGNORE); MPI_Request_free(&r[0]); MPI_Request_free(&r[1]));
}

void testCollectives() {
  const int counts[] = {2, 0, 5}, even[] = {3, 3, 3}, starts[] = {20, 9, 0},
            bytes[] = {400, 0, 200};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT}, gapped = datatypes()[1];
  const int own = counts[rank], owns[] = {own, own, own};
  for (const bool inPlace : {false, true}) {
    const auto input = [&](int* a) -> void* { return inPlace ? MPI_IN_PLACE : a; };
    const auto atRoot = [&](int* a) -> void* { return rank == 1 ? input(a) : a; };
    BOTH(Reduce, Ireduce, atRoot(a), rank == 1 ? b : nullptr, 9, MPI_INT, MPI_SUM, 1, world);
    BOTH(Gather, Igather, atRoot(a), 14, MPI_INT, b, 1, gapped, 1, world);
    BOTH(Gatherv, Igatherv, atRoot(a), own, MPI_INT, b, rank == 1 ? counts : nullptr, starts,
         MPI_INT, 1, world);
    BOTH(Scatter, Iscatter, a, 1, gapped, atRoot(b), 14, MPI_INT, 1, world);
    BOTH(Scatterv, Iscatterv, a, counts, starts, MPI_INT, atRoot(b), own, MPI_INT, 1, world);
    BOTH(Allgather, Iallgather, input(a), 4, MPI_INT, b, 4, MPI_INT, world);
    BOTH(Allgatherv, Iallgatherv, input(a), own, MPI_INT, b, counts, starts, MPI_INT, world);
    BOTH(Alltoall, Ialltoall, input(a), 4, MPI_INT, b, 4, MPI_INT, world);
    BOTH(Alltoallv, Ialltoallv, input(a), counts, starts, MPI_INT, b, inPlace ? even : owns, starts,
         MPI_INT, world);
    BOTH(Alltoallw, Ialltoallw, input(a), even, bytes, types, b, even, bytes, types, world);
    BOTH(Allreduce, Iallreduce, input(a), b, kInts, MPI_INT, MPI_SUM, world);
    BOTH(Scan, Iscan, input(a), b, 9, MPI_INT, MPI_SUM, world);
    BOTH(Exscan, Iexscan, input(a), b, 9, MPI_INT, MPI_SUM, world);
  }
  BOTH(Bcast, Ibcast, a, 2, gapped, 2, world);
  BOTH(Reduce_scatter, Ireduce_scatter, a, b, counts, MPI_INT, MPI_SUM, world);
  BOTH(Reduce_scatter_block, Ireduce_scatter_block, a, b, 4, MPI_INT, MPI_SUM, world);
  // In place, MPI leaves the input beyond a rank's share undefined.
  SAME(MPI_Reduce_scatter_block(MPI_IN_PLACE, b, 4, MPI_INT, MPI_SUM, world); MPI_Sendrecv(
           a, 8, MPI_INT, 0, 0, b + 4, 8, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE));

  MPI_Comm line, side, across;
  const int wraps = 0;
  MPI_Cart_create(world, 1, &kRanks, &wraps, 0, &line);
  BOTH(Neighbor_allgather, Ineighbor_allgather, a, 4, MPI_INT, b, 4, MPI_INT, line);
  BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, a, even, starts, MPI_INT, b, even, starts, MPI_INT,
       line);
  MPI_Comm_split(world, rank == 0, 0, &side);
  MPI_Intercomm_create(side, 0, world, rank == 0 ? 1 : 0, 0, &across);
  const int root = rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
  BOTH(Bcast, Ibcast, a, 9, MPI_INT, root, across);
  BOTH(Gather, Igather, a, 9, MPI_INT, b, 9, MPI_INT, root, across);
  BOTH(Allgather, Iallgather, a, 9, MPI_INT, b, 9, MPI_INT, across);
}

// A kernel computes with what has arrived in memory that nothing else has written.
void testKindsOfMemory() {
  int *buffers[4], *result, ones[32];
  cudaMalloc(&buffers[0], sizeof ones);
  cudaMallocManaged(&buffers[1], sizeof ones);
  cudaMallocHost(&buffers[2], sizeof ones);
  cudaMallocAsync(&buffers[3], sizeof ones, 0);
  cudaMallocManaged(&result, sizeof ones);
  cudaDeviceSynchronize();
  for (int& one : ones) one = 1;
  for (int* buffer : buffers) {
    MPI_Allreduce(ones, buffer, 32, MPI_INT, MPI_SUM, world);
    increment<<<1, 32>>>(result, buffer);
    cudaDeviceSynchronize();
    if (result[31] != kRanks + 1) failures += std::printf("a kernel saw %d\n", result[31]) > 0;
  }
  cudaFree(buffers[0]);
  cudaFree(buffers[1]);
  cudaFreeHost(buffers[2]);
  cudaFree(buffers[3]);
  cudaFree(result);
}

int main(int count, char** words) {
  MPI_Init(&count, &words);
  MPI_Comm_rank(world, &rank);
  left = (rank + kRanks - 1) % kRanks;
  right = (rank + 1) % kRanks;
  static_assert(MPIX_CUDA_AWARE_SUPPORT == 1);
  failures += MPIX_Query_cuda_support() != 1;
  testDatatypes();
  testCompletion();
  testCollectives();
  testKindsOfMemory();
  MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, world);
  if (rank == 0) std::printf("%d failures\n", failures);
  MPI_Finalize();
}
