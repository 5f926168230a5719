#include <cstdlib>

#include "cli/doctor/checkup.h"
#include "compiler/build/host_tools.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgram = R"(#include <stdio.h>
__global__ void twice(int* value) { *value *= 2; }
int main() {
  int value = 21, *copy;
  cudaMalloc(&copy, sizeof value);
  cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
  twice<<<1, 1>>>(copy);
  cudaMemcpy(&value, copy, sizeof value, cudaMemcpyDeviceToHost);
  cudaDeviceProp device;
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&device, 0);
  puts(error == cudaSuccess ? device.name : cudaGetErrorName(error));
  return value != 42;
})";

struct Outcome {
  bool succeeded;
  std::string output;  ///< Of both streams.

  std::string firstLine() const { return output.substr(0, output.find('\n')); }
};

Outcome attempt(const Strings& command) {
  const TemporaryFolder folder;
  const fs::path log = folder.path() / "log";
  Strings joined = {"/bin/sh", "-c", "exec \"$@\" >&2", "sh"};
  append(joined, command);
  const int status = Process(joined, {.errors = log}).wait();
  return {status == EXIT_SUCCESS, std::string(trim(readFile(log)))};
}

bool examineTool(Checkup& checkup, const fs::path& tool, const Strings& flags) {
  if (!exists(tool)) {
    checkup.error(tr("{0} is missing; build or install Lockstep again", tool));
    return false;
  }
  Strings command = {tool};
  append(command, flags);
  const Outcome version = attempt(command);
  if (version.succeeded)
    checkup.fact(version.firstLine());
  else
    checkup.error(explainLoadFailure(tool.filename(), version.output));
  return version.succeeded;
}

void examineNvcc(Checkup& checkup, const compiler::Toolkit& toolkit) {
  const std::string cure = "eval \"$(" + shellText({toolkit.root / "bin/lockstep"}) + " env)\"";
  const auto first = findOnPath("nvcc");
  std::error_code absent;
  if (!first) {
    checkup.fact(tr("no nvcc is on the PATH. For Make and CMake projects: {0}", cure));
  } else if (equivalent(*first, toolkit.root / "bin/nvcc", absent)) {
    checkup.fact(tr("the nvcc on the PATH is Lockstep's"));
  } else {
    checkup.warning(
        tr("another nvcc, {0}, comes first on the PATH, so Make and CMake will not build with "
           "this Lockstep. To change that: {1}",
           *first, cure));
  }
}

/// It gets no help in finding the CPU device, like any program that the user builds.
void buildAndRun(Checkup& checkup, const compiler::Toolkit& toolkit) {
  const TemporaryFolder folder;
  const fs::path source = folder.path() / "small.cu", program = folder.path() / "small";
  writeFile(source, kProgram);
  const Outcome built = attempt({toolkit.root / "bin/lockstep", "cc", source, "-o", program});
  if (!built.succeeded)
    return checkup.error(tr("a small program does not build: {0}", built.output));
  const Outcome ran = attempt({program});
  if (!ran.succeeded)
    return checkup.error(tr("a small program builds, but fails: {0}", ran.output));
  checkup.fact(tr("a small program builds, and runs on {0}", ran.output));
}

}  // namespace

void examineCompiler(Checkup& checkup, const compiler::Toolkit& toolkit) {
  const bool hasFrontend =
      examineTool(checkup, toolkit.frontend(), {"-v", "-fsyntax-only", "-x", "c", "/dev/null"});
  const bool hasLinker = examineTool(checkup, toolkit.linkerFolder() / "ld", {"--version"});
  if (compiler::hasGcc())
    examineTool(checkup, *findOnPath("g++"), {"--version"});
  else
    checkup.fact(
        tr("there is no g++, so programs use the toolkit's own C and C++ libraries, and none of "
           "this machine's"));
  examineNvcc(checkup, toolkit);
  for (const char* name : {"LOCKSTEP_DEVICE", "LOCKSTEP_HOME", "CUDA_VISIBLE_DEVICES",
                           "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    if (const auto value = environmentText(name)) checkup.fact(tr("{0} is '{1}'", name, *value));
  }
  if (!hasFrontend || !hasLinker) return;
  buildAndRun(checkup, toolkit);
}

}  // namespace lockstep::cli
