#include "cli/manual.h"

#include "cli/commands.h"
#include "compiler/flags/flags.h"
#include "gpus/model.h"
#include "support/error.h"
#include "support/language.h"
#include "support/locale_names.h"
#include "tools/check/report/options.h"

namespace lockstep::cli {
namespace {

Strings kindsOfFinding() {
  Strings words;
  for (const auto& kind : lockstep::check::kKinds) words.emplace_back(kind.word);
  return words;
}

Strings namesOfGpus() {
  Strings names;
  for (const gpus::Model& model : gpus::kModels) names.emplace_back(model.name);
  return names;
}

std::vector<Command> makeCommands() {
  const Option simulate = {"--simulate", "GPU",
                           N_("act as this GPU, and let the program's timers show its times"),
                           namesOfGpus()};
  const Option timeLimit = {"--time-limit", "SECONDS", N_("stop the program after this long")},
               memoryLimit = {"--memory-limit", "SIZE",
                              N_("stop it when it holds more memory, such as 2G")},
               outputLimit = {"--output-limit", "SIZE",
                              N_("stop it when it has printed more, such as 64K")},
               junit = {"--junit", "FILE", N_("write the outcome as JUnit's XML")};
  // clang-format off
  return {
    {"run", run, N_("[options] [nvcc flags] FILE... [-- program arguments]"),
     N_("build a program and run it"),
     N_("Builds the files in the cache, and runs the program on a GPU if there is one, else on "
        "the CPU. FILE may also be a built executable. The program has your rights: this is no "
        "sandbox. Without FILE, what follows -- is a command, such as python, that gets "
        "Lockstep's libraries in place of NVIDIA's."),
     {simulate,
      {"--explain", "", N_("tell how each kernel was compiled for the CPU")},
      timeLimit, memoryLimit, outputLimit,
      {"--json", "FILE", N_("write the outcome as JSON")},
      junit},
     true},

    {"check", check, N_("[options] [nvcc flags] FILE... [-- program arguments]"),
     N_("find memory faults, races and other CUDA bugs"),
     N_("Runs a program on the CPU, watches every access to memory, and explains the bugs that it "
        "finds. The exit status is 1 if there is an error, and else the program's own."),
     {{"--json", "FILE", N_("write the findings as JSON")},
      {"--sarif", "FILE", N_("write the findings as SARIF")},
      {"--strict", "", N_("treat warnings as errors")},
      {"--only", "KINDS", N_("report only these kinds"), kindsOfFinding()},
      {"--ignore", "KINDS", N_("leave out these kinds"), kindsOfFinding()},
      {"--suppressions", "FILE", N_("leave out the findings that this file lists")},
      {"--no-suppressions", "", N_("let no comment or file hide a finding")},
      timeLimit, memoryLimit, outputLimit, junit},
     true},

    {"profile", profile, N_("[options] [nvcc flags] FILE... [-- program arguments]"),
     N_("show why a program would be slow on a GPU"),
     N_("Runs a program, counts what each line would cost on a GPU, and gives advice."),
     {{"--gpu", "NAME", N_("the GPU to model"), namesOfGpus()},
      simulate,
      {"--json", "FILE", N_("write the report as JSON")},
      {"--html", "FILE", N_("write the report as a web page")},
      {"--trace", "FILE", N_("write the timeline in Chrome's trace format")},
      {"--compare", "BEFORE.json AFTER.json", N_("run nothing, and show what an edit changed")}},
     true},

    {"debug", debug, N_("[options] [nvcc flags] FILE... [-- program arguments]"),
     N_("step through kernels with gdb"),
     N_("Builds the files without optimisation and starts gdb, with the CPU as the device. gdb's "
        "commands work in kernels too; `help cuda` lists those that choose a thread."),
     {{"--block", "X,Y,Z", N_("the block for which breakpoints stop")},
      {"--thread", "X,Y,Z", N_("the thread for which breakpoints stop")}},
     true},

    {"cc", cc, N_("[nvcc flags] FILE..."),
     N_("build as nvcc does"),
     N_("Takes nvcc's flags, and is the same program as the toolkit's bin/nvcc. What it builds "
        "runs on the CPU and on a GPU."),
     {},
     true},

    {"doctor", doctor, "",
     N_("list the devices, and test the installation"),
     N_("Lists the devices and their limits, the compiler, the libraries and the cache, runs a "
        "small kernel, and explains what is wrong. The exit status is 1 if there is an error.")},

    {"cache", cache, "[size|clear]",
     N_("show the cache's size, or clear it"),
     N_("The cache holds built programs and compiled kernels. What has gone unused for longest is "
        "removed when a part outgrows its limit. It is always safe to clear it."),
     {{"size", "", N_("show each part's size and limit (the default)")},
      {"clear", "", N_("remove all entries")}}},

    {"env", env, "",
     N_("print the lines that let Make, CMake and Meson find Lockstep"),
     N_("They put the toolkit's nvcc first on the PATH, and set CUDA_HOME, CUDA_PATH and "
        "CUDAToolkit_ROOT. To use them in this shell, run: eval \"$(lockstep env)\"")},
    {"link-cuda", linkCuda, N_("[FOLDER]"),
     N_("make /usr/local/cuda a link to Lockstep"),
     N_("For Makefiles that name that folder, or another. It refuses if something is there.")},
    {"install-cccl", installCccl, "",
     N_("install Thrust, CUB and libcu++"),
     N_("Downloads NVIDIA's Python package of these headers with pip, and puts them into the "
        "toolkit's folder. They come under a licence of their own.")},

    {"completion", completion, "bash|zsh|fish",
     N_("print a script that lets your shell complete commands"),
     N_("Add the line for your shell to its start-up file."),
     {{"bash", "", "source <(lockstep completion bash)"},
      {"zsh", "", "source <(lockstep completion zsh)"},
      {"fish", "", "lockstep completion fish | source"}}},
  };
  // clang-format on
}

}  // namespace

std::string Option::heading() const { return value.empty() ? name : name + " " + value; }

std::string Option::description() const {
  const std::string text = tr(help.c_str());
  // TRANSLATORS: an option's help, and the list of the values that it takes.
  return choices.empty() ? text : tr("{0} (any of {1})", text, join(choices, ", "));
}

const std::vector<Command>& allCommands() {
  static const std::vector<Command> commands = makeCommands();
  return commands;
}

const Command* findCommand(std::string_view name) {
  const auto found = std::ranges::find(allCommands(), name, &Command::name);
  return found != allCommands().end() ? &*found : nullptr;
}

Arguments parseFor(std::string_view command, const Strings& words) {
  return {words, findCommand(command)->options};
}

void chooseLanguage(const Arguments& given) {
  const auto name = given["--lang"];
  if (!name) return;
  const char* language = firstKnownLanguage(name->c_str());
  if (language == nullptr) throw UserError(tr("--lang must be en or zh, not '{0}'", *name));
  setenv(kLanguageVariable, language, true);
}

void chooseSimulatedGpu(const Arguments& given) {
  if (const auto name = given["--simulate"])
    setenv(gpus::kSimulateVariable, gpus::named(*name).name, true);
  // An earlier release's executable knows only this variable.
  if (gpus::simulated() != nullptr)
    setenv("LOCKSTEP_DEVICE", "cpu", given["--simulate"].has_value());
}

const std::vector<Option>& commonOptions() {
  static const std::vector<Option> options = {
      {"--lang", "LANGUAGE", N_("the language of messages, instead of the locale's"), {"en", "zh"}},
      {"--help", "", N_("show this text")},
  };
  return options;
}

std::vector<Option> compilerOptions() {
  using compiler::Takes;
  std::vector<Option> options;
  for (const compiler::Flag& flag : compiler::allFlags()) {
    if (flag.help.empty()) continue;
    const char* value = flag.takes == Takes::List ? "X,..." : flag.takes == Takes::Value ? "X" : "";
    for (const std::string& name :
         {"-" + std::string(flag.shortName), "--" + std::string(flag.name)}) {
      options.push_back({name, value, std::string(flag.help), flag.choices});
    }
  }
  return options;
}

const std::vector<Option>& environmentVariables() {
  static const std::vector<Option> variables = {
      {"LOCKSTEP_DEVICE", "", N_("cpu or gpu; by default a GPU, if there is one")},
      {"LOCKSTEP_SIMULATE", "", N_("as --simulate, and for built programs too")},
      {"LOCKSTEP_THREADS", "", N_("the most threads that the CPU device uses")},
      {"LOCKSTEP_DEVICES", "", N_("how many devices the CPU appears as")},
      {"LOCKSTEP_TUNING", "",
       N_("on or off: tuned code and staged copies; on by default on a GPU")},
      {"LOCKSTEP_CHECK_SCREEN", "",
       N_("0 or 1: try the quick checks first on no launch, or on all")},
      {"LOCKSTEP_CHECK_MEMORY", "", N_("the MiB of memory at which the checker gives up")},
      {"LOCKSTEP_CACHE", "", N_("the cache's folder, instead of ~/.cache/lockstep")},
      {"LOCKSTEP_LANG", "", N_("as --lang, and for built programs too")},
      {"LOCKSTEP_HOME", "", N_("the toolkit in which built programs find the CPU device")},
  };
  return variables;
}

}  // namespace lockstep::cli
