#include "compiler/build/frontend_job.h"

#include <unistd.h>
#include <csignal>
#include <set>

#include "compiler/protocol.h"
#include "compiler/stamps.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {

FrontendJob::FrontendJob(Session& session, const Strings& arguments, int input)
    : session_(session),
      messages_(session.scratchFile(".messages")),
      stamps_(session.scratchFile(".stamps")) {
  Strings command = {session.toolkit.frontend(), std::string(kStampsFlag) + stamps_.string(),
                     std::string(kEncodingFlag) + session.options.encoding};
  if (isatty(STDERR_FILENO) && !environmentText("NO_COLOR")) {
    command.emplace_back("-fcolor-diagnostics");
  }
  append(command, arguments);
  if (session.announce(command)) process_.emplace(command, Process::Streams{input, messages_});
}

std::string FrontendJob::finish() {
  if (!process_) return {};
  const auto stamps = finishQuietly();
  for (const std::string& message : split(readFile(messages_), kMessageSeparator)) {
    session_.showOnce(message);
  }
  if (const int status = process_->wait(); status > 128) {
    const std::string text = tr("the compiler was stopped by signal {0}", status - 128);
    const bool hasCrashed =
        std::set{SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGFPE, SIGTRAP}.contains(status - 128);
    throw UserError(hasCrashed ? ourFault(text) : text);
  }
  if (!stamps) throw StepFailed();
  return *stamps;
}

std::optional<std::string> FrontendJob::finishQuietly() {
  if (!process_ || process_->wait() != 0) return std::nullopt;
  return readFile(stamps_) + stampOf(session_.toolkit.frontend());
}

}  // namespace lockstep::compiler
