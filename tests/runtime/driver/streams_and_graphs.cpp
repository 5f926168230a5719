#include <random>
#include <thread>

#include "fixture.h"

namespace {

using testing::ElementsAre;

/// What element 1 becomes.
unsigned afterAffine(unsigned value, unsigned factor) { return value * factor + 1; }

TEST_F(Driver, EventsOrderWorkThatHopsBetweenRandomStreams) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  const std::vector<CUstream> streams = {nullptr, CU_STREAM_PER_THREAD, newStream(),
                                         newStream(CU_STREAM_NON_BLOCKING)};
  const CUdeviceptr data = filled(400, 1);
  CUevent baton = nullptr;
  EXPECT_OK(cuEventCreate(&baton, CU_EVENT_DISABLE_TIMING));
  unsigned expected = 1;
  for (int step = 0; step < 5000; ++step) {
    CUstream stream = streams[random() % streams.size()];
    const unsigned factor = random() | 1;
    EXPECT_OK(cuStreamWaitEvent(stream, baton, 0));
    EXPECT_OK(affine(data, factor, stream, 1 + random() % 100));
    EXPECT_OK(cuEventRecord(baton, stream));
    expected = afterAffine(expected, factor);
  }
  EXPECT_OK(cuEventSynchronize(baton));
  EXPECT_EQ(read(data, 2)[1], expected);
}

TEST_F(Driver, AKernelThatWaitsLetsOtherStreamsRun) {
  const CUdeviceptr data = filled(4, 0);
  EXPECT_OK(affine(data, 0, nullptr));  // A GPU may need to be idle to load a kernel.
  EXPECT_OK(cuMemsetD32(data, 0, 4));
  EXPECT_OK(cuCtxSynchronize());
  CUstream waiting = newStream(), other = newStream();
  EXPECT_OK(await(data + 4, waiting));
  EXPECT_EQ(cuStreamQuery(waiting), CUDA_ERROR_NOT_READY);
  EXPECT_OK(affine(data, 1, other));
  EXPECT_OK(cuStreamSynchronize(waiting));
}

TEST_F(Driver, WorkRunsAlthoughTheHostNeverWaits) {
  unsigned* seen = nullptr;
  EXPECT_OK(cuMemAllocHost(reinterpret_cast<void**>(&seen), 16));
  for (int round = 0; round < 3; ++round) {
    seen[3] = 0;
    EXPECT_OK(affine(reinterpret_cast<CUdeviceptr>(seen), 0));
    while (__atomic_load_n(&seen[3], __ATOMIC_ACQUIRE) != 3) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // Lets every worker fall asleep.
  }
}

TEST_F(Driver, ManyThreadsLaunchAndWaitAtOnce) {
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([this] {
      EXPECT_OK(cuCtxSetCurrent(context));
      const CUdeviceptr data = filled(40, 0);
      unsigned expected = 0;
      for (unsigned step = 0; step < 500; ++step) {
        EXPECT_OK(affine(data, 3, CU_STREAM_PER_THREAD, 10));
        expected = afterAffine(expected, 3);
        if (step % 3 == 0) EXPECT_OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
      }
      EXPECT_EQ(read(data, 2)[1], expected);
      EXPECT_OK(cuMemFree(data));
    });
  }
}

TEST_F(Driver, AGraphRunsInTheOrderOfItsEdgesAndKeepsItsChildsCopy) {
  CUdeviceptr data = filled(4, 0);
  unsigned factor = 10;
  void* arguments[] = {&data, &factor};
  const CUDA_KERNEL_NODE_PARAMS launch = {affineKernel, 1, 1, 1, 4, 1, 1, 0, arguments};
  const CUDA_MEMSET_NODE_PARAMS fill = {data, 0, 5, 4, 4, 1};
  CUgraph parent = nullptr, child = nullptr;
  CUgraphNode inner = nullptr, nested = nullptr, first = nullptr;
  EXPECT_OK(cuGraphCreate(&parent, 0));
  EXPECT_OK(cuGraphCreate(&child, 0));
  EXPECT_OK(cuGraphAddKernelNode(&inner, child, nullptr, 0, &launch));
  EXPECT_OK(cuGraphAddChildGraphNode(&nested, parent, nullptr, 0, child));
  EXPECT_OK(cuGraphDestroy(child));
  EXPECT_OK(cuGraphAddMemsetNode(&first, parent, nullptr, 0, &fill, context));
  EXPECT_OK(cuGraphAddDependencies(parent, &first, &nested, nullptr, 1));

  CUgraphExec executable = nullptr;
  EXPECT_OK(cuGraphInstantiate(&executable, parent, 0));
  EXPECT_OK(cuGraphDestroy(parent));
  EXPECT_OK(cuGraphLaunch(executable, nullptr));
  EXPECT_OK(cuGraphExecDestroy(executable));
  EXPECT_THAT(read(data, 4), ElementsAre(50, 51, 52, 53));
}

TEST_F(Driver, MemoryThatAGraphAllocatesOutlivesTheGraph) {
  CUstream stream = newStream();
  CUdeviceptr data = 0;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  EXPECT_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_OK(cuMemAllocAsync(&data, 16, stream));
  EXPECT_OK(affine(data, 0, stream));
  EXPECT_OK(cuStreamEndCapture(stream, &graph));
  EXPECT_OK(cuGraphInstantiate(&executable, graph, 0));
  EXPECT_OK(cuGraphLaunch(executable, stream));
  EXPECT_OK(cuGraphExecDestroy(executable));
  EXPECT_OK(cuGraphDestroy(graph));
  EXPECT_THAT(read(data, 4), ElementsAre(0, 1, 2, 3));
  EXPECT_OK(cuMemFree(data));
}

}  // namespace
