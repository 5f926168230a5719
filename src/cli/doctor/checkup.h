// What `lockstep doctor` examines, and the list that it writes as it goes.
#pragma once

#include <string>

#include "compiler/toolkit.h"

namespace lockstep::cli {

/// Each line is shown at once, so that one sees where a broken driver hangs.
class Checkup {
 public:
  void section(const std::string& title);
  void fact(const std::string& text);
  /// For what may surprise, or is needed only by some programs.
  void warning(const std::string& text);
  /// For what keeps programs from building or running.
  void error(const std::string& text);

  /// Gives the exit status.
  int conclude();

 private:
  int warnings_ = 0;
  int errors_ = 0;
};

void examineGpus(Checkup& checkup);
void examineCpuDevice(Checkup& checkup, const compiler::Toolkit& toolkit);
void examineCompiler(Checkup& checkup, const compiler::Toolkit& toolkit);
void examineLibraries(Checkup& checkup, const compiler::Toolkit& toolkit);

/// The dynamic loader's complaint about `what`, with the cure if a library is missing.
std::string explainLoadFailure(const std::string& what, const std::string& complaint);

}  // namespace lockstep::cli
