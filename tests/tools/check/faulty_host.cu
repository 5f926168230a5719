// Each case has one fault in how the host uses the device. The comment on its line names the kind.
#include <algorithm>

#include "work.h"

__constant__ int limits[4];
__device__ int counter;

CASE(pitched_copy_with_a_row_too_many) {
  int *data, host[5][8] = {};
  size_t pitch;
  cudaMallocPitch(&data, &pitch, 32, 4);
  cudaMemcpy2D(data, pitch, host, 32, 32, 5, cudaMemcpyHostToDevice);  // out-of-bounds
}
CASE(memset_from_the_middle) {
  cudaMemset(zeros(8) + 4, 0, 32);  // out-of-bounds
}
CASE(copy_past_a_symbol) {
  int host[5] = {};
  cudaMemcpyToSymbol(limits, host, sizeof host);  // out-of-bounds
}
CASE(refused_copy_ends_the_program) {
  int host[8];
  if (cudaMemcpy(host, zeros(4), 32, cudaMemcpyDeviceToHost) != cudaSuccess) exit(2);  // out-of-bounds
}
void complain(cudaError_t status) {
  if (status != cudaSuccess) puts(cudaGetErrorString(status));
}
CASE(refused_copy_is_only_logged) {
  int host[8];
  complain(cudaMemcpy(host, zeros(4), 32, cudaMemcpyDeviceToHost));  // out-of-bounds
}
CASE(copy_from_a_short_array) {
  int host[8] = {};
  cudaMemcpy(zeros(16), host, 64, cudaMemcpyHostToDevice);  // out-of-bounds
}
CASE(malloc_without_sizeof) {
  void* host = malloc(16);
  cudaMemcpy(zeros(16), host, 64, cudaMemcpyHostToDevice);  // out-of-bounds
}
CASE(host_past_managed_memory) {
  int* data;
  cudaMallocManaged(&data, 40);
  for (int i = 0; i <= 10; ++i) data[i] = i;  // out-of-bounds
}

CASE(used_after_its_queued_free) {
  cudaStream_t stream = newStream();
  int* data;
  cudaMallocAsync(&data, 128, stream);
  cudaFreeAsync(data, stream);
  fill<<<1, 32, 0, stream>>>(data, 1);  // use-after-free
  cudaStreamSynchronize(stream);
}
CASE(graph_outlives_its_buffer) {
  cudaStream_t stream = newStream();
  int* data = zeros(32);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  fill<<<1, 32, 0, stream>>>(data, 1);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaFree(data);  // use-after-free
  runGraph(graph, stream);
}
CASE(texture_outlives_its_buffer) {
  int* data = zeros(32);
  const cudaTextureObject_t texture = textureOf(data, 32);
  cudaFree(data);  // use-after-free
  fetch<<<1, 32>>>(texture, zeros(32));
}
CASE(used_after_a_reset) {
  int* data = zeros(32);
  cudaDeviceReset();
  fill<<<1, 32>>>(data, 1);  // use-after-free
}
CASE(managed_deleted) {
  int* data;
  cudaMallocManaged(&data, 4);
  delete data;  // invalid-free
}
CASE(queued_free_twice) {
  int* data;
  cudaMallocAsync(&data, 4, nullptr);
  cudaFreeAsync(data, nullptr);
  cudaFreeAsync(data, nullptr);  // invalid-free
}
CASE(symbol_freed) {
  void* address;
  cudaGetSymbolAddress(&address, counter);
  cudaFree(address);  // invalid-free
}
CASE(pool_memory_kept) {
  int* data;
  cudaMallocAsync(&data, 4, nullptr);  // leak
}

CASE(symbol_by_its_host_address) {
  fill<<<1, 1>>>(&counter, 1);  // host-pointer
}
CASE(unregistered_again) {
  std::vector<int> host(32);
  cudaHostRegister(host.data(), 128, cudaHostRegisterDefault);
  cudaHostUnregister(host.data());
  fill<<<1, 32>>>(host.data(), 1);  // host-pointer
}
CASE(symbol_read_on_the_host) {
  printf("%d\n", counter);  // device-pointer
}
CASE(sorted_on_the_host) {
  int* data = zeros(8);
  std::sort(data, data + 8);  // device-pointer
}

CASE(rows_never_copied) {
  int *data, host[2][8] = {};
  cudaMalloc(&data, 128);
  cudaMemcpy2D(data, 64, host, 32, 32, 2, cudaMemcpyHostToDevice);
  copy<<<1, 32>>>(data, zeros(32));  // uninitialized
}
CASE(unwritten_passes_through_copies) {
  int *pinned, *data = zeros(32);
  cudaMallocHost(&pinned, 128);  
  cudaMemcpy(data, pinned, 128, cudaMemcpyHostToDevice);
  copy<<<1, 32>>>(data, zeros(32));  // uninitialized
}

