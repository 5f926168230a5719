// The default streams' implicit order, events, host functions, and graphs built and captured.
#include <atomic>
#include <thread>

#include "show.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

// Holds up a stream until it is opened.
struct Gate {
  std::atomic<bool> open{false};
  explicit Gate(cudaStream_t stream) { cudaLaunchHostFunc(stream, wait, this); }
  static void wait(void* gate) {
    while (!((Gate*)gate)->open) std::this_thread::yield();
  }
};

static int* digits;
static cudaStream_t blocking, independent;

static int takeDigits() {
  int value = 0;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, digits, sizeof value, cudaMemcpyDeviceToHost);
  cudaMemset(digits, 0, sizeof value);
  cudaDeviceSynchronize();
  return value;
}

static void streams() {
  cudaStream_t other;
  unsigned flags = 9;
  int least = 1, greatest = 1, value = 1;
  SHOW(cudaStreamCreateWithFlags(&other, 2));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  SHOW(cudaStreamCreateWithPriority(&other, cudaStreamNonBlocking, -100));
  cudaStreamGetPriority(other, &value);
  cudaStreamGetFlags(other, &flags);
  printf("priorities %d to %d, got %d, flags %u\n", least, greatest, value, flags);
  SHOW(cudaStreamGetDevice(other, &value));
  VALUE(value);
  SHOW(cudaStreamCopyAttributes(other, blocking));
  cudaGetLastError();

  append<<<1, 1>>>(digits, 0);  // Loading a kernel may wait for the device.
  cudaDeviceSynchronize();
  Gate gate(blocking);
  append<<<1, 1, 0, blocking>>>(digits, 2);
  append<<<1, 1>>>(digits, 3);
  append<<<1, 1, 0, cudaStreamPerThread>>>(digits, 4);
  append<<<1, 1, 0, independent>>>(digits, 1);
  SHOW(cudaStreamSynchronize(independent));
  SHOW(cudaStreamQuery(blocking));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaStreamQuery(cudaStreamPerThread));
  SHOW(cudaGetLastError());
  gate.open = true;
  VALUE(takeDigits());

  append<<<1, 1, 0, other>>>(digits, 7);
  SHOW(cudaStreamDestroy(other));
  VALUE(takeDigits());

  static cudaError_t seen = cudaErrorUnknown, inside = cudaErrorUnknown;
  const auto callback = [](cudaStream_t stream, cudaError_t status, void*) {
    seen = stream == blocking ? status : cudaErrorUnknown;
    inside = cudaStreamQuery(independent);
  };
  SHOW(cudaStreamAddCallback(blocking, callback, nullptr, 1));
  SHOW(cudaStreamAddCallback(blocking, callback, nullptr, 0));
  SHOW(cudaLaunchHostFunc(blocking, nullptr, nullptr));
  cudaStreamSynchronize(blocking);
  SHOW(seen);
  SHOW(inside);
}

static void events() {
  cudaEvent_t start, stop, untimed;
  float milliseconds = 0;
  SHOW(cudaEventCreateWithFlags(&start, 0x80));
  SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
  cudaEventCreate(&start);
  cudaEventCreate(&stop, cudaEventBlockingSync);
  cudaEventCreate(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventSynchronize(stop));
  SHOW(cudaStreamWaitEvent(blocking, stop));
  SHOW(cudaStreamWaitEvent(blocking, stop, 8));
  cudaEventRecord(start, blocking);
  cudaEventRecord(untimed, blocking);
  Gate gate(blocking);
  cudaEventRecord(stop, blocking);
  cudaGetLastError();
  SHOW(cudaEventQuery(stop));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(cudaGetLastError());
  gate.open = true;
  cudaEventSynchronize(stop);
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
  SHOW(cudaEventElapsedTime(nullptr, start, stop));
  SHOW(cudaEventElapsedTime(&milliseconds, stop, start));
  VALUE(milliseconds <= 0);
}

