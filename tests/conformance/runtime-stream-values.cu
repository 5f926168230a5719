// link: -lcuda
// Streams write words and wait for them, singly, in batches and in graphs.
#include <cuda.h>

#include <cstdio>

#define SHOW(...) printf("%s -> %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

static CUstreamBatchMemOpParams step(CUstreamBatchMemOpType type, CUdeviceptr word,
                                     unsigned value) {
  CUstreamBatchMemOpParams made = {};
  made.writeValue.operation = type;
  made.writeValue.address = word;
  made.writeValue.value64 = value;
  return made;
}

int main() {
  cudaStream_t stream, other;
  int *digits, *managed, pageable = 0, supported = 0;
  volatile unsigned long long* words;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaMallocHost(&digits, sizeof(int));
  cudaMallocManaged(&managed, sizeof(int));
  cudaMallocHost((void**)&words, 2 * sizeof *words);
  const CUdeviceptr first = (CUdeviceptr)words, second = first + 8;
  cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, 0);
  printf("supported: %d\n", supported);

  SHOW(cuStreamWriteValue32(stream, first + 2, 1, 0));
  SHOW(cuStreamWriteValue64(stream, first + 4, 1, 0));
  SHOW(cuStreamWriteValue32(stream, (CUdeviceptr)&pageable, 1, 0));
  SHOW(cuStreamWriteValue32(stream, (CUdeviceptr)managed, 1, 0));
  SHOW(cuStreamWriteValue32(stream, first, 1, 2));
  SHOW(cuStreamWaitValue32(stream, first, 1, 4));
  SHOW(cuStreamWaitValue32(stream, first, 1, CU_STREAM_WAIT_VALUE_FLUSH));

  // The word first fails each test, and then passes it.
  const struct {
    unsigned test, value, before, after;
  } waits[] = {{CU_STREAM_WAIT_VALUE_GEQ, 0xfffffff0, 0xffffffe0, 3},
               {CU_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
               {CU_STREAM_WAIT_VALUE_AND, 6, 9, 4},
               {CU_STREAM_WAIT_VALUE_NOR, 0xfffffff0, 15, 7}};
  for (const auto& wait : waits) {
    words[0] = wait.before;
    cuStreamWaitValue32(stream, first, wait.value, wait.test);
    const int early = cudaStreamQuery(stream);
    words[0] = wait.after;
    printf("test %u: %d, then %d\n", wait.test, early, (int)cudaStreamSynchronize(stream));
  }

  *digits = words[0] = words[1] = 0;
  append<<<1, 1, 0, stream>>>(digits, 1);
  cudaStreamSynchronize(stream);
  CUstreamBatchMemOpParams steps[] = {step(CU_STREAM_MEM_OP_WAIT_VALUE_64, first, 7),
                                      step(CU_STREAM_MEM_OP_WRITE_VALUE_32, second, 8)};
  SHOW(cuStreamBatchMemOp(stream, 2, steps, 1));
  SHOW(cuStreamBatchMemOp(stream, 0, steps, 0));
  SHOW(cuStreamBatchMemOp(stream, 2, steps, 0));
  append<<<1, 1, 0, stream>>>(digits, 3);
  append<<<1, 1, 0, other>>>(digits, 2);
  SHOW(cuStreamWriteValue64(other, first, 1ull << 40, 0));
  cudaStreamSynchronize(stream);
  printf("%d, %llu, %llu\n", *digits, words[0], words[1]);

  CUgraph graph;
  CUgraphNode node, later;
  CUgraphNodeType type;
  CUgraphExec exec;
  CUDA_BATCH_MEM_OP_NODE_PARAMS batch;
  size_t count = 1;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cuStreamWriteValue32(stream, second, 9, 0);
  cudaStreamEndCapture(stream, &graph);
  cuGraphGetNodes(graph, &node, &count);
  cuGraphNodeGetType(node, &type);
  SHOW(cuGraphBatchMemOpNodeGetParams(node, &batch));
  printf("type %d, %u step, value %u\n", (int)type, batch.count,
         batch.paramArray[0].writeValue.value);
  steps[0] = step(CU_STREAM_MEM_OP_WRITE_VALUE_64, first, 10);
  batch.paramArray = steps;
  SHOW(cuGraphAddBatchMemOpNode(&later, graph, &node, 1, &batch));
  cuGraphInstantiate(&exec, graph, 0);
  steps[0].writeValue.value64 = 11;
  SHOW(cuGraphExecBatchMemOpNodeSetParams(exec, later, &batch));
  cuGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  printf("%llu, %llu\n", words[0], words[1]);
}
