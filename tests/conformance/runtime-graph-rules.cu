// What an update of a graph may change, the rules for a graph's memory, and user objects.
#include <atomic>
#include <cstdio>
#include <functional>
#include <thread>

#define SHOW(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

using Work = std::function<void()>;
static cudaStream_t stream;

__global__ void nothing() {}

static cudaGraph_t capture(const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec = nullptr;
  cudaGraphInstantiate(&exec, graph, flags);
  return exec;
}

static cudaGraphNode_t firstNode(cudaGraph_t graph) {
  cudaGraphNode_t node;
  size_t count = 1;
  cudaGraphGetRootNodes(graph, &node, &count);
  return node;
}

static void update(const char* name, const Work& before, const Work& after) {
  cudaGraphExecUpdateResultInfo info = {};
  const int result = cudaGraphExecUpdate(instantiate(capture(before)), capture(after), &info);
  printf("%s: %d, reason %d, node %d\n", name, result, (int)info.result, info.errorNode != nullptr);
}

static void updates() {
  char *a, *b;
  cudaMalloc(&a, 8192);
  cudaMalloc(&b, 8192);
  const auto copy = [](void* to, void* from, size_t width, size_t rows) -> Work {
    return [=] { cudaMemcpy2DAsync(to, 512, from, 512, width, rows, cudaMemcpyDefault, stream); };
  };
  const auto fill = [](void* to, size_t pitch, int value, size_t width, size_t rows) -> Work {
    return [=] { cudaMemset2DAsync(to, pitch, value, width, rows, stream); };
  };
  const Work plain = [] { nothing<<<1, 1, 0, stream>>>(); };
  const Work cooperative = [] { cudaLaunchCooperativeKernel(nothing, 1, 1, nullptr, 0, stream); };
  update("one row, anything", copy(a, b, 100, 1), copy(b, a, 200, 1));
  update("rows, the same", copy(a, b, 100, 4), copy(a, b, 100, 4));
  update("rows, other addresses", copy(a, b, 100, 4), copy(b, a, 100, 4));
  update("rows to one row", copy(a, b, 100, 4), copy(a, b, 100, 1));
  update("full rows, more", copy(a, b, 512, 4), copy(a, b, 512, 8));
  update("fill one row, anything", fill(a, 512, 1, 100, 1), fill(b, 256, 2, 200, 1));
  update("fill rows, address and value", fill(a, 512, 1, 100, 4), fill(b, 512, 2, 100, 4));
  update("fill rows, pitch", fill(a, 512, 1, 100, 4), fill(a, 256, 1, 100, 4));
  update("fill rows, width", fill(a, 512, 1, 100, 4), fill(a, 512, 1, 50, 4));
  update("fill one row to rows", fill(a, 512, 1, 100, 1), fill(a, 512, 1, 100, 4));
  update("now cooperative", plain, cooperative);
  update("another type", plain, fill(a, 512, 1, 100, 1));
  update("more nodes", plain, [&] { plain(), plain(); });

  const cudaGraph_t rows = capture(copy(a, b, 100, 4));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(instantiate(rows), firstNode(rows), a, b, 100,
                                          cudaMemcpyDefault));
  SHOW(cudaGraphMemcpyNodeSetParams1D(firstNode(rows), a, b, 100, cudaMemcpyDefault));
}

static void memory() {
  void *block, *ordinary, *passing;
  cudaGraph_t parent, clone;
  cudaGraphNode_t node;
  cudaGraphExec_t exec, second;
  cudaMalloc(&ordinary, 256);
  cudaGraphCreate(&parent, 0);
  const cudaGraph_t allocating = capture([&] { cudaMallocAsync(&block, 256, stream); });
  SHOW(cudaGraphClone(&clone, allocating));
  SHOW(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, allocating));
  SHOW(cudaGraphDestroyNode(firstNode(allocating)));
  SHOW(cudaGraphInstantiate(&exec, allocating, 64));
  SHOW(cudaGraphInstantiate(&exec, parent, cudaGraphInstantiateFlagUpload));
  SHOW(cudaGraphInstantiate(&exec, allocating));
  SHOW(cudaGraphInstantiate(&second, allocating));
  SHOW(cudaMemset(block, 0, 256));
  SHOW(cudaFree(block));
  SHOW(cudaFreeAsync(block, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaMemsetAsync(block, 0, 256, stream));
  SHOW(cudaFreeAsync(block, stream));
  SHOW(cudaFreeAsync(block, stream));
  SHOW(cudaGraphLaunch(exec, stream));

  const cudaGraph_t freeing = capture([&] { cudaFreeAsync(block, stream); });
  SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, block));
  SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, ordinary));
  SHOW(cudaGraphClone(&clone, freeing));
  SHOW(cudaGraphInstantiate(&second, freeing));
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphExecDestroy(exec));
  SHOW(cudaGraphInstantiate(&exec, allocating, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaFree(block));

  exec = instantiate(capture([&] {
    cudaMallocAsync(&passing, 256, stream);
    cudaFreeAsync(passing, stream);
  }));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaGraphAddMemFreeNode(&node, parent, nullptr, 0, passing));
  SHOW(cudaFree(passing));
}

static std::atomic<int> destroyed, opened;

static void userObjects() {
  const cudaHostFn_t destroy = [](void*) { destroyed++; };
  const auto awaitDestruction = [] {
    while (destroyed == 0) std::this_thread::yield();
    destroyed = 0;
  };
  const Work holdUp = [] {
    const cudaHostFn_t wait = [](void*) {
      while (opened == 0) std::this_thread::yield();
      printf("destroyed during the launch: %d\n", destroyed.load());
    };
    cudaLaunchHostFunc(stream, wait, nullptr);
  };
  cudaUserObject_t object;
  cudaGraph_t graph = capture(holdUp), clone;
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 0, 1));
  SHOW(cudaUserObjectCreate(&object, nullptr, nullptr, 1, 1));
  SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 2, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectRetain(object, 0));
  SHOW(cudaGraphRetainUserObject(graph, object, 1, 2));
  SHOW(cudaGraphRetainUserObject(graph, object));
  SHOW(cudaUserObjectRelease(object, 2));
  SHOW(cudaGraphClone(&clone, graph));
  SHOW(cudaGraphReleaseUserObject(graph, object, 1));
  const cudaGraphExec_t exec = instantiate(clone);
  cudaGraphDestroy(clone);

  // An update drops the object, but not before the launch that may use it has ended.
  cudaGraphExecUpdateResultInfo info;
  cudaGraphLaunch(exec, stream);
  SHOW(cudaGraphExecUpdate(exec, graph, &info));
  opened = 1;
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(exec);
  cudaDeviceSynchronize();
  awaitDestruction();

  struct Noisy {
    ~Noisy() { destroyed++; }
  };
  SHOW(cudaUserObjectCreate(&object, new Noisy, 1, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectRelease(object));
  awaitDestruction();
}

int main() {
  cudaStreamCreate(&stream);
  updates();
  memory();
  userObjects();
}
