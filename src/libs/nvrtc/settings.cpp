#include "libs/nvrtc/settings.h"

#include "compiler/flags/architecture.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::nvrtc {
namespace {

using Text = const std::string&;

struct Request : Settings {
  Strings nvccFlags;
  Strings macros;
  std::string architecture;
};

enum class Takes {
  Nothing,
  Truth,
  Value,  ///< After "=".
  Word,   ///< After "=", attached to a letter, or as the next option.
};

struct Option {
  std::string_view name, shortName;
  Takes takes;
  void (*effect)(Request&, Text value);  ///< Null if nvcc has the same flag.
};

void ignore(Request&, Text) {}

template <Strings Settings::* list>
void adds(Request& request, Text value) {
  (request.*list).push_back(value);
}

void switchMacro(Request& request, const std::string& name, Text truth) {
  request.macros.push_back((truth == "true" ? "-D" : "-U") + name);
}

void chooseArchitecture(Request& request, Text name) {
  if ((!name.starts_with("sm_") && !name.starts_with("compute_")) ||
      !compiler::chooseArchitectures({name}).warning.empty()) {
    throw UserError(tr("--gpu-architecture cannot be '{0}'; it is compute_NN or sm_NN, from {1} on",
                       name, compiler::kArchitectures.front()));
  }
  request.architecture = name;
  request.wantsBinary = name.starts_with("sm_");
}

void chooseStandard(Request& request, Text name) {
  if (!isOneOf(name, {"c++03", "c++11", "c++14", "c++17", "c++20"}))
    throw UserError(tr("--std cannot be '{0}'; NVRTC has c++03 to c++20", name));
  append(request.nvccFlags, {"-std", name});
}

void refuseNvidiaFormat(Request&, Text) {
  throw UserError(
      tr("Lockstep's NVRTC makes PTX, but not the LTO IR or OptiX IR that only NVIDIA's tools can "
         "read. Leave out -dlto or -optix-ir; to link programs, compile with -rdc=true and use "
         "cuLinkAddData"));
}

using enum Takes;

constexpr Option kOptions[] = {
    {"gpu-architecture", "arch", Word, chooseArchitecture},
    {"relocatable-device-code", "rdc", Truth},
    {"device-c", "dc", Nothing},
    {"device-w", "dw", Nothing},
    {"device-debug", "G", Nothing},
    {"use_fast_math", "use_fast_math", Nothing},
    {"ftz", "ftz", Truth},
    {"prec-sqrt", "prec-sqrt", Truth},
    {"prec-div", "prec-div", Truth},
    {"fmad", "fmad", Truth},
    {"maxrregcount", "maxrregcount", Word},
    {"std", "std", Value, chooseStandard},
    {"disable-warnings", "w", Nothing},

    {"define-macro", "D", Word, [](Request& to, Text macro) { to.macros.push_back("-D" + macro); }},
    {"undefine-macro", "U", Word, [](Request& to, Text name) { to.macros.push_back("-U" + name); }},
    {"include-path", "I", Word, adds<&Settings::includeFolders>},
    {"pre-include", "include", Word, adds<&Settings::forcedHeaders>},
    {"no-source-include", "no-source-include", Nothing,
     [](Request& to, Text) { to.searchesBesideSource = false; }},
    {"device-as-default-execution-space", "default-device", Nothing,
     [](Request& to, Text) { switchMacro(to, "__LOCKSTEP_DEFAULT_DEVICE__", "true"); }},
    {"device-int128", "device-int128", Nothing,
     [](Request& to, Text) { switchMacro(to, "__CUDACC_RTC_INT128__", "true"); }},
    {"builtin-move-forward", "builtin-move-forward", Truth,
     [](Request& to, Text truth) { switchMacro(to, "__NV_BUILTIN_MOVE_FORWARD", truth); }},
    {"builtin-initializer-list", "builtin-initializer-list", Truth,
     [](Request& to, Text truth) { switchMacro(to, "__NV_BUILTIN_INITIALIZER_LIST", truth); }},

    {"dlink-time-opt", "dlto", Nothing, refuseNvidiaFormat},
    {"optix-ir", "optix-ir", Nothing, refuseNvidiaFormat},

    // These steer parts of NVIDIA's compiler that we lack, and change no program's results.
    {"generate-line-info", "lineinfo", Nothing, ignore},
    {"extensible-whole-program", "ewp", Nothing, ignore},
    {"extra-device-vectorization", "extra-device-vectorization", Nothing, ignore},
    {"gen-opt-lto", "gen-opt-lto", Nothing, ignore},
    {"restrict", "restrict", Nothing, ignore},
    {"minimal", "minimal", Nothing, ignore},
    {"no-cache", "no-cache", Nothing, ignore},
    {"pch", "pch", Nothing, ignore},
    {"fdevice-syntax-only", "fdevice-syntax-only", Nothing, ignore},
    {"display-error-number", "err-no", Nothing, ignore},
    {"no-display-error-number", "no-err-no", Nothing, ignore},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing, ignore},
    {"modify-stack-limit", "modify-stack-limit", Truth, ignore},
    {"device-stack-protector", "device-stack-protector", Truth, ignore},
    {"brief-diagnostics", "brief-diag", Truth, ignore},
    {"pch-verbose", "pch-verbose", Truth, ignore},
    {"pch-messages", "pch-messages", Truth, ignore},
    {"instantiate-templates-in-pch", "instantiate-templates-in-pch", Truth, ignore},
    {"dopt", "dopt", Word, ignore},
    {"ptxas-options", "Xptxas", Word, ignore},
    {"Ofast-compile", "Ofc", Word, ignore},
    {"split-compile", "split-compile", Word, ignore},
    {"jump-table-density", "jtd", Word, ignore},
    {"frandom-seed", "frandom-seed", Word, ignore},
    {"optimization-info", "opt-info", Word, ignore},
    {"version-ident", "dQ", Truth, ignore},
    {"diag-error", "diag-error", Word, ignore},
    {"diag-suppress", "diag-suppress", Word, ignore},
    {"diag-warn", "diag-warn", Word, ignore},
    {"create-pch", "create-pch", Word, ignore},
    {"use-pch", "use-pch", Word, ignore},
    {"pch-dir", "pch-dir", Word, ignore},
};

