#include "cli/commands.h"
#include "compiler/toolkit.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {

int installCccl(const Strings& arguments) {
  if (!arguments.empty()) throw UserError(tr("usage: {0}", "lockstep install-cccl"));
  const std::filesystem::path root = compiler::Toolkit::ours().root;
  const std::string script = root / "libexec/scripts/install-cccl";
  becomeProcess(script, {script, root});
}

}  // namespace lockstep::cli