CASE(two_streams_share_scratch) {
  int *scratch = settledZeros(32), *out = settledZeros(32);
  fill<<<1, 32, 0, newStream()>>>(scratch, 1);
  copy<<<1, 32, 0, newStream()>>>(scratch, out);  // stream-race
}
CASE(overwritten_while_a_kernel_reads) {
  int *in = settledZeros(64), *out = settledZeros(64);
  copy<<<1, 64, 0, newStream()>>>(in, out);
  cudaMemsetAsync(in + 60, 1, 4, newStream());  // stream-race
}
CASE(legacy_memset_and_a_non_blocking_stream) {
  int* data = settledZeros(32);
  cudaMemset(data, 0, 128);  // stream-race
  fill<<<1, 32, 0, newStream()>>>(data, 1);
}
CASE(waits_for_the_wrong_stream) {
  int *data = settledZeros(32), *pinned = pinnedZeros(32);
  cudaMemcpyAsync(pinned, data, 128, cudaMemcpyDeviceToHost, newStream());
  cudaStreamSynchronize(newStream());
  printf("%d\n", pinned[0]);  // stream-race
}
CASE(branches_of_a_capture) {
  cudaStream_t main = newStream(), side = newStream();
  int *data = settledZeros(32), *out = settledZeros(32);
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  follow(side, main);
  fill<<<1, 32, 0, main>>>(data, 1);
  copy<<<1, 32, 0, side>>>(data, out);  // stream-race
  follow(main, side);
  runCaptured(main);
}
CASE(nodes_without_an_edge) {
  int *data = settledZeros(32), *out = settledZeros(32);
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphCreate(&graph, 0);
  const cudaMemsetParams clear = {data, 0, 1, 4, 32, 1};
  cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &clear);  // stream-race
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, out, data, 128, cudaMemcpyDefault);
  runGraph(graph, newStream());
}
void showFirst(void* data) {
  printf("%d\n", *static_cast<int*>(data));  // stream-race
}
CASE(host_function_in_another_stream) {
  int *data = settledZeros(32), *pinned = pinnedZeros(32);
  cudaMemcpyAsync(pinned, data, 128, cudaMemcpyDeviceToHost, newStream());
  cudaLaunchHostFunc(newStream(), showFirst, pinned);
  cudaDeviceSynchronize();
}
__global__ void readsItsChild(int* data) {
  fill<<<1, 32>>>(data, 1);
  data[32] = data[0];  // race
}
CASE(parent_does_not_wait) { launch(readsItsChild, 1, 1); }

CASE(destroyed_event_and_a_newer_one) {
  cudaEvent_t old, newer;
  cudaEventCreate(&old);
  cudaEventDestroy(old);
  cudaEventCreate(&newer);
  cudaEventRecord(old);  // api-error
}
CASE(destroyed_texture) {
  const cudaTextureObject_t texture = textureOf(zeros(32), 32);
  cudaDestroyTextureObject(texture);
  fetch<<<1, 32>>>(texture, zeros(32));  // api-error
}
CASE(launch_error_cleared_unseen) {
  fill<<<0, 32>>>(zeros(32), 1);  // api-error
  cudaGetLastError();
}
CASE(too_much_shared_memory) {
  fill<<<1, 32, 64 << 10>>>(zeros(32), 1);  // api-error
  printf("%d\n", cudaDeviceSynchronize());
}
cudaError_t allocateTooMuch(void** pointer) { return cudaMalloc(pointer, size_t{1} << 50); }
CASE(wrappers_status_dropped) {
  void* huge;
  allocateTooMuch(&huge);  // api-error
}

CASE(wrong_buffer_after_the_swaps) {
  int *from = zeros(32), *to = zeros(32);
  for (int step = 0; step < 3; ++step) {
    copy<<<1, 32>>>(from, to);  // lost-result
    std::swap(from, to);
  }
  finish(to);
  cudaFree(from);
}
__global__ void fillBoth(int* a, int* b) { a[threadIdx.x] = b[threadIdx.x] = 1; }
CASE(second_output_forgotten) {
  int* first = zeros(32);
  int* second = zeros(32);
  fillBoth<<<1, 32>>>(first, second);  // lost-result
  finish(first);
  cudaFree(second);
}
CASE(copied_the_wrong_way) {
  int *data = zeros(32), host[32] = {};
  fill<<<1, 32>>>(data, 1);  // lost-result
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  finish(data);
}
