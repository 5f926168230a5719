#include "compiler/flags/flags.h"

#include <regex>
#include "abi/checked_build.h"
#include "compiler/flags/words.h"
#include "compiler/protocol.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using Text = const std::string&;

Effect aims(Goal goal) {
  return [=](CommandLine& line, Text) { line.goal = goal; };
}

Effect sets(bool CommandLine::* member, bool state = true) {
  return [=](CommandLine& line, Text) { line.*member = state; };
}

template <class T>
Effect switches(T Options::* member) {
  return [=](CommandLine& line, Text value) { line.*member = value == "true"; };
}

template <class T>
Effect stores(T Options::* member) {
  return [=](CommandLine& line, Text value) { line.*member = value; };
}

Effect adds(Strings CommandLine::* member, const char* prefix = "") {
  return [=](CommandLine& line, Text value) { (line.*member).push_back(prefix + value); };
}

/// nvcc hands such values to a shell, so that one may hold several flags.
Effect addsWords(Strings CommandLine::* member) {
  return [=](CommandLine& line, Text value) { append(line.*member, shellWords(value)); };
}

Effect listsHeaders(bool systemHeaders, std::optional<Goal> goal = std::nullopt) {
  return [=](CommandLine& line, Text) {
    line.dependencies.wanted = true;
    line.dependencies.systemHeaders = systemHeaders;
    line.goal = goal.value_or(line.goal);
  };
}

Effect compiles(bool relocatable) {
  return [=](CommandLine& line, Text) {
    line.goal = Goal::Compile;
    line.relocatable = relocatable;
  };
}

void addLinkerOptions(CommandLine& line, Text value) {
  for (const std::string& word : shellWords(value)) append(line.linkerFlags, {"-Xlinker", word});
}

/// "arch=compute_75,code=[compute_75,sm_75]": the virtual architecture decides the PTX.
void addGeneratedCode(CommandLine& line, Text value) {
  for (const std::string& item : listItems(join(shellWords(value), ""))) {
    if (item.starts_with("arch=")) return line.architectures.push_back(item.substr(5));
  }
  throw UserError(tr("-gencode needs the form arch=compute_80,code=sm_80, not '{0}'", value));
}

void chooseLanguage(CommandLine& line, Text value) {
  line.language = value == "cu" ? Language::Cuda : value == "c" ? Language::C : Language::Cpp;
}

void chooseDefaultStream(CommandLine& line, Text value) {
  const std::string action = value == "per-thread" ? "-D" : "-U";
  line.preprocessorFlags.push_back(action + "CUDA_API_PER_THREAD_DEFAULT_STREAM");
}

void chooseContraction(CommandLine& line, Text value) {
  line.deviceFlags.emplace_back(value == "true" ? "-ffp-contract=fast" : "-ffp-contract=off");
}

void limitRegisters(CommandLine& line, Text count) {
  if (count.empty() || count.size() > 4 ||
      count.find_first_not_of("0123456789") != std::string::npos) {
    throw UserError(tr("--maxrregcount needs a number, not '{0}'", count));
  }
  const std::string macro(kRegisterLimitMacro);
  append(line.deviceFlags, {"-U" + macro, "-D" + macro + "=" + count});
}

/// Only the limit on registers can reach the driver's assembler.
void addAssemblerFlags(CommandLine& line, Text words) {
  addsWords (&CommandLine::assemblerFlags)(line, words);
  for (const std::string& flag : line.assemblerFlags)
    line.showsResources |= isOneOf(flag, {"-v", "--verbose"});
  const std::string all = join(line.assemblerFlags, " ");
  if (std::smatch limit; std::regex_search(all, limit, std::regex("-maxrregcount[= ]([0-9]+)"))) {
    limitRegisters(line, limit.str(1));
  }
}

