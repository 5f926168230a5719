// Small pieces of work for the cases about streams, graphs and the host.
#pragma once

#include "cases.h"

__global__ void fill(int* data, int value) { data[threadIdx.x] = value; }
__global__ void copy(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x] + 1; }

inline int* pinnedZeros(int count) {
  int* data = nullptr;
  cudaMallocHost(&data, count * sizeof(int));
  memset(data, 0, count * sizeof(int));
  return data;
}

/// Non-blocking streams may use them at once.
inline int* settledZeros(int count) {
  int* data = zeros(count);
  cudaDeviceSynchronize();
  return data;
}

inline void follow(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event);
  cudaEventDestroy(event);
}

inline void runGraph(cudaGraph_t graph, cudaStream_t stream, int times = 1) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < times; ++i) cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

inline void runCaptured(cudaStream_t stream, int times = 1) {
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  runGraph(graph, stream, times);
}

inline cudaTextureObject_t textureOf(int* data, int count) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {data, cudaCreateChannelDesc<int>(), count * sizeof(int)};
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

__global__ void fetch(cudaTextureObject_t texture, int* to) {
  to[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);
}
