// NVRTC and the driver's libraries, as a program uses them. NVIDIA's NVRTC passes this test too.
#define NVRTC_GET_TYPE_NAME 1
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>
#include <vector>

using Words = std::vector<const char*>;

int failures = 0;
#define EXPECT(...) \
  (failures += !(__VA_ARGS__) && std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__) > 0)

struct Program {
  explicit Program(const char* source, const Words& names = {}, const Words& headers = {}) {
    EXPECT(!nvrtcCreateProgram(&handle, source, "test.cu", names.size(), headers.data(),
                               names.data()));
  }
  ~Program() { EXPECT(!nvrtcDestroyProgram(&handle) && handle == nullptr); }

  nvrtcResult compile(const Words& options = {}) {
    return nvrtcCompileProgram(handle, options.size(), options.data());
  }

  template <class Size, class Get>
  std::string product(Size size, Get get) const {
    size_t bytes = 99;
    EXPECT(!size(handle, &bytes));
    std::string text(bytes, '?');
    EXPECT(!get(handle, text.data()));
    return text;
  }
  std::string ptx() const { return product(nvrtcGetPTXSize, nvrtcGetPTX); }
  std::string cubin() const { return product(nvrtcGetCUBINSize, nvrtcGetCUBIN); }
  std::string log() const { return product(nvrtcGetProgramLogSize, nvrtcGetProgramLog); }
  bool logs(const char* part) const { return log().find(part) != std::string::npos; }

  const char* lowered(const std::string& expression) const {
    const char* symbol = "";
    EXPECT(!nvrtcGetLoweredName(handle, expression.c_str(), &symbol));
    return symbol;
  }

  nvrtcProgram handle = nullptr;
};

