#include "compiler/build/clang_flags.h"

#include "compiler/build/host_tools.h"
#include "compiler/flags/sdk.h"

namespace lockstep::compiler {
namespace {

/// Makefiles often name NVIDIA's header folder, or ours. Ours must stay a system folder.
bool namesToolkitHeaders(const std::string& flag, const Toolkit& toolkit) {
  for (const std::string_view prefix : {"-I", "-isystem"}) {
    if (!flag.starts_with(prefix)) continue;
    const std::filesystem::path folder = flag.substr(prefix.size());
    std::error_code absent;
    return isSdkFolder(folder) || equivalent(folder, toolkit.headers(), absent);
  }
  return false;
}

Strings preprocessorFlags(const Session& session) {
  Strings flags = {"-isystem",
                   session.toolkit.headers(),
                   "-isystem",
                   session.toolkit.cccl(),
                   "-D__NVCC__",
                   "-D__CUDACC_VER_MAJOR__=13",
                   "-D__CUDACC_VER_MINOR__=0",
                   "-D__CUDACC_VER_BUILD__=0",
                   "-D__LOCKSTEP__"};
  for (const std::string& flag : session.options.preprocessorFlags) {
    if (!namesToolkitHeaders(flag, session.toolkit)) flags.push_back(flag);
  }
  return flags;
}

std::string standardFlag(const Options& options) {
  // Our headers need C++11.
  return "-std=gnu++" + (options.standard == "c++03" ? "11" : options.standard.substr(3));
}

Strings dialectFlags(Pass pass) {
  // Real programs rely on these, and without them clang silently computes something else.
  Strings flags = {"-fno-strict-aliasing", "-fno-finite-loops", "-fno-strict-return"};
  // Host code checks results such as `out[i] == i * i` that overflow, and gcc lets them wrap.
  if (pass != Pass::Device) flags.emplace_back("-fwrapv");
  // Errors in clang, but not in nvcc or gcc.
  append(flags, {"-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
                 "-Wno-vla-cxx-extension", "-Wno-cuda-compat", "-Wno-error=return-mismatch",
                 "-Wno-error=non-pod-varargs", "-Wno-error=address-of-temporary",
                 "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr",
                 "-Wno-error=parentheses"});
  if (pass == Pass::C) {
    append(flags, {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
                   "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
                   "-Wno-error=incompatible-function-pointer-types"});
  }
  // The front end shows fewer, but clang also counts those that follow from one mistake.
  flags.emplace_back("-ferror-limit=100");
  // Host flags are written for gcc, and include those for the linker.
  append(flags, {"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument",
                 "-Wno-ignored-optimization-argument", "-Wno-pass-failed"});
  return flags;
}

/// clang would list only the architecture of this pass.
Strings architectureFlags(const Session& session, size_t architecture) {
  std::set<std::string> all;
  for (const std::string& number : session.architectures) all.insert(number.substr(0, 2) + "0");
  Strings flags = {"--cuda-gpu-arch=sm_" + session.architectures[architecture], "-Xclang",
                   "-U__CUDA_ARCH_LIST__", "-Xclang",
                   "-D__CUDA_ARCH_LIST__=" + join({all.begin(), all.end()}, ",")};
  if (session.architectures[architecture] == "90a")
    append(flags, {"-D__CUDA_ARCH_SPECIFIC__=900", "-D__CUDA_ARCH_FAMILY_SPECIFIC__=900"});
  return flags;
}

Strings cudaFlags(const Session& session) {
  const Options& options = session.options;
  Strings flags = {"-nocudainc", "-nocudalib", "--cuda-path=/dev/null", "--no-offload-new-driver",
                   "-D__CUDACC__",
                   // Without a version, clang emits the launch calls of CUDA 9.0.
                   "-Xclang", "-target-sdk-version=12.0"};
  if (options.relocatable) append(flags, {"-fgpu-rdc", "-D__CUDACC_RDC__"});
  if (options.fastMath) flags.emplace_back("-D__USE_FAST_MATH__");
  if (options.flushDenormals.value_or(options.fastMath)) flags.emplace_back("-D__CUDA_FTZ");
  if (options.deviceDebug) flags.emplace_back("-D__CUDACC_DEBUG__");
  if (options.extendedLambdas) flags.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
  if (options.relaxedConstexpr) flags.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  return flags;
}

/// The device pass parses host code too, so it needs the host flags that change the language.
Strings languageFlagsOfHost(const Strings& hostFlags) {
  Strings flags;
  for (size_t i = 0; i < hostFlags.size(); ++i) {
    const std::string& flag = hostFlags[i];
    if (isOneOf(flag, {"-D", "-U", "-I", "-isystem", "-include"}) && i + 1 < hostFlags.size()) {
      append(flags, {flag, hostFlags[++i]});
    } else if (flag == "-fopenmp") {
      flags.emplace_back("-D_OPENMP=201511");
    } else if (isOneOf(flag.substr(0, 2), {"-D", "-U", "-I", "-W"}) || flag.starts_with("-std=") ||
               flag.starts_with("-isystem") || flag.ends_with("signed-char") ||
               isOneOf(flag, {"-w", "-fms-extensions", "-fno-exceptions", "-fno-rtti"})) {
      flags.push_back(flag);
    }
  }
  flags.emplace_back("-Wno-unknown-pragmas");
  return flags;
}

Strings deviceFlags(const Session& session) {
  const Options& options = session.options;
  Strings flags = {"--cuda-device-only", "--cuda-feature=+ptx80",
                   options.deviceDebug ? "-O1" : "-O3", "-gline-directives-only"};
  // Comments quote file names, line breaks and all.
  flags.emplace_back("-fno-verbose-asm");
  // No library converts between floats and 128-bit integers there.
  append(flags, {"-mllvm", "-expand-fp-convert-bits=64"});
  // A call that stays keeps the caller's arrays in local memory, so nvcc inlines nearly everything.
  if (!options.deviceDebug) append(flags, {"-mllvm", "-inline-threshold=2000"});
  if (options.flushDenormals.value_or(options.fastMath)) {
    flags.emplace_back("-fgpu-flush-denormals-to-zero");
  }
  if (!options.preciseDivision.value_or(!options.fastMath)) {
    append(flags, {"-mllvm", options.fastMath ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1"});
  }
  if (!options.preciseSquareRoot.value_or(!options.fastMath)) {
    append(flags, {"-mllvm", "-nvptx-prec-sqrtf32=0"});
  }
  if (const auto library = session.toolkit.deviceLibrary(); exists(library)) {
    append(flags, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  }
  // Unoptimised code fuses a multiply and an add only if the front end does.
  if (options.isDebuggable) flags.emplace_back("-ffp-contract=on");
  append(flags, options.deviceFlags);
  append(flags, languageFlagsOfHost(options.hostFlags));
  return flags;
}

Strings hostFlags(const Options& options) {
  Strings flags = {"-gline-tables-only", "-fPIC"};
  for (const std::string& flag : options.hostFlags) {
    if (flag == "-Ofast") {
      append(flags, {"-O3", "-ffast-math"});
    } else if (!flag.starts_with("-finput-charset=")) {
      flags.push_back(isOneOf(flag, {"-O4", "-O5"}) ? "-O3" : flag);
    }
  }
  return flags;
}

}  // namespace

Strings clangFlags(const Session& session, Pass pass, size_t architecture) {
  const Options& options = session.options;
  Strings flags = dialectFlags(pass);
  append(flags, systemFlags(session.toolkit));
  append(flags, preprocessorFlags(session));
  if (pass != Pass::C) append(flags, {"--driver-mode=g++", standardFlag(options)});
  if (pass == Pass::Device || pass == Pass::Host) {
    append(flags, cudaFlags(session));
    append(flags, architectureFlags(session, architecture));
  }
  if (pass == Pass::Host) flags.emplace_back("--cuda-host-only");
  append(flags, pass == Pass::Device ? deviceFlags(session) : hostFlags(options));
  if (options.isDebuggable) {
    append(flags, {"-O0", "-g", "-fstandalone-debug", "-Xclang", "-debug-info-macro"});
    append(flags,
           pass == Pass::Device ? Strings{"-Xclang", "-disable-O0-optnone"} : Strings{"-gdwarf-4"});
  }
  append(flags, options.warningFlags);
  if (options.quiet) flags.emplace_back("-w");
  return flags;
}

Strings foreignCompilerFlags(const Session& session, Pass pass) {
  Strings flags = preprocessorFlags(session);
  if (pass != Pass::C) flags.push_back(standardFlag(session.options));
  append(flags, session.options.hostFlags);
  if (session.options.isDebuggable) append(flags, {"-O0", "-g"});
  if (session.options.quiet) flags.emplace_back("-w");
  return flags;
}

Strings dependencyFlags(const Options& options, const std::filesystem::path& target) {
  const DependencyOptions& wanted = options.dependencies;
  if (!wanted.wanted) return {};
  const bool alone = options.goal == Goal::Dependencies;
  Strings flags = {std::string(wanted.systemHeaders ? "-M" : "-MM") + (alone ? "" : "D")};
  append(flags, wanted.target.empty() ? Strings{"-MQ", target} : Strings{"-MT", wanted.target});
  if (!wanted.file.empty()) {
    append(flags, {"-MF", wanted.file});
  } else if (!alone) {
    append(flags, {"-MF", std::filesystem::path(target).replace_extension(".d")});
  }
  if (wanted.phonyTargets) flags.emplace_back("-MP");
  return flags;
}

}  // namespace lockstep::compiler
