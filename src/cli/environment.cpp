// The two ways to make builds find the toolkit. Installing it does neither.

#include "cli/commands.h"
#include "cli/terminal_text.h"
#include "compiler/toolkit.h"
#include "support/errno_text.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {

namespace fs = std::filesystem;

int env(const Strings& arguments) {
  if (!arguments.empty()) throw UserError(tr("usage: {0}", "lockstep env"));
  const fs::path root = compiler::Toolkit::ours().root;
  if (contains(root.string(), ":")) {
    throw UserError(
        tr("{0} cannot name '{1}', because of its colon; move Lockstep elsewhere", "PATH", root));
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"})
    std::printf("export %s=%s\n", variable, shellText({root}).c_str());
  std::printf("export PATH=%s:\"$PATH\"\n", shellText({root / "bin"}).c_str());
  return EXIT_SUCCESS;
}

int linkCuda(const Strings& arguments) {
  if (arguments.size() > 1 || (!arguments.empty() && arguments[0].starts_with('-')))
    throw UserError(tr("usage: {0}", "lockstep link-cuda [FOLDER]"));
  const fs::path root = compiler::Toolkit::ours().root;
  const fs::path link = arguments.empty() ? "/usr/local/cuda" : arguments[0];
  std::error_code failure, absent;
  create_directory_symlink(root, link, failure);
  if (equivalent(link, root, absent)) {
    show(tr("{0} is a link to {1}. To undo that, remove the link", link, root) + "\n");
    return EXIT_SUCCESS;
  }
  if (failure == std::errc::file_exists)
    throw UserError(
        tr("{0} exists already, and is left as it is; use `lockstep env` instead", link));
  const std::string complaint =
      tr("cannot make the link {0}: {1}", link, describeErrno(failure.value()));
  if (failure != std::errc::permission_denied) throw UserError(complaint);
  throw UserError(tr("{0}. Try: {1}", complaint,
                     shellText({"sudo", root / "bin/lockstep", "link-cuda", link})));
}

}  // namespace lockstep::cli
