#include "cli/grading/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <csignal>
#include <system_error>

#include "support/error.h"
#include "support/language.h"
#include "support/platform/family.h"
#include "support/platform/pages.h"

namespace lockstep::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kLookPeriod = 20ms;
// For the checker's report, after a limit has been passed.
constexpr auto kLastTime = 3s;
constexpr double kLastErrorBytes = 64 * kKiB;

using Units = std::map<std::string, double>;

std::optional<double> amountOf(const Arguments& given, const std::string& flag, const Units& units,
                               const char* examples) {
  const auto text = given[flag];
  if (!text) return std::nullopt;
  double number = 0;
  const auto [end, error] =
      std::from_chars(text->data(), text->data() + text->size(), number, std::chars_format::fixed);
  const auto unit = units.find(end);
  if (error != std::errc() || !(number > 0) || unit == units.end())
    throw UserError(tr("{0} takes an amount such as {1}, not '{2}'", flag, examples, *text));
  return number * unit->second;
}

Units sizes(double plain) { return {{"", plain}, {"K", kKiB}, {"M", kMiB}, {"G", kGiB}}; }

void signalAll(int signal) {
  for (const pid_t process : descendants()) kill(process, signal);
}

class Supervisor {
 public:
  explicit Supervisor(const Limits& limits)
      : limits_(limits), room_(limits.outputBytes.value_or(0)) {}

  std::optional<Ending> run() {
    int ends[2][2] = {{-1, -1}, {-1, -1}};
    std::fflush(nullptr);
    adoptOrphans();
    const bool hasPipes =
        !limits_.outputBytes || (pipe2(ends[0], O_CLOEXEC) == 0 && pipe2(ends[1], O_CLOEXEC) == 0);
    const pid_t program = hasPipes ? fork() : -1;
    if (program < 0) throw std::system_error(errno, std::generic_category(), "fork");
    for (const int i : {0, 1}) {
      if (program == 0 && limits_.outputBytes) dup2(ends[i][1], STDOUT_FILENO + i);
      close(ends[i][1]);
      pipes_[i] = {ends[i][0], POLLIN};
    }
    if (program == 0) return endWithParent(), std::nullopt;

    std::signal(SIGINT, SIG_IGN);  // Ctrl-C reaches the program too.
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
      passOutputOn(kLookPeriod);
      look();
    }
    signalAll(SIGKILL);
    while (passOutputOn(0ms) && room_ >= 0) {
    }
    return Ending{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), passed_};
  }

 private:
  /// Returns whether there was any.
  bool passOutputOn(std::chrono::milliseconds patience) {
    if (poll(pipes_, 2, patience.count()) <= 0) return false;
    for (const int i : {0, 1}) {
      if (pipes_[i].revents == 0) continue;
      char bytes[64 * kKiB];
      const ssize_t count = read(pipes_[i].fd, bytes, sizeof bytes);
      if (count <= 0) pipes_[i].fd = -1;
      if (count <= 0 || (i == 0 && passed_ == "output-limit")) continue;
      std::FILE* stream = i == 0 ? stdout : stderr;
      std::fwrite(bytes, 1, std::clamp<double>(room_, 0, count), stream);
      std::fflush(stream);
      room_ -= count;
      if (room_ < 0) pass("output-limit", kLastTime);
    }
    return true;
  }

  void look() {
    const Clock::time_point now = Clock::now();
    if (now < nextLook_) return;
    nextLook_ = now + kLookPeriod;
    if (limits_.seconds && std::chrono::duration<double>(now - start_).count() > *limits_.seconds)
      pass("time-limit", kLastTime);
    if (limits_.memoryBytes) {
      double bytes = 0;
      for (const pid_t process : descendants()) bytes += residentBytesOf(process);
      if (bytes > *limits_.memoryBytes) pass("memory-limit", 0s);
    }
    if (now >= killAt_) signalAll(SIGKILL);
  }

  void pass(const char* limit, Clock::duration lastTime) {
    killAt_ = std::min(killAt_, Clock::now() + lastTime);
    if (!passed_.empty()) return;
    passed_ = limit;
    room_ = kLastErrorBytes;
    signalAll(lastTime > 0s ? SIGTERM : SIGKILL);
  }

  const Limits& limits_;
  double room_;  ///< For output.
  pollfd pipes_[2] = {};
  std::string passed_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point nextLook_, killAt_ = Clock::time_point::max();
};

}  // namespace

Limits::Limits(const Arguments& given)
    : seconds(amountOf(given, "--time-limit", {{"", 1}, {"s", 1}, {"m", 60}}, "10, 0.5, 2m")),
      memoryBytes(amountOf(given, "--memory-limit", sizes(kMiB), "512M, 2G")),
      outputBytes(amountOf(given, "--output-limit", sizes(1), "1000, 64K, 1M")) {}

std::optional<Ending> supervise(const Limits& limits) { return Supervisor(limits).run(); }

}  // namespace lockstep::cli
