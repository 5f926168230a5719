// The half-precision GEMM of hgemm.cu, with what only Hopper has. Build it with -arch=sm_90a.
// Threads no longer move the operands: the copy engine fetches them, and wgmma reads them.
#include <cooperative_groups.h>

#include "common/gemm.h"
#include "common/hopper.h"

// A block computes 128 by 256 results, with two warpgroups.
constexpr int kSide = Panel::kSide, kGroups = 2, kGroupThreads = 128;
constexpr int kRows = kGroups * kSide, kCols = Sums::kPanels * kSide;

struct Maps {
  CUtensorMap a, b, c;
};

// What a block needs for 64 steps along K.
struct Stage {
  Panel a[kGroups], b[Sums::kPanels];

  // The blocks of a cluster have the same columns, so each fetches its share of b for all.
  template <int kBlocks>
  __device__ void startLoads(const Maps& maps, int top, int left, int start, Barrier& full) {
    full.arriveAndExpect(sizeof(Stage));
    for (int i = 0; i < kGroups; ++i) startLoad(a[i], maps.a, top + i * kSide, start, full);
    for (int i = blockIdx.x % kBlocks; i < Sums::kPanels; i += kBlocks)
      (kBlocks == 1 ? startLoad : startLoadForBoth)(b[i], maps.b, start, left + i * kSide, full);
  }
};

template <class Layout>
__device__ Layout& dynamicShared() {
  extern __shared__ Panel panels[];
  return *reinterpret_cast<Layout*>(panels);
}

// Step 1. One thread starts the copies, all wait for them, and then all wait for the product.
struct OneStage {
  Stage stage;
  Barrier full;
};

__global__ void __launch_bounds__(kGroups* kGroupThreads)
    bulk(const __grid_constant__ Maps maps, Matrix<half> c, int depth) {
  OneStage& shared = dynamicShared<OneStage>();
  const int group = threadIdx.x / kGroupThreads, top = blockIdx.y * kRows,
            left = blockIdx.x * kCols;
  if (threadIdx.x == 0) shared.full.start(1);
  fenceProxy();
  Sums sums = {};
  for (int start = 0; start < depth; start += kSide) {
    __syncthreads();
    if (threadIdx.x == 0) shared.stage.startLoads<1>(maps, top, left, start, shared.full);
    shared.full.awaitPhase(start / kSide);
    sums.startProduct(shared.stage.a[group], shared.stage.b, true);
    sums.awaitProducts<0>();
  }
#pragma unroll
  for (int panel = 0; panel < Sums::kPanels; ++panel) {
    sums.forEachPair(panel, [&](int row, int col, half2 pair) {
      storeIfInside(c, top + group * kSide + row, left + panel * kSide + col, pair);
    });
  }
}

// Step 2. A third warpgroup only starts copies, into a ring of stages, while the others multiply.
// Each stage has a barrier that says it is full, and one that says it is empty. The results leave
// through shared memory too.
// Step 3 launches only as many blocks as fit at once, and each takes many tiles. So the copies for
// the next tile run while the last is stored.
// Step 4 pairs the blocks in clusters, which halves the reads of b.
constexpr int kStages = 4;

struct Ring {
  Stage stages[kStages];
  Panel results[kGroups][2];
  Barrier full[kStages], empty[kStages];
};

// Calls `visit` with the corner of each of this block's tiles. Tiles that are computed at the same
// time lie in a band of few rows, and so share much of what they read.
template <int kBlocks, class Visit>
__forceinline__ __device__ void forEachTile(const Matrix<half>& c, Visit visit) {
  constexpr int kBand = 16 / kBlocks;
  const int down = ceilDiv(c.rows, kBlocks * kRows), across = ceilDiv(c.cols, kCols);
  for (int tile = blockIdx.x / kBlocks; tile < down * across; tile += gridDim.x / kBlocks) {
    const int first = tile / (kBand * across) * kBand, inBand = tile % (kBand * across);
    const int height = min(kBand, down - first);
    visit(((first + inBand % height) * kBlocks + blockIdx.x % kBlocks) * kRows,
          inBand / height * kCols);
  }
}

