// The twins of faulty_host.cu: each is near a fault, but has none.
#include <atomic>
#include <future>

#include "work.h"

__constant__ int limits[4];

CASE(refused_calls_are_handled) {
  int host[8] = {}, *data = zeros(4);
  if (cudaMemcpyToSymbol(limits, host, sizeof host) != cudaErrorInvalidValue) abort();
  if (cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost) != cudaErrorInvalidValue) abort();
  if (cudaFree(data + 1) != cudaErrorInvalidValue) abort();
  cudaGetLastError();
  cudaFree(data);
}
CASE(grown_host_buffer) {
  int* data = zeros(64);
  void* host = realloc(malloc(16), 256);
  cudaMemcpy(host, data, 256, cudaMemcpyDeviceToHost);
  free(host);
  cudaFree(data);
}
CASE(read_only_through_a_texture) {
  int *data = zeros(32), *out = zeros(32);
  const cudaTextureObject_t texture = textureOf(data, 32);
  fill<<<1, 32>>>(data, 1);
  fetch<<<1, 32>>>(texture, out);
  finish(out);
  cudaDestroyTextureObject(texture);
  cudaFree(data);
}
CASE(columns_in_two_streams) {
  int *data = settledZeros(64), *pinned = pinnedZeros(64);
  for (int column = 0; column < 8; column += 4)
    cudaMemcpy2DAsync(data + column, 32, pinned + column, 32, 16, 8, cudaMemcpyDefault, newStream());
  cudaFree(data);
  cudaFreeHost(pinned);
}
CASE(diamond_launched_again) {
  cudaStream_t main = newStream(), side = newStream();
  int *data = settledZeros(32), *out = settledZeros(64);
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  fill<<<1, 32, 0, main>>>(data, 1);
  follow(side, main);
  copy<<<1, 32, 0, main>>>(data, out);
  copy<<<1, 32, 0, side>>>(data, out + 32);
  follow(main, side);
  copy<<<1, 32, 0, main>>>(out + 16, data);
  runCaptured(main, 3);
  finish(data);
  cudaFree(out);
}
CASE(edges_through_a_child_and_a_disabled_node) {
  int *data = settledZeros(32), *out = settledZeros(32);
  const cudaMemsetParams clear = {data, 0, 1, 4, 32, 1};
  cudaGraph_t graph, child;
  cudaGraphNode_t inner, first, second, third;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&child, 0);
  cudaGraphAddMemsetNode(&inner, child, nullptr, 0, &clear);
  cudaGraphAddChildGraphNode(&first, graph, nullptr, 0, child);
  cudaGraphAddMemsetNode(&second, graph, &first, 1, &clear);
  cudaGraphAddMemcpyNode1D(&third, graph, &second, 1, out, data, 128, cudaMemcpyDefault);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphNodeSetEnabled(executable, second, 0);
  cudaGraphLaunch(executable, nullptr);
  finish(out);
  cudaFree(data);
}
__global__ void countDown(int* data, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, --*data > 0);
}
CASE(loop_in_a_graph) {
  cudaStream_t stream = newStream();
  int* data = settledZeros(1);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
  cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  countDown<<<1, 1, 0, stream>>>(data, loop.conditional.handle);
  cudaStreamEndCapture(stream, nullptr);
  fill<<<1, 1, 0, stream>>>(data, 3);
  runGraph(graph, stream);
  finish(data);
}
CASE(pool_memory_handed_over) {
  cudaStream_t a = newStream(), b = newStream();
  int *data, *out = settledZeros(32);
  cudaMallocAsync(&data, 128, a);
  fill<<<1, 32, 0, a>>>(data, 1);
  follow(b, a);
  copy<<<1, 32, 0, b>>>(data, out);
  cudaFreeAsync(data, b);
  cudaStreamSynchronize(b);
  finish(out);
}

