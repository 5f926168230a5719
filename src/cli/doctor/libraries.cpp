#include <dlfcn.h>

#include "abi/libraries.h"
#include "cli/doctor/checkup.h"
#include "compiler/flags/sdk.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

struct Library {
  const char* file;  ///< In lib64.
  const char* title;
};

constexpr Library kOurLibraries[] = {
    {"libcudart_static.a", N_("the runtime")},
    {"libcudart.so.lockstep.1", N_("the shared runtime")},
    {"libcuda.a", N_("the driver API")},
    {"lockstep-device.bc", N_("device math")},
    {"liblockstep-cublas.so", "cuBLAS"},
    {"liblockstep-cufft.so", "cuFFT"},
    {"liblockstep-curand.so", "cuRAND"},
    {"clients/libnvrtc.so", "NVRTC"},
    {"liblockstep-timeline.so", N_("the profiler's timeline")},
    {"liblockstep_mpi.a", N_("device pointers for Open MPI")},
    {"liblockstep-openmp.so", "OpenMP"},
};

bool loads(const std::filesystem::path& library) {
  return dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
}

void examine(Checkup& checkup, const compiler::Toolkit& toolkit, const Library& library) {
  const std::filesystem::path file = toolkit.libraries() / library.file;
  if (!exists(file)) {
    checkup.error(tr("{0} is missing; build or install Lockstep again", file));
  } else if (file.extension() == ".so" && !loads(file)) {
    checkup.error(explainLoadFailure(library.file, dlerror()));
  } else {
    // TRANSLATORS: what a library is for, and its file.
    checkup.fact(tr("{0} ({1})", tr(library.title), library.file));
  }
}

}  // namespace

std::string explainLoadFailure(const std::string& what, const std::string& complaint) {
  // The loader says "[PROGRAM: ...: ]LIBRARY: cannot open shared object file: REASON".
  const size_t end = complaint.find(": cannot open shared object file");
  if (end == std::string::npos) return tr("{0} does not work: {1}", what, complaint);
  const std::string before = complaint.substr(0, end);
  const size_t colon = before.rfind(": ");
  const std::string library = colon == std::string::npos ? before : before.substr(colon + 2);
  if (library.ends_with(what) || contains(library, "liblockstep"))
    return tr("{0} is missing; build or install Lockstep again", library);
  return tr("{0} needs the library {1}, which is missing", what, library);
}

void examineLibraries(Checkup& checkup, const compiler::Toolkit& toolkit) {
  for (const Library& library : kOurLibraries) examine(checkup, toolkit, library);
  for (const abi::NumericalLibrary& library : abi::kNumericalLibraries) {
    if (!library.isOptional) continue;
    const std::string file = "liblockstep-" + std::string(library.prefix) + ".so";
    if (exists(toolkit.libraries() / file))
      examine(checkup, toolkit, {file.c_str(), library.title});
    else
      checkup.fact(compiler::explainMissingLibrary(library.prefix).value_or(""));
  }
  checkup.fact(exists(toolkit.cccl())
                   ? tr("Thrust, CUB and libcu++")
                   : tr("Thrust, CUB and libcu++ are not installed; `lockstep install-cccl` "
                        "installs them"));
}

}  // namespace lockstep::cli