__forceinline__ __device__ void storeResults(const Sums& sums, Panel (&buffers)[2],
                                             const CUtensorMap& c, int top, int left) {
  const bool leads = threadIdx.x % kGroupThreads == 0;
  const auto syncGroup = [] {
    HOPPER("bar.sync %0, 128;" ::"r"(1 + threadIdx.x / kGroupThreads) : "memory");
  };
#pragma unroll
  for (int panel = 0; panel < Sums::kPanels; ++panel) {
    Panel& buffer = buffers[panel % 2];
    if (leads) awaitStores<1>();
    syncGroup();
    sums.forEachPair(panel,
                     [&](int row, int col, half2 pair) { as<half2>(buffer(row, col)) = pair; });
    fenceProxy();
    syncGroup();
    if (leads) startStore(c, top, left + panel * kSide, buffer);
  }
}

template <int kBlocks>
__global__ void __cluster_dims__(kBlocks) __launch_bounds__((kGroups + 1) * kGroupThreads, 1)
    specialised(const __grid_constant__ Maps maps, Matrix<half> c, int depth) {
  Ring& ring = dynamicShared<Ring>();
  const int group = threadIdx.x / kGroupThreads, member = threadIdx.x % kGroupThreads;
  if (threadIdx.x < kStages) {
    ring.full[threadIdx.x].start(1);
    ring.empty[threadIdx.x].start(kBlocks * kGroups);
  }
  fenceProxy();
  cooperative_groups::this_cluster().sync();

  unsigned turn = 0;
  if (group == kGroups) {
    HOPPER("setmaxnreg.dec.sync.aligned.u32 40;");  // The sums need its registers.
    if (member == 0) {
      forEachTile<kBlocks>(c, [&](int top, int left) {
        for (int start = 0; start < depth; start += kSide, ++turn) {
          const int stage = turn % kStages;
          ring.empty[stage].awaitPhase(turn / kStages - 1);
          ring.stages[stage].startLoads<kBlocks>(maps, top, left, start, ring.full[stage]);
        }
      });
    }
  } else {
    HOPPER("setmaxnreg.inc.sync.aligned.u32 232;");
    Sums sums = {};
    const auto giveBackPrevious = [&] {
      if (member < kBlocks) ring.empty[(turn - 1) % kStages].arriveAt(member);
    };
    forEachTile<kBlocks>(c, [&](int top, int left) {
      for (int start = 0; start < depth; start += kSide, ++turn) {
        Stage& stage = ring.stages[turn % kStages];
        ring.full[turn % kStages].awaitPhase(turn / kStages);
        sums.startProduct(stage.a[group], stage.b, start > 0);
        sums.awaitProducts<1>();
        if (start > 0) giveBackPrevious();
      }
      sums.awaitProducts<0>();
      giveBackPrevious();
      storeResults(sums, ring.results[group], maps.c, top + group * kSide, left);
    });
    awaitStores<0>();
  }
  cooperative_groups::this_cluster().sync();  // The other block may still use our barriers.
}

int main(int argc, char** argv) {
  const Options options(argc, argv, {{"M", 256, 4096}, {"N", 256, 4096}, {"K", 128, 4096}});
  const int m = options.sizes[0], n = options.sizes[1], k = options.sizes[2];
  const Buffer<half> a(m, k), b(k, n), c(m, n);
  a.randomise(randomFloat, 1);
  b.randomise(randomFloat, 2);
  multiplyOnHost(a.host, b.host, c.host);
  const Maps maps = {mapPanels(a.device), mapPanels(b.device), mapPanels(c.device)};

  Ladder ladder(options, c, operations(2.0 * m * n * k), {1e-6 * k, 1.0 / 1024});
#ifdef WITH_PEERS
  cublasAsPeer(ladder, a.device, b.device, c.device, CUDA_R_16F);
#endif
  const auto step = [&](const char* name, auto kernel, dim3 grid, int groups, int shared) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    ladder.step(name, [&] { kernel<<<grid, groups * kGroupThreads, shared>>>(maps, c.device, k); });
  };
  const int across = ceilDiv(n, kCols), down = ceilDiv(m, kRows),
            processors = deviceProperties().multiProcessorCount;
  step("bulk", bulk, dim3(across, down), kGroups, sizeof(OneStage));
  step("specialised", specialised<1>, across * down, kGroups + 1, sizeof(Ring));
  step("persistent", specialised<1>, std::min(across * down, processors), kGroups + 1,
       sizeof(Ring));
  step("clustered", specialised<2>, 2 * std::min(across * ceilDiv(down, 2), ceilDiv(processors, 2)),
       kGroups + 1, sizeof(Ring));
  return ladder.exitStatus();
}
