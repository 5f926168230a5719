// What a suite's host side needs of OpenCL. cuda_device.h offers the same.
// TWIN_PLATFORM is a part of the platform's name, TWIN_CL the kernels' file, TWIN_FLAGS its
// options.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#define LAUNCH(kernel, grid, block, ...) enqueue(#kernel, grid, block, __VA_ARGS__)

#define CHECK(call)                                               \
  do {                                                            \
    cl_int e = (call);                                            \
    if (e != CL_SUCCESS) {                                        \
      fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, e); \
      exit(2);                                                    \
    }                                                             \
  } while (0)

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_int err;

template <class T>
struct Dev {
  cl_mem p;
  size_t n;
  explicit Dev(size_t count) : n(count) {
    p = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(T), nullptr, &err);
    CHECK(err);
  }
  explicit Dev(const std::vector<T>& h) : Dev(h.size()) { set(h); }
  Dev(const Dev&) = delete;
  ~Dev() { CHECK(clReleaseMemObject(p)); }
  template <class U>
  cl_mem as() const {
    return p;
  }
  void set(const std::vector<T>& h) {
    CHECK(clEnqueueWriteBuffer(queue, p, CL_TRUE, 0, n * sizeof(T), h.data(), 0, nullptr, nullptr));
  }
  void fill(int byte) {
    T x;
    memset(&x, byte, sizeof x);
    CHECK(clEnqueueFillBuffer(queue, p, &x, sizeof x, 0, n * sizeof(T), 0, nullptr, nullptr));
  }
  std::vector<T> get() const {
    std::vector<T> h(n);
    CHECK(clEnqueueReadBuffer(queue, p, CL_TRUE, 0, n * sizeof(T), h.data(), 0, nullptr, nullptr));
    return h;
  }
};

static void finish() { CHECK(clFinish(queue)); }

using float4 = cl_float4;

struct dim3 {
  size_t x, y;
  dim3(size_t x, size_t y = 1) : x(x), y(y) {}
};

// name<<<grid, block>>>(args...)
template <class... A>
static void enqueue(const char* name, dim3 grid, dim3 block, A... args) {
  static std::map<std::string, cl_kernel> kernels;
  cl_kernel& k = kernels[name];
  if (!k) {
    k = clCreateKernel(program, name, &err);
    CHECK(err);
  }
  cl_uint i = 0;
  for (cl_int status : {clSetKernelArg(k, i++, sizeof args, &args)...}) CHECK(status);
  size_t global[] = {grid.x * block.x, grid.y * block.y}, local[] = {block.x, block.y};
  cl_uint dims = global[1] > 1 ? 2 : 1;
  CHECK(clEnqueueNDRangeKernel(queue, k, dims, nullptr, global, local, 0, nullptr, nullptr));
}

static void open_device() {
  const char* wanted = getenv("TWIN_PLATFORM") ? getenv("TWIN_PLATFORM") : "";
  cl_platform_id ids[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, ids, &count);
  cl_device_id device = nullptr;
  char name[256], version[256];
  for (cl_uint i = 0; i < std::min(count, 16u) && !device; i++) {
    CHECK(clGetPlatformInfo(ids[i], CL_PLATFORM_NAME, sizeof name, name, nullptr));
    if (strstr(name, wanted))
      CHECK(clGetDeviceIDs(ids[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  }
  if (!device) {
    fprintf(stderr, "none of %u OpenCL platforms has \"%s\" in its name\n", count, wanted);
    exit(2);
  }
  cl_uint units;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr));
  CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, nullptr));
  CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
  fprintf(stderr, "# %s, driver %s, %u compute units\n", name, version, units);
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
  CHECK(err);
  queue = clCreateCommandQueue(context, device, 0, &err);
  CHECK(err);
  const char* path = getenv("TWIN_CL") ? getenv("TWIN_CL") : "kernels.cl";
  std::ifstream file(path);
  if (!file) {
    fprintf(stderr, "cannot read %s (set TWIN_CL)\n", path);
    exit(2);
  }
  std::string source(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  program = clCreateProgramWithSource(context, 1, &text, nullptr, &err);
  CHECK(err);
  if (clBuildProgram(program, 1, &device, getenv("TWIN_FLAGS"), nullptr, nullptr) != CL_SUCCESS) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
    fprintf(stderr, "build failed:\n%s\n", log);
    exit(2);
  }
}