int resultOf(CUfunction kernel) {
  CUdeviceptr output;
  void* arguments[] = {&output};
  int result = -1;
  EXPECT(!cuMemAlloc(&output, sizeof result));
  EXPECT(!cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(!cuMemcpyDtoH(&result, output, sizeof result) && !cuMemFree(output));
  return result;
}

void testHeadersOptionsAndNames() {
  // The program's own versions of standard names must clash with nothing.
  Program program(R"(
    #include "parts/one.h"
    #include <../up.h>
    #include </nowhere/absolute.h>
    typedef unsigned long long uint64_t;
    #define INT_MAX 7
    namespace std { template <class A, class B> struct is_same { static const int value = 0; }; }
    #if !defined(__CUDACC_RTC__) || defined(__GNUC__) || defined(__NVCC__) || defined(GONE)
    #error
    #endif
    namespace space { __constant__ int factor = 2; }
    static __constant__ int offset;
    template <class Unused> extern Unused onTheHost;
    struct Pair { int first, second; };
    template <class Number>
    __global__ void sum(Number* out) {
      const Pair pair = PAIR;
      int total = 0;
      for (int part : {kOne, kTen, kHundred, kForced}) total += std::move(part);
      assert(!isnan(sqrtf(total)));
      *out = space::factor * total + pair.second + offset + __CUDA_ARCH__ * 100;
    })",
                  {"parts/one.h", "../up.h", "/nowhere/absolute.h", "forced.h"},
                  {"const int kOne = 1;", "const int kTen = 10;", "const int kHundred = 100;",
                   "const int kForced = 1000;"});
  std::string type;
  EXPECT(!nvrtcGetTypeName<int>(&type));
  const std::string kernel = "sum<" + type + ">";
  const char* symbol;
  EXPECT(!nvrtcAddNameExpression(program.handle, kernel.c_str()));
  EXPECT(!nvrtcAddNameExpression(program.handle, "&space::factor"));
  EXPECT(nvrtcGetLoweredName(program.handle, kernel.c_str(), &symbol) ==
         NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT(!program.compile({"-arch=sm_90", "-DPAIR={3,4}", "-D", "GONE", "--undefine-macro=GONE",
                           "--pre-include=forced.h", "--std=c++14", "--fmad=false", "-lineinfo"}));
  EXPECT(program.log() == std::string(1, '\0') && program.ptx().back() == '\0');
  EXPECT(program.lowered(kernel) == std::string("_Z3sumIiEvPT_"));
  EXPECT(nvrtcGetLoweredName(program.handle, "sum<char>", &symbol) ==
         NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT(nvrtcAddNameExpression(program.handle, "sum<char>") ==
         NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  EXPECT(program.product(nvrtcGetLTOIRSize, nvrtcGetLTOIR).empty());

  CUlibrary library;
  CUkernel entry;
  CUdeviceptr factor, offset;
  const int three = 3;
  EXPECT(!cuLibraryLoadData(&library, program.cubin().data(), 0, 0, 0, 0, 0, 0));
  EXPECT(cuLibraryGetKernel(&entry, library, "sum") == CUDA_ERROR_NOT_FOUND);
  EXPECT(!cuLibraryGetKernel(&entry, library, program.lowered(kernel)));
  EXPECT(!cuLibraryGetGlobal(&factor, nullptr, library, program.lowered("&space::factor")));
  EXPECT(!cuMemcpyHtoD(factor, &three, sizeof three));
  EXPECT(!cuLibraryGetGlobal(&offset, nullptr, library, "offset"));
  EXPECT(!cuMemcpyHtoD(offset, &three, sizeof three));
  EXPECT(resultOf(CUfunction(entry)) == 93340);

  // Another context has variables of its own.
  CUcontext other;
  CUfunction function;
  EXPECT(!cuCtxCreate(&other, nullptr, 0, 0) && !cuKernelGetFunction(&function, entry));
  EXPECT(resultOf(function) == 92226);
  EXPECT(!cuCtxDestroy(other) && !cuLibraryUnload(library));
}

void testSeparateCompilation() {
  const char* caller = R"(
    __device__ int twice(int);
    extern "C" __global__ void kernel(int* out) { *out = twice(21); })";
  EXPECT(Program(caller).compile({"-arch=sm_80"}) == NVRTC_ERROR_COMPILATION);

  CUlinkState link;
  EXPECT(!cuLinkCreate(0, nullptr, nullptr, &link));
  for (const char* source : {caller, "int two = 2;\nint twice(int x) { return two * x; }"}) {
    Program program(source);
    EXPECT(!program.compile({"-rdc=true", "-default-device"}) && program.cubin().empty());
    std::string ptx = program.ptx();
    EXPECT(!cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size(), "part", 0, 0, 0));
  }
  void* image;
  CUmodule module;
  CUfunction kernel;
  EXPECT(!cuLinkComplete(link, &image, nullptr) && !cuModuleLoadData(&module, image));
  EXPECT(!cuModuleGetFunction(&kernel, module, "kernel") && resultOf(kernel) == 42);
  EXPECT(!cuLinkDestroy(link));
}

void testMistakes() {
  for (const char* option :
       {"-O3", "--ftz=maybe", "-rdc", "-arch=compute_52", "-arch=native", ""}) {
    Program program("");
    EXPECT(program.compile({option}) == NVRTC_ERROR_INVALID_OPTION && program.logs("error"));
  }
  Program broken("#include \"part.h\"\nint host() { return 1; }\nint counter;", {"part.h"},
                 {"__device__ int f() { return unknown; }"});
  EXPECT(broken.compile() == NVRTC_ERROR_COMPILATION && broken.ptx().size() == 1);
  EXPECT(broken.logs("part.h") && broken.logs("unknown"));
  EXPECT(broken.logs("test.cu") && broken.logs("int host()") && broken.logs("int counter"));
  EXPECT(Program("#include <stdio.h>").compile() == NVRTC_ERROR_COMPILATION);

  Program helper("__device__ int helper() { return 1; }");
  EXPECT(!nvrtcAddNameExpression(helper.handle, "helper"));
  EXPECT(helper.compile() == NVRTC_ERROR_COMPILATION && helper.logs("__global__"));

  nvrtcProgram none = nullptr;
  EXPECT(nvrtcCreateProgram(&none, "", "", 1, nullptr, nullptr) == NVRTC_ERROR_INVALID_INPUT);
  EXPECT(nvrtcCompileProgram(none, 0, nullptr) == NVRTC_ERROR_INVALID_PROGRAM);
  EXPECT(nvrtcGetErrorString(NVRTC_ERROR_CANCELLED) == std::string("NVRTC_ERROR_CANCELLED"));
}

void testOlderSignatures() {
  void* address;
  EXPECT(!cuGetProcAddress("cuCtxCreate", &address, 11000, 0, nullptr));
  CUcontext context;
  EXPECT(!reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(address)(&context, 0, 0));
  EXPECT(!cuCtxPopCurrent(nullptr) && !cuGetProcAddress("cuCtxGetDevice", &address, 13000, 0, 0));
  CUdevice device = -1;
  EXPECT(!reinterpret_cast<CUresult (*)(CUdevice*, CUcontext)>(address)(&device, context));
  EXPECT(device == 0 && !cuCtxDestroy(context));
}

int main() {
  int major = 0, minor = 0;
  if (const nvrtcResult result = nvrtcVersion(&major, &minor)) {
    std::printf("%s\n", nvrtcGetErrorString(result));
    return 1;
  }
  CUcontext context;
  EXPECT(!cuInit(0) && !cuCtxCreate(&context, nullptr, 0, 0));
  testHeadersOptionsAndNames();
  testSeparateCompilation();
  testMistakes();
  testOlderSignatures();
  std::printf("%d failures\n", failures);
}
