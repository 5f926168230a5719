// Conditional graph nodes: if with else, switch, and a captured loop around a nested branch.
#include "show.h"

__global__ void append(long long* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void choose(cudaGraphConditionalHandle handle, const int* value, int mask) {
  cudaGraphSetConditional(handle, *value & mask);
}
__global__ void countDown(cudaGraphConditionalHandle handle, int* value) {
  if (--*value <= 0) cudaGraphSetConditional(handle, 0);
}

static cudaStream_t stream;
static long long* digits;
static int* value;

// Captures work after all that the graph has so far, which is a chain.
template <class Work>
static void extend(cudaGraph_t graph, Work work) {
  cudaGraphNode_t nodes[8];
  size_t count = 8, followers = 1;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphNode_t* last = nodes;
  for (; last < nodes + count; ++last) {
    cudaGraphNodeGetDependentNodes(*last, nullptr, nullptr, &followers);
    if (followers == 0) break;
  }
  cudaStreamBeginCaptureToGraph(stream, graph, count ? last : nullptr, nullptr, count != 0,
                                cudaStreamCaptureModeRelaxed);
  work();
  cudaStreamEndCapture(stream, &graph);
}

// Adds a branch to the capture in progress, and returns its bodies.
static cudaGraph_t* branch(cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                           unsigned bodies) {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  const cudaGraphNode_t* after;
  size_t count;
  cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &after, nullptr, &count);
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, type, bodies};
  cudaGraphNode_t node;
  SHOW(cudaGraphAddNode(&node, graph, after, nullptr, count, &parameters));
  if (cudaGetLastError() != cudaSuccess) return nullptr;
  cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies);
  return parameters.conditional.phGraph_out;
}

// Adds a branch on `*value & mask`, whose bodies append their own digits.
static void addChoice(cudaGraph_t graph, cudaGraphConditionalNodeType type, unsigned count,
                      int mask, int firstDigit) {
  cudaGraphConditionalHandle handle;
  cudaGraph_t* bodies;
  cudaGraphConditionalHandleCreate(&handle, graph);
  extend(graph, [&] {
    choose<<<1, 1, 0, stream>>>(handle, value, mask);
    bodies = branch(handle, type, count);
  });
  for (unsigned i = 0; i < count; i++) {
    extend(bodies[i], [&] { append<<<1, 1, 0, stream>>>(digits, firstDigit + i); });
  }
}

int main() {
  cudaStreamCreate(&stream);
  cudaMallocManaged(&digits, sizeof *digits);
  cudaMallocManaged(&value, sizeof *value);
  cudaGraph_t graph, *loop;
  cudaGraphConditionalHandle again;
  cudaGraphCreate(&graph, 0);
  addChoice(graph, cudaGraphCondTypeSwitch, 3, 7, 5);
  SHOW(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  extend(graph, [&] {
    branch(again, cudaGraphCondTypeWhile, 2);
    loop = branch(again, cudaGraphCondTypeWhile, 1);
    append<<<1, 1, 0, stream>>>(digits, 9);
  });
  addChoice(*loop, cudaGraphCondTypeIf, 2, 1, 1);
  extend(*loop, [&] { countDown<<<1, 1, 0, stream>>>(again, value); });

  cudaGraphExec_t exec;
  SHOW(cudaGraphInstantiate(&exec, graph));
  cudaGraphDestroy(graph);
  for (int start : {0, 1, 2, 5}) {
    *digits = 0;
    *value = start;
    cudaGraphLaunch(exec, stream);
    SHOW(cudaStreamSynchronize(stream));
    VALUE(*digits);
  }
}
