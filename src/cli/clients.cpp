#include "cli/clients.h"

#include <unistd.h>

#include <cstdlib>

#include "gpus/model.h"
#include "runtime/driver/driver.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::cli {
namespace {

void prepend(const char* variable, const std::string& folder) {
  if (contains(folder, ":")) {
    throw UserError(tr("{0} cannot name '{1}', because of its colon; move Lockstep elsewhere",
                       variable, folder));
  }
  const auto rest = environmentText(variable);
  setenv(variable, (rest ? folder + ":" + *rest : folder).c_str(), true);
}

bool namesToolkit(const char* variable) {
  const auto folder = environmentText(variable);
  return folder && access((*folder + "/include/cuda_runtime.h").c_str(), F_OK) == 0;
}

void offerOurLibraries(const compiler::Toolkit& toolkit) {
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  prepend("LD_LIBRARY_PATH", toolkit.libraries() / "clients");
  prepend("PYTHONPATH", toolkit.root / "share/lockstep/python");
  if (environmentText("LOCKSTEP_OBSERVER") == "check") {
    const auto others = environmentText("PYTEST_PLUGINS");
    setenv("PYTEST_PLUGINS",
           ((others ? *others + "," : "") + "lockstep_clients.pytest_plugin").c_str(), true);
  }
  // CuPy would take its reductions from machine code.
  setenv("CUPY_ACCELERATORS", "", false);
  // It also insists on CUDA's headers. A toolkit that the user names stays, for Numba's sake.
  if (namesToolkit("CUDA_PATH") || namesToolkit("CUDA_HOME")) return;
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"})
    setenv(variable, toolkit.root.c_str(), true);
}

}  // namespace

bool usesGpu() {
  setenv("LOCKSTEP_HOME", compiler::Toolkit::ours().root.c_str(), true);
  if (environmentText("LOCKSTEP_DEVICE") == "cpu" || gpus::simulated() != nullptr) return false;
  const driver::Kind kind = driver::load().kind;
  if (kind == driver::Kind::None) std::exit(EXIT_FAILURE);  // The loader has said why.
  return kind == driver::Kind::Gpu;
}

void becomeClient(const Strings& command, const compiler::Toolkit& toolkit) {
  const std::string& name = command.front();
  const auto program = contains(name, "/") ? std::filesystem::path(name) : findOnPath(name);
  if (!program) throw UserError(tr("there is no command '{0}' on the PATH", name));
  if (!usesGpu()) offerOurLibraries(toolkit);
  becomeProcess(*program, command);
}

}  // namespace lockstep::cli