template <class Wait>
void learnFromHostFunction(cudaHostFn_t tell, void* signal, const Wait& wait) {
  cudaStream_t stream = newStream();
  int *data = settledZeros(32), *pinned = pinnedZeros(32);
  cudaMemcpyAsync(pinned, data, 128, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, tell, signal);
  wait();
  printf("%d\n", pinned[0]);
  cudaFree(data);
  cudaFreeHost(pinned);
}
CASE(told_by_a_flag) {
  static std::atomic<bool> isDone;
  learnFromHostFunction([](void*) { isDone = true; }, nullptr, [] {
    while (!isDone) std::this_thread::yield();
  });
}
CASE(told_by_a_promise) {
  static std::promise<void> done;
  learnFromHostFunction([](void*) { done.set_value(); }, nullptr, [] { done.get_future().wait(); });
}
CASE(stream_held_back_by_a_host_function) {
  static std::atomic<bool> isReady;
  cudaStream_t stream = newStream();
  int *data = settledZeros(32), *pinned = pinnedZeros(32);
  const auto wait = [](void*) {
    while (!isReady) std::this_thread::yield();
  };
  cudaLaunchHostFunc(stream, wait, nullptr);
  cudaMemcpyAsync(data, pinned, 128, cudaMemcpyHostToDevice, stream);
  pinned[0] = 1;
  isReady = true;
  cudaFree(data);
  cudaFreeHost(pinned);
}
CASE(host_function_between_two_copies) {
  cudaStream_t stream = newStream();
  int *data = settledZeros(32), *pinned = pinnedZeros(32);
  cudaMemcpyAsync(pinned, data, 128, cudaMemcpyDeviceToHost, stream);
  cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t, void* first) { ++*static_cast<int*>(first); }, pinned, 0);
  cudaMemcpyAsync(data, pinned, 128, cudaMemcpyHostToDevice, stream);
  cudaStreamSynchronize(stream);
  printf("%d\n", pinned[0]);
  cudaFree(data);
  cudaFreeHost(pinned);
}

__global__ void prepareChildren(int* data) {
  data[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x != 0) return;
  copy<<<1, 64>>>(data, data + 64);
  copy<<<1, 64, 0, cudaStreamTailLaunch>>>(data + 128, data + 192);
  data[128] = 2;
}
CASE(parent_writes_first) { launch(prepareChildren, 1, 64); }

CASE(right_buffer_after_the_swaps) {
  int *from = zeros(32), *to = zeros(32);
  for (int step = 0; step < 3; ++step) {
    copy<<<1, 32>>>(from, to);
    std::swap(from, to);
  }
  finish(from);
  cudaFree(to);
}
__global__ void viaScratch(int* scratch, int* out) {
  scratch[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = scratch[31 - threadIdx.x];
}
CASE(scratch_is_no_result) {
  int* scratch = zeros(32);
  int* out = zeros(32);
  viaScratch<<<1, 32>>>(scratch, out);
  finish(out);
  cudaFree(scratch);
}
CASE(kernel_held_back_by_a_host_function) {
  static std::atomic<bool> isOpen;
  cudaStream_t held = newStream(), other = newStream();
  int* data = settledZeros(32);
  fill<<<1, 32, 0, other>>>(data, 0);  // Loading a kernel may wait for the device.
  cudaDeviceSynchronize();
  const auto wait = [](void*) {
    while (!isOpen) std::this_thread::yield();
  };
  cudaLaunchHostFunc(held, wait, nullptr);
  fill<<<1, 32, 0, held>>>(data, 2);
  fill<<<1, 32, 0, other>>>(data, 1);
  cudaStreamSynchronize(other);
  isOpen = true;
  cudaStreamSynchronize(held);
  finish(data);
}
CASE(only_the_written_part_is_used) {
  int *data = nullptr, host[100], sum = 0;
  cudaMalloc(&data, sizeof host);
  cudaMemset(data, -1, 50 * sizeof(int));
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 50; ++i) sum += host[i];
  if (sum != -50) abort();
  cudaFree(data);
}
