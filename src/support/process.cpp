#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "support/environment.h"
#include "support/errno_text.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep {
namespace {

std::vector<char*> argumentVector(const Strings& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  return words;
}

[[noreturn]] void failToStart(const Strings& command, int error) {
  throw UserError(tr("cannot run '{0}': {1}", command.front(), describeErrno(error)));
}

std::string shellWord(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) || std::strchr("_-+=/.,:@%", c) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
  std::string quoted = "\"";
  for (const char c : word) {
    if (std::strchr("\"\\$`", c) != nullptr) quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

Process::Process(const Strings& command, const Streams& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.input >= 0) posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
  if (!streams.errors.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.errors.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  const int error = posix_spawnp(&id_, command.front().c_str(), &actions, nullptr,
                                 argumentVector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) failToStart(command, error);
}

Process::~Process() {
  if (!status_) kill(id_, SIGKILL);
  wait();
}

int Process::wait() {
  if (!status_) {
    int raw = W_EXITCODE(EXIT_FAILURE, 0);
    while (waitpid(id_, &raw, 0) < 0 && errno == EINTR) {
    }
    status_ = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
  }
  return *status_;
}

void becomeProcess(const std::string& program, const Strings& command) {
  execv(program.c_str(), argumentVector(command).data());
  failToStart(command, errno);
}

std::string outputOf(const Strings& command) {
  const std::string line = "exec " + shellText(command) + " 2>/dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor): shellText has quoted the words.
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(line.c_str(), "r"), pclose);
  std::string text;
  for (int c = 0; output && (c = std::fgetc(output.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

std::optional<std::filesystem::path> findOnPath(const std::string& program) {
  for (const std::string& folder : split(environmentText("PATH").value_or(""), ':')) {
    auto candidate = std::filesystem::path(folder) / program;
    if (access(candidate.c_str(), X_OK) == 0 && !is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

std::string shellText(const Strings& command) {
  Strings words;
  for (const std::string& word : command) words.push_back(shellWord(word));
  return join(words, " ");
}

}  // namespace lockstep