/// The optimiser would delete faults, and the checker's messages need the variables' names.
void buildForChecking(CommandLine& line, Text) {
  line.preprocessorFlags.push_back("-D" + std::string(abi::kCheckedBuildMacro));
  append(line.deviceFlags, {"-O0", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names"});
}

void makeErrors(CommandLine& line, Text kind) {
  if (kind == "all-warnings") line.warningFlags.emplace_back("-Werror");
  if (isOneOf(kind, {"reorder", "deprecated-declarations"})) {
    line.warningFlags.push_back("-Werror=" + kind);
  }
}

/// Flags that steer parts of NVIDIA's compiler that we lack, and change no program's results.
void addIdleFlags(std::vector<Flag>& flags) {
  const auto add = [&](Takes takes, std::initializer_list<std::string_view> entries) {
    for (const std::string_view entry : entries) {
      const size_t space = entry.find(' ');
      const auto shortName = space == std::string_view::npos ? entry : entry.substr(space + 1);
      flags.push_back({entry.substr(0, space), shortName, takes, "", [](CommandLine&, Text) {}});
    }
  };
  // clang-format off
  add(Takes::Nothing, {
      "generate-line-info lineinfo", "dlink-time-opt dlto", "lto", "gen-opt-lto",
      "source-in-ptx src-in-ptx", "restrict", "no-compress",
      "allow-unsupported-compiler", "objdir-as-tempdir objtemp", "dont-use-profile noprof",
      "no-host-device-initializer-list nohdinitlist", "no-host-device-move-forward nohdmoveforward",
      "extra-device-vectorization", "keep-device-functions", "extensible-whole-program ewp",
      "display-error-number err-no", "no-display-error-number no-err-no", "jobserver",
      "Wno-deprecated-gpu-targets", "Wdeprecated-gpu-targets", "Wdefault-stream-launch",
      "Wmissing-launch-bounds", "Wext-lambda-captures-this", "use-local-env"});
  add(Takes::Value, {
      "gpu-code code", "threads t", "split-compile", "split-compile-extended",
      "nvlink-options Xnvlink", "Xcudafe", "Xfatbin", "Xcicc", "diag-suppress", "diag-warn",
      "diag-error", "compress-mode", "cudadevrt", "dopt", "Ofast-compile Ofc",
      "optimization-info opt-info", "libdevice-directory ldir", "target-directory target-dir",
      "static-global-template-stub", "device-entity-has-hidden-visibility", "frandom-seed",
      "brief-diagnostics brief-diag", "jump-table-density jtd", "device-stack-protector"});
  // clang-format on
}

std::vector<Flag> makeFlags() {
  using enum Takes;
  using O = CommandLine;
  const Strings truth = {"true", "false"};
  // clang-format off
  std::vector<Flag> flags = {
    {"compile", "c", Nothing, N_("make object files"), aims(Goal::Compile)},
    {"device-c", "dc", Nothing, N_("-c with relocatable device code"), compiles(true)},
    {"device-w", "dw", Nothing, N_("-c without relocatable device code"), compiles(false)},
    {"device-link", "dlink", Nothing, N_("link relocatable device code into an object"),
     aims(Goal::DeviceLink)},
    {"link", "link", Nothing, N_("make an executable (the default)"), aims(Goal::Link)},
    {"lib", "lib", Nothing, N_("make a static library"), aims(Goal::Library)},
    {"shared", "shared", Nothing, N_("make a shared library"), sets(&O::shared)},
    {"run", "run", Nothing, N_("make an executable and run it"), aims(Goal::Run)},
    {"run-args", "run-args", List, N_("arguments for -run"), addsWords(&O::runArguments)},
    {"ptx", "ptx", Nothing, N_("make PTX"), aims(Goal::Ptx)},
    {"fatbin", "fatbin", Nothing, N_("make an image for cuModuleLoad"), aims(Goal::Fatbin)},
    {"cubin", "cubin", Nothing, N_("make GPU machine code, with NVIDIA's ptxas"),
     aims(Goal::Cubin)},
    {"cuda", "cuda", Nothing, N_("make a .cu.cpp.ii file, which g++ can compile"),
     aims(Goal::HostSource)},
    {"preprocess", "E", Nothing, N_("only preprocess"), aims(Goal::Preprocess)},
    {"output-file", "o", Value, N_("the file to make"), stores(&Options::output)},
    {"output-directory", "odir", Value, N_("the folder for it"), stores(&Options::outputFolder)},
    {"x", "x", Value, N_("the language of the sources"), chooseLanguage, {"c", "c++", "cu"}},
    {"source-encoding", "source-encoding", Value, N_("of sources not in Unicode, such as GBK"),
     stores(&Options::encoding)},
    {"check", "check", Nothing, N_("make a program that checks itself, as `lockstep check` does"),
     buildForChecking},
    {"debuggable", "debuggable", Nothing, N_("make a program for `lockstep debug` and cuda-gdb"),
     sets(&O::isDebuggable)},
    {"options-file", "optf", List, N_("read more flags from a file"), adds(&O::optionFiles)},

    {"generate-dependencies", "M", Nothing, N_("only list headers, for make"),
     listsHeaders(true, Goal::Dependencies)},
    {"generate-nonsystem-dependencies", "MM", Nothing, N_("-M without system headers"),
     listsHeaders(false, Goal::Dependencies)},
    {"generate-dependencies-with-compile", "MD", Nothing, N_("-M, and compile"),
     listsHeaders(true)},
    {"generate-nonsystem-dependencies-with-compile", "MMD", Nothing, N_("-MM, and compile"),
     listsHeaders(false)},
    {"dependency-output", "MF", Value, N_("the file for that list"),
     [](O& line, Text file) { line.dependencies.file = file; }},
    {"dependency-target-name", "MT", Value, N_("the target of that list"),
     [](O& line, Text target) { line.dependencies.target = target; }},
    {"generate-dependency-targets", "MP", Nothing, N_("add an empty rule for each header"),
     [](O& line, Text) { line.dependencies.phonyTargets = true; }},

    {"include-path", "I", List, N_("a folder of headers"), adds(&O::preprocessorFlags, "-I")},
    {"system-include", "isystem", List, N_("a folder of system headers"),
     adds(&O::preprocessorFlags, "-isystem")},
    {"pre-include", "include", List, N_("a header to include first"),
     adds(&O::preprocessorFlags, "--include=")},
    {"define-macro", "D", List, N_("define a macro"), adds(&O::preprocessorFlags, "-D")},
    {"undefine-macro", "U", List, N_("undefine a macro"), adds(&O::preprocessorFlags, "-U")},
    {"std", "std", Value, N_("the C++ standard (c++17)"), stores(&Options::standard),
     {"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"}},
    {"extended-lambda", "expt-extended-lambda", Nothing,
     N_("allow __device__ lambdas in host code"),
     sets(&O::extendedLambdas)},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing,
     N_("allow constexpr host functions in device code"), sets(&O::relaxedConstexpr)},
    {"ftemplate-depth", "ftemplate-depth", Value, N_("the deepest template instantiation"),
     adds(&O::preprocessorFlags, "-ftemplate-depth=")},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Value, N_("notes for each error"),
     adds(&O::warningFlags, "-ftemplate-backtrace-limit=")},

    {"gpu-architecture", "arch", Value, N_("sm_NN, compute_NN, native or all (sm_75)"),
     [](O& line, Text name) { line.architecture = name; }},
    {"generate-code", "gencode", Value, N_("arch=compute_NN,code=..."), addGeneratedCode},
    {"relocatable-device-code", "rdc", Value, N_("let device code refer to other files"),
     switches(&Options::relocatable), truth},
    {"no-device-link", "nodlink", Nothing, N_("skip the device link"),
     sets(&O::linksDeviceCode, false)},
    {"device-debug", "G", Nothing, N_("optimise device code lightly; with -g, not at all"),
     sets(&O::deviceDebug)},
    {"use_fast_math", "use_fast_math", Nothing, N_("approximate float math"), sets(&O::fastMath)},
    {"ftz", "ftz", Value, N_("flush denormal floats"), switches(&Options::flushDenormals), truth},
    {"prec-div", "prec-div", Value, N_("divide floats exactly"),
     switches(&Options::preciseDivision),
     truth},
    {"prec-sqrt", "prec-sqrt", Value, N_("take exact float roots"),
     switches(&Options::preciseSquareRoot), truth},
    {"fmad", "fmad", Value, N_("fuse multiplies and adds"), chooseContraction, truth},
    {"default-stream", "default-stream", Value, N_("what stream 0 is"), chooseDefaultStream,
     {"legacy", "null", "per-thread"}},
    {"ptxas-options", "Xptxas", List, N_("-v, or with -cubin any flags for ptxas"),
     addAssemblerFlags},
    {"resource-usage", "res-usage", Nothing, N_("show each kernel's registers and memory"),
     [](O& line, Text) { addAssemblerFlags(line, "-v"); }},
    {"maxrregcount", "maxrregcount", Value, N_("the most registers for a thread"), limitRegisters},

    {"optimize", "O", Value, N_("optimise host code"), adds(&O::hostFlags, "-O"),
     {"0", "1", "2", "3", "4", "5", "s", "g", "fast"}},
    {"debug", "g", Nothing, N_("full debug information for host code"), adds(&O::hostFlags, "-g")},
    {"profile", "pg", Nothing, N_("instrument host code for gprof"), adds(&O::hostFlags, "-pg")},
    {"no-exceptions", "noeh", Nothing, N_("no exceptions"), adds(&O::hostFlags, "-fno-exceptions")},
    {"m64", "m64", Nothing, "", [](O&, Text) {}},
    {"machine", "m", Value, "", [](O&, Text) {}, {"64"}},
    {"compiler-options", "Xcompiler", List, N_("flags for host code"), addsWords(&O::hostFlags)},
    {"compiler-bindir", "ccbin", Value, N_("the compiler for C and C++ files, and for linking"),
     stores(&Options::hostCompiler)},
    {"forward-unknown-to-host-compiler", "forward-unknown-opts", Nothing,
     N_("treat unknown flags as -Xcompiler"), sets(&O::forwardsUnknown)},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, N_("the same"),
     sets(&O::forwardsUnknown)},

    {"library", "l", List, N_("a library to link"), adds(&O::libraries)},
    {"library-path", "L", List, N_("a folder of libraries"), adds(&O::libraryFolders)},
    {"cudart", "cudart", Value, N_("how to link the runtime (static)"), stores(&Options::runtime),
     {"none", "shared", "static"}},
    {"linker-options", "Xlinker", List, N_("flags for the linker"), addLinkerOptions},
    {"archiver-binary", "arbin", Value, N_("the archiver for -lib"), stores(&Options::archiver)},
    {"archive-options", "Xarchive", List, N_("flags for it"), addsWords(&O::archiverFlags)},

    {"disable-warnings", "w", Nothing, N_("no warnings"), sets(&O::quiet)},
    {"Werror", "Werror", List, N_("make warnings errors"), makeErrors,
     {"all-warnings", "cross-execution-space-call", "default-stream-launch", "reorder",
      "deprecated-declarations", "ext-lambda-captures-this", "missing-launch-bounds"}},
    {"Wreorder", "Wreorder", Nothing, N_("warn of initialisers out of order"),
     adds(&O::warningFlags, "-Wreorder")},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing,
     N_("allow deprecated names"), adds(&O::warningFlags, "-Wno-deprecated-declarations")},
    {"verbose", "v", Nothing, N_("show each step"), sets(&O::verbose)},
    {"dryrun", "dryrun", Nothing, N_("show each step, and run none"), sets(&O::dryRun)},
    {"keep", "save-temps", Nothing, N_("keep each source's PTX"), sets(&O::keep)},
    {"keep-dir", "keep-dir", Value, N_("the folder for it"), stores(&Options::keepFolder)},
    {"list-gpu-arch", "arch-ls", Nothing, N_("list compute_NN"), aims(Goal::ListArchitectures)},
    {"list-gpu-code", "code-ls", Nothing, N_("list sm_NN"), aims(Goal::ListCodes)},
    {"version", "V", Nothing, N_("show the version"), aims(Goal::Version)},
    {"help", "h", Nothing, N_("show this text"), aims(Goal::Help)},
  };
  // clang-format on
  addIdleFlags(flags);
  return flags;
}

}  // namespace

const std::vector<Flag>& allFlags() {
  static const std::vector<Flag> flags = makeFlags();
  return flags;
}

std::string flagsHelp() {
  constexpr size_t kHelpColumn = 42;
  constexpr size_t kWidth = 96;
  std::string text;
  Strings idle(1);
  for (const Flag& flag : allFlags()) {
    std::string line = "  -" + std::string(flag.shortName);
    if (flag.help.empty()) {
      if (idle.back().size() + line.size() > kWidth) idle.emplace_back();
      idle.back() += line;
      continue;
    }
    if (flag.name != flag.shortName) line += ", --" + std::string(flag.name);
    if (flag.takes != Takes::Nothing) line += flag.takes == Takes::List ? " X,..." : " X";
    line.resize(std::max(line.size() + 2, kHelpColumn), ' ');
    text += line + tr(std::string(flag.help).c_str());
    text += flag.choices.empty() ? "\n" : ": " + join(flag.choices, "|") + "\n";
  }
  return text + "\n" + tr("Accepted without effect:") + "\n" + join(idle, "\n") + "\n";
}

}  // namespace lockstep::compiler
