#include "compiler/flags/sdk.h"

#include "abi/libraries.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

struct SdkPart {
  const char* title;
  std::string_view headers;    ///< Beginnings of names, separated by spaces.
  std::string_view libraries;  ///< The same.
};

constexpr SdkPart kParts[] = {
    {"cuBLASXt", "cublasXt.h", ""},
    {"NVBLAS", "nvblas.h", "nvblas"},
    {"cuFFTW", "cufftw.h", "cufftw"},
    {N_("MTGP32 for kernels"), "curand_mtgp32", ""},
    {"cuSPARSELt", "cusparseLt", "cusparseLt"},
    {"cuSOLVERMg", "cusolverMg", "cusolverMg"},
    {N_("cuSOLVER for sparse matrices"), "cusolverSp cusolverRf", ""},
    {N_("cuDNN's graph API"), "cudnn_backend cudnn_frontend", ""},
    {"cuTENSOR", "cutensor", "cutensor"},
    {"cuFile", "cufile.h", "cufile"},
    {"CUPTI", "cupti", "cupti"},
    {N_("NCCL for kernels"), "nccl_device", ""},
    {"NPP", "npp.h nppi npps nppcore nppdefs", "nppc nppi npps"},
    {"nvJPEG", "nvjpeg", "nvjpeg"},
    {"nvJitLink", "nvJitLink.h", "nvJitLink"},
    {"libNVVM", "nvvm.h", "nvvm"},
    {N_("graphics interoperability"),
     "cuda_gl_interop.h cudaGL.h cuda_egl_interop.h cudaEGL.h cuda_vdpau cudaVDPAU cuda_d3d", ""},
    {N_("6-bit floats"), "cuda_fp6.h", ""},
    {N_("a part of NVIDIA's SDK"),
     "cuda_ nvml.h cublas cudnn cufft curand cusolver cusparse nccl.h cudaTypedefs cudaProfiler "
     "cccl/ crt/ cooperative_groups/ "
     "nvtx3/ "
     "nvperf_",
     ""},
};

std::optional<std::string> explain(std::string_view name, std::string_view SdkPart::* names,
                                   const std::string& request) {
  for (const SdkPart& part : kParts) {
    for (const std::string& beginning : split(part.*names, ' ')) {
      if (!name.starts_with(beginning)) continue;
      return tr("{0} needs {1}, which Lockstep does not provide", request, tr(part.title));
    }
  }
  return std::nullopt;
}

}  // namespace

bool isSdkFolder(const std::filesystem::path& folder) {
  std::error_code absent;
  const auto holds = [&](const char* name) { return exists(folder / name, absent); };
  if (!holds("crt/host_config.h") && !holds("libculibos.a") &&
      !(folder.filename() == "stubs" && holds("../libculibos.a"))) {
    return false;
  }
  // The SDK may be installed in, or linked into, folders that hold other libraries too.
  return !holds("stdio.h") && !holds("libc.so") && !equivalent(folder / "..", "/usr/local", absent);
}

bool isSdkHeaderInSystem(std::string_view path) {
  constexpr std::string_view kFolder = "/include/";
  if (!path.starts_with("/usr/include/") && !path.starts_with("/usr/local/include/")) return false;
  std::string_view name = path.substr(path.find(kFolder) + kFolder.size());
  if (const size_t slash = name.find('/'); name.substr(0, slash).ends_with("-linux-gnu")) {
    name.remove_prefix(slash + 1);
  }
  return explainMissingHeader(name).has_value();
}

std::optional<std::string> explainMissingHeader(std::string_view name) {
  if (isOneOf(name.substr(0, name.find('/') + 1), {"thrust/", "cub/", "cuda/", "nv/"})) {
    return tr(
        "<{0}> is not among the installed headers of Thrust, CUB and libcu++; "
        "`lockstep install-cccl` installs them",
        name);
  }
  return explain(name, &SdkPart::headers, "<" + std::string(name) + ">");
}

std::optional<std::string> explainMissingCall(std::string_view name) {
  const abi::NumericalLibrary* library = abi::libraryOf(name);
  if (library == nullptr || !library->isOptional) return std::nullopt;
  return tr("Lockstep's {0} has no `{1}`; docs/compatibility.md lists what it has", library->title,
            name);
}

std::optional<std::string> explainMissingLibrary(std::string_view name) {
  for (const abi::NumericalLibrary& library : abi::kNumericalLibraries) {
    if (library.isOptional && name == library.prefix)
      return tr("{0} is not installed; the package lockstep-cuda-libraries has it", library.title);
  }
  return explain(name, &SdkPart::libraries, "-l" + std::string(name));
}

}  // namespace lockstep::compiler