static void builtGraph() {
  static int result, doubled;
  cudaGraph_t graph, clone;
  cudaGraphNode_t clear, first, second, copy, host, found;
  cudaGraphExec_t exec;
  cudaGraphNodeType type;
  size_t count = 0;
  int digit = 1;
  void* arguments[] = {&digits, &digit};
  SHOW(cudaGraphCreate(&graph, 1));
  cudaGraphCreate(&graph, 0);
  cudaMemsetParams fill = {digits, 0, 9, 4, 1, 1};
  SHOW(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &fill));
  cudaKernelNodeParams launch = {(void*)append, dim3(1), dim3(1), 0, arguments, nullptr};
  SHOW(cudaGraphAddKernelNode(&first, graph, &clear, 1, &launch));
  digit = 2;
  cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
  any.kernel.func = (void*)append;
  any.kernel.gridDim = any.kernel.blockDim = dim3(1);
  any.kernel.kernelParams = arguments;
  SHOW(cudaGraphAddNode(&second, graph, &first, nullptr, 1, &any));
  SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &second, 1, &result, digits, 4,
                                cudaMemcpyDeviceToHost));
  cudaHostNodeParams twice = {[](void*) { doubled = 2 * result; }, nullptr};
  SHOW(cudaGraphAddHostNode(&host, graph, &copy, 1, &twice));
  SHOW(cudaGraphAddDependencies(graph, &clear, &first, nullptr, 1));
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count);
  VALUE(count);
  cudaGraphNodeGetType(copy, &type);
  VALUE(type);
  cudaKernelNodeParams held = {};
  SHOW(cudaGraphKernelNodeGetParams(first, &held));
  VALUE(held.func == (void*)append && *(int*)held.kernelParams[1] == 1);
  SHOW(cudaGraphKernelNodeGetParams(copy, &held));
  cudaMemcpy3DParms box = {};
  SHOW(cudaGraphMemcpyNodeGetParams(copy, &box));
  VALUE(box.srcPtr.ptr == digits && box.dstPtr.ptr == &result && box.extent.width == 4);
  VALUE(box.kind);

  SHOW(cudaGraphInstantiate(&exec, graph));
  const auto run = [&] {
    cudaGraphLaunch(exec, blocking);
    cudaStreamSynchronize(blocking);
    return doubled;
  };
  VALUE(run());
  digit = 5;
  SHOW(cudaGraphExecKernelNodeSetParams(exec, first, &launch));
  VALUE(run());
  SHOW(cudaGraphNodeSetEnabled(exec, second, 0));
  VALUE(run());

  cudaGraphExecUpdateResultInfo info;
  cudaGraphClone(&clone, graph);
  cudaGraphNodeFindInClone(&found, host, clone);
  SHOW(cudaGraphDestroyNode(found));
  SHOW(cudaGraphExecUpdate(exec, clone, &info));
  VALUE(info.result);
  SHOW(cudaGraphAddDependencies(graph, &host, &clear, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, graph));
  takeDigits();
}

static void capturedGraph() {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec;
  cudaEvent_t fork;
  cudaStreamCaptureStatus status;
  int* scratch;
  size_t count = 0;
  cudaEventCreate(&fork);
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(blocking, &graph));

  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  SHOW(cudaMallocAsync(&scratch, 4, blocking));
  cudaMemsetAsync(scratch, 0, 4, blocking);
  append<<<1, 1, 0, blocking>>>(scratch, 6);
  cudaMemcpy2DAsync(digits, 4, scratch, 4, 4, 1, cudaMemcpyDeviceToDevice, blocking);
  SHOW(cudaFreeAsync(scratch, blocking));
  SHOW(cudaStreamGetCaptureInfo(blocking, &status, nullptr, &graph));
  cudaGraphGetNodes(graph, nullptr, &count);
  VALUE(count);
  SHOW(cudaStreamEndCapture(blocking, &graph));
  cudaGraphInstantiate(&exec, graph);
  SHOW(cudaGraphLaunch(exec, independent));
  SHOW(cudaGraphLaunch(exec, independent));
  VALUE(takeDigits());

  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  SHOW(cudaMalloc(&scratch, 4));
  cudaStreamIsCapturing(blocking, &status);
  VALUE(status);
  SHOW(cudaMemsetAsync(digits, 0, 4, blocking));
  SHOW(cudaStreamEndCapture(blocking, &graph));
  VALUE(graph == nullptr);

  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeRelaxed);
  SHOW(cudaMalloc(&scratch, 4));
  SHOW(cudaMemsetAsync(digits, 0, 4, 0));
  SHOW(cudaStreamEndCapture(blocking, &graph));

  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, blocking);
  cudaStreamWaitEvent(independent, fork);
  append<<<1, 1, 0, independent>>>(digits, 1);
  SHOW(cudaStreamEndCapture(blocking, &graph));
}

int main() {
  cudaMalloc(&digits, sizeof *digits);
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
  takeDigits();
  streams();
  events();
  builtGraph();
  capturedGraph();
}
