// Heat spreads over a plate that is cut into tiles, one for each rank. Before each step, neighbours
// exchange the edges of their tiles, straight from device memory.
//
//     lockstep cc -ccbin mpicxx halo-exchange.cu -o halo-exchange
//     mpirun -n 4 --oversubscribe ./halo-exchange
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

constexpr int kTile = 48;          // Cells along a tile's side.
constexpr int kPitch = kTile + 2;  // With the halo, a ring of the neighbours' cells.
constexpr int kSteps = 20;

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

__host__ __device__ double firstHeat(int row, int column) { return (row * 7 + column * 13) % 32; }

__host__ __device__ double nextHeat(const double* cell, int pitch) {
  return (cell[-pitch] + cell[pitch] + cell[-1] + cell[1]) / 4;
}

__global__ void heat(double* tile, int top, int left) {
  const int row = blockIdx.x, column = threadIdx.x;
  tile[(row + 1) * kPitch + column + 1] = firstHeat(top + row, left + column);
}

__global__ void spread(const double* before, double* after) {
  const int cell = (blockIdx.x + 1) * kPitch + threadIdx.x + 1;
  after[cell] = nextHeat(before + cell, kPitch);
}

// At the plate's rim the neighbour is MPI_PROC_NULL, and the halo stays cold.
void exchangeHalos(double* tile, MPI_Comm plate, const MPI_Datatype edges[2]) {
  MPI_Request requests[8];
  MPI_Request* next = requests;
  for (int axis = 0; axis < 2; ++axis) {
    int before, after;
    MPI_Cart_shift(plate, axis, 1, &before, &after);
    const int step = axis == 0 ? kPitch : 1;
    double* first = tile + kPitch + 1;
    double* last = first + (kTile - 1) * step;
    MPI_Irecv(first - step, 1, edges[axis], before, 0, plate, next++);
    MPI_Irecv(last + step, 1, edges[axis], after, 1, plate, next++);
    MPI_Isend(first, 1, edges[axis], before, 1, plate, next++);
    MPI_Isend(last, 1, edges[axis], after, 0, plate, next++);
  }
  MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

// The largest difference between the tile and its part of the whole plate, computed on the host.
double errorOf(const double* tile, int top, int left, int rows, int columns) {
  const int pitch = columns + 2;
  std::vector<double> before((rows + 2) * pitch), after = before, ours(kPitch * kPitch);
  for (int step = 0; step <= kSteps; ++step) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        const int cell = (row + 1) * pitch + column + 1;
        after[cell] = step == 0 ? firstHeat(row, column) : nextHeat(&before[cell], pitch);
      }
    }
    before.swap(after);
  }
  check(cudaMemcpy(ours.data(), tile, ours.size() * sizeof(double), cudaMemcpyDeviceToHost));
  double error = 0;
  for (int row = 1; row <= kTile; ++row) {
    for (int column = 1; column <= kTile; ++column) {
      const double expected = before[(top + row) * pitch + left + column];
      error = std::fmax(error, std::fabs(ours[row * kPitch + column] - expected));
    }
  }
  return error;
}

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int ranks, rank, tiles[2] = {0, 0}, wraps[2] = {0, 0}, place[2];
  MPI_Comm plate;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, tiles);
  MPI_Cart_create(MPI_COMM_WORLD, 2, tiles, wraps, 0, &plate);
  MPI_Comm_rank(plate, &rank);
  MPI_Cart_coords(plate, rank, 2, place);

  MPI_Datatype edges[2];  // A row and a column.
  MPI_Type_contiguous(kTile, MPI_DOUBLE, &edges[0]);
  MPI_Type_vector(kTile, 1, kPitch, MPI_DOUBLE, &edges[1]);
  for (MPI_Datatype& edge : edges) MPI_Type_commit(&edge);

  double *tile, *spare;
  for (double** memory : {&tile, &spare}) {
    check(cudaMalloc(memory, kPitch * kPitch * sizeof(double)));
    check(cudaMemset(*memory, 0, kPitch * kPitch * sizeof(double)));
  }
  const int top = place[0] * kTile, left = place[1] * kTile;
  heat<<<kTile, kTile>>>(tile, top, left);
  for (int step = 0; step < kSteps; ++step) {
    check(cudaDeviceSynchronize());  // MPI knows nothing of streams.
    exchangeHalos(tile, plate, edges);
    spread<<<kTile, kTile>>>(tile, spare);
    std::swap(tile, spare);
  }

  double error = errorOf(tile, top, left, tiles[0] * kTile, tiles[1] * kTile);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, plate);
  if (rank == 0) {
    std::printf("%d x %d tiles, %d steps: largest error %g\n", tiles[0], tiles[1], kSteps, error);
  }
  check(cudaFree(tile));
  check(cudaFree(spare));
  for (MPI_Datatype& edge : edges) MPI_Type_free(&edge);
  MPI_Finalize();
  return error == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