struct Match {
  const Option& option;
  std::optional<std::string> value;
};

Match findOption(std::string_view word) {
  const size_t end = word.find_first_of("= ");
  const std::string_view name = word.substr(0, end);
  for (const Option& option : kOptions) {
    if (name != "--" + std::string(option.name) && name != "-" + std::string(option.shortName))
      continue;
    if (end == std::string_view::npos) return {option};
    if (option.takes != Nothing) return {option, std::string(trim(word.substr(end + 1)))};
  }
  for (const Option& option : kOptions) {
    if (option.takes == Word && option.shortName.size() == 1 &&
        word.starts_with("-" + std::string(option.shortName))) {
      return {option, std::string(word.substr(2))};
    }
  }
  throw UserError(tr("NVRTC has no option '{0}'", word));
}

}  // namespace

Settings parseSettings(const Strings& words, bool checked) {
  Request request;
  for (auto word = words.begin(); word != words.end(); ++word) {
    auto [option, value] = findOption(trim(*word));
    if (option.takes == Word && !value && word + 1 != words.end()) value = *++word;
    if (option.takes == Truth && value != "true" && value != "false")
      throw UserError(tr("--{0} needs =true or =false", option.name));
    if (option.takes != Nothing && value.value_or("").empty())
      throw UserError(tr("--{0} needs a value", option.name));
    if (option.effect != nullptr) {
      option.effect(request, value.value_or(""));
    } else {
      request.nvccFlags.push_back("--" + std::string(option.name) + (value ? "=" + *value : ""));
    }
  }
  if (checked) request.nvccFlags.emplace_back("--check");
  if (!request.architecture.empty()) append(request.nvccFlags, {"-arch", request.architecture});
  request.options = compiler::parseOptions(request.nvccFlags);
  request.options.relaxedConstexpr = true;
  append(request.options.preprocessorFlags,
         {"-D__NV_BUILTIN_MOVE_FORWARD", "-D__NV_BUILTIN_INITIALIZER_LIST"});
  append(request.options.preprocessorFlags, request.macros);
  return static_cast<Settings&&>(request);
}

}  // namespace lockstep::nvrtc
