// The scripts know no command or flag. They pass the words so far to `lockstep complete`.
#include "cli/manual/views.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

constexpr const char* kBash = R"sh(_lockstep() {
  local program=${1/#\~/$HOME}
  mapfile -t COMPREPLY < <("$program" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f1)
}
complete -o default -o bashdefault -F _lockstep lockstep
)sh";

constexpr const char* kZsh = R"sh(#compdef lockstep
_lockstep() {
  local -a found=(${(f)"$(${~words[1]} complete -- "${(@)words[2,CURRENT]}")"})
  found=(${found/$'\t'/:})
  if ((${#found})); then _describe lockstep found; else _files; fi
}
if [[ $funcstack[1] == _lockstep ]]; then _lockstep; else compdef _lockstep lockstep; fi
)sh";

constexpr const char* kFish = R"sh(function __lockstep_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    $words[1] complete -- $words[2..] "$current"
end
complete --command lockstep --no-files --arguments '(__lockstep_complete)' \
    --condition 'count (__lockstep_complete) >/dev/null'
)sh";

class Candidates {
 public:
  explicit Candidates(std::string typed) : typed_(std::move(typed)) {}

  void offer(const std::string& word, const std::string& description = "") {
    if (word.starts_with(typed_)) lines += word + '\t' + description + '\n';
  }

  /// What is typed stays, up to its last comma or its equals sign.
  void offerValues(const Option& option) {
    const std::string kept = typed_.substr(0, typed_.find_last_of(",=") + 1);
    for (const std::string& choice : option.choices) offer(kept + choice);
  }

  std::string lines;

 private:
  std::string typed_;
};

const Command* commandAmong(const Strings& words) {
  for (const std::string& word : words) {
    if (const Command* command = findCommand(word)) return command;
  }
  return nullptr;
}

std::vector<Option> optionsOf(const Command* command) {
  std::vector<Option> options = commonOptions();
  const auto add = [&](const std::vector<Option>& more) {
    for (const Option& option : more) {
      if (std::ranges::count(options, option.name, &Option::name) == 0) options.push_back(option);
    }
  };
  if (command == nullptr) {
    add({{"--version", "", N_("show the version")}});
    for (const Command& each : allCommands()) add({{each.name, "", each.summary}});
  } else {
    add(command->options);
    if (command->takesCompilerFlags) add(compilerOptions());
  }
  return options;
}

}  // namespace

std::string completionScript(const std::string& shell) {
  if (shell == "bash") return kBash;
  if (shell == "zsh") return kZsh;
  if (shell == "fish") return kFish;
  throw UserError(tr("name one shell: bash, zsh or fish"));
}

std::string completionsOf(Strings words) {
  // bash cuts "--gpu=t4" into three words.
  if (words.empty() || words.back() == "=") words.emplace_back();
  std::erase(words, "=");
  const std::string typed = words.back();
  words.pop_back();
  if (std::ranges::count(words, "--") > 0) return "";  // The rest is the program's.

  Candidates candidates(typed);
  const std::vector<Option> options = optionsOf(commandAmong(words));
  const size_t equals = typed.find('=');
  const std::string flag = equals != std::string::npos ? typed.substr(0, equals)
                           : words.empty()             ? ""
                                                       : words.back();
  const auto owner = std::ranges::find(options, flag, &Option::name);
  if (owner != options.end() && !owner->value.empty()) {
    candidates.offerValues(*owner);
    return candidates.lines;
  }
  for (const Option& option : options) {
    if (option.name.starts_with('-') == typed.starts_with('-'))
      candidates.offer(option.name, tr(option.help.c_str()));
  }
  return candidates.lines;
}

}  // namespace lockstep::cli
