#include "compiler/flags/options.h"

#include <utility>

#include "abi/checked_build.h"
#include "abi/debug_build.h"
#include "compiler/flags/flags.h"
#include "compiler/flags/mpi.h"
#include "compiler/flags/words.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

constexpr int kMaxOptionFileDepth = 16;
/// Sixteen files that each name the next ten times would otherwise take years.
constexpr size_t kMaxOptionFiles = 1000;

struct Match {
  const Flag* flag = nullptr;
  std::optional<std::string> value;
};

/// Either name may follow one dash or two. A whole name wins over a letter with its value
/// attached, so that -lineinfo is no library.
Match findFlag(std::string_view argument) {
  const bool twoDashes = argument.starts_with("--");
  const std::string_view text = argument.substr(twoDashes ? 2 : 1);
  const size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  for (const Flag& flag : allFlags()) {
    if (name != flag.name && name != flag.shortName) continue;
    if (equals == std::string_view::npos) return {&flag};
    if (flag.takes != Takes::Nothing) return {&flag, std::string(text.substr(equals + 1))};
  }
  for (const Flag& flag : allFlags()) {
    if (twoDashes || !text.starts_with(flag.shortName)) continue;
    const std::string_view rest = text.substr(flag.shortName.size());
    const bool isNumber = rest.find_first_not_of("0123456789") == std::string_view::npos;
    if (isOneOf(flag.shortName, {"D", "U", "I", "L", "l", "O", "isystem"}) ||
        (isNumber && isOneOf(flag.shortName, {"t", "m"}))) {
      return {&flag, std::string(rest)};
    }
  }
  return {};
}

[[noreturn]] void rejectUnknown(const std::string& argument) {
  constexpr size_t kLongestName = 64;
  Strings spellings;
  for (const Flag& flag : allFlags()) {
    append(spellings, {"-" + std::string(flag.shortName), "--" + std::string(flag.name)});
  }
  const std::string name = argument.substr(0, std::min(argument.find('='), kLongestName));
  const bool looksLikeGcc = isOneOf(name.substr(0, 2), {"-f", "-W", "-m", "-p"});
  const std::string guess = nearest(name, spellings);
  throw UserError(looksLikeGcc ? tr("unknown flag '{0}'; did you mean '{1}', or '-Xcompiler {0}'?",
                                    argument, guess)
                               : tr("unknown flag '{0}'; did you mean '{1}'?", argument, guess));
}

void apply(const Flag& flag, const std::string& value, CommandLine& line) {
  for (const std::string& item : flag.takes == Takes::List ? listItems(value) : Strings{value}) {
    if (!flag.choices.empty() && std::ranges::count(flag.choices, item) == 0) {
      throw UserError(tr("-{0} cannot be '{1}'; its values are {2}", flag.shortName, item,
                         join(flag.choices, ", ")));
    }
    flag.effect(line, item);
  }
}

void parseInto(CommandLine& line, const Strings& arguments, int depth) {
  if (depth > kMaxOptionFileDepth) {
    throw UserError(tr("options files are nested more than {0} deep; does one name itself?",
                       kMaxOptionFileDepth));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (argument.starts_with('@')) {
      line.optionFiles.push_back(argument.substr(1));
    } else if (!argument.starts_with('-')) {
      if (!argument.empty()) line.inputs.push_back({argument, Language::Binary});
    } else if (auto [flag, value] = findFlag(argument); flag != nullptr) {
      if (flag->takes != Takes::Nothing && !value) {
        if (++i == arguments.size()) throw UserError(tr("'{0}' needs a value", argument));
        value = arguments[i];
      }
      apply(*flag, value.value_or(""), line);
    } else {
      line.hostFlags.push_back(argument);
      line.unknown.push_back(argument);
    }
    for (const std::string& file : std::exchange(line.optionFiles, {})) {
      if (line.optionFilesRead.size() == kMaxOptionFiles) {
        throw UserError(tr("more than {0} options files are named", kMaxOptionFiles));
      }
      line.optionFilesRead.push_back(file);
      parseInto(line, shellWords(readFile(file)), depth + 1);
    }
  }
}

/// Under nvcc, this flag of gcc's does what --source-encoding does.
void adoptInputCharset(CommandLine& line) {
  constexpr std::string_view kFlag = "-finput-charset=";
  for (const std::string& flag : line.hostFlags) {
    if (flag.starts_with(kFlag)) line.encoding = flag.substr(kFlag.size());
  }
}

/// Courses build with -g -G for cuda-gdb.
void prepareForDebugging(CommandLine& line) {
  const bool isChecked =
      std::ranges::count(line.preprocessorFlags, "-D" + std::string(abi::kCheckedBuildMacro)) != 0;
  line.isDebuggable |=
      line.deviceDebug && std::ranges::count(line.hostFlags, "-g") != 0 && !isChecked;
  if (!line.isDebuggable) return;
  line.tunesForGpu = false;
  line.preprocessorFlags.push_back("-D" + std::string(abi::kDebugBuildMacro));
}

}  // namespace

Options parseOptions(const Strings& arguments) {
  CommandLine line;
  parseInto(line, arguments, 0);
  if (!line.unknown.empty() && !line.forwardsUnknown) rejectUnknown(line.unknown.front());
  if (!line.architecture.empty()) line.architectures.push_back(line.architecture);
  line.checksPlainHopper = line.architecture == "sm_90a";
  adoptInputCharset(line);
  prepareForDebugging(line);
  for (Input& input : line.inputs) input.language = languageOf(input.path, line.language);
  addMpi(line);
  return static_cast<Options&&>(line);
}

}  // namespace lockstep::compiler
