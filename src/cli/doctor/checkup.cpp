#include "cli/doctor/checkup.h"

#include <cstdlib>

#include "cli/cache.h"
#include "cli/commands.h"
#include "cli/terminal_text.h"
#include "compiler/build/build_cache.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

void examineCache(Checkup& checkup) {
  checkup.fact(cacheFolder());
  for (const CachePart& part : kCacheParts) checkup.fact(describe(part));
  if (!compiler::BuildCache::open()) {
    checkup.warning(
        tr("that folder cannot be written or is not yours, so every run builds anew; set "
           "LOCKSTEP_CACHE to another"));
  }
}

}  // namespace

void Checkup::section(const std::string& title) { show("\n" + title + "\n"); }

void Checkup::fact(const std::string& text) { show(paragraph("  ", text)); }

// A problem stays on one line, for those who search for its words.
void Checkup::warning(const std::string& text) {
  ++warnings_;
  show("  " + tr("warning: {0}", text) + "\n");
}

void Checkup::error(const std::string& text) {
  ++errors_;
  show("  " + tr("error: {0}", text) + "\n");
}

int Checkup::conclude() {
  if (errors_ > 0) {
    section(trn("{0} error needs your attention.", "{0} errors need your attention.", errors_));
    return EXIT_FAILURE;
  }
  section(warnings_ > 0 ? trn("Lockstep works, with {0} warning.",
                              "Lockstep works, with {0} warnings.", warnings_)
                        : tr("Lockstep works."));
  return EXIT_SUCCESS;
}

int doctor(const Strings& arguments) {
  if (!arguments.empty()) throw UserError(tr("usage: {0}", "lockstep doctor"));
  const compiler::Toolkit toolkit = compiler::Toolkit::ours();
  show(tr("Lockstep {0}, in {1}", LOCKSTEP_VERSION, toolkit.root) + "\n");
  Checkup checkup;
  checkup.section("GPU");
  examineGpus(checkup);
  checkup.section("CPU");
  examineCpuDevice(checkup, toolkit);
  checkup.section(tr("Compiler"));
  examineCompiler(checkup, toolkit);
  checkup.section(tr("Libraries"));
  examineLibraries(checkup, toolkit);
  checkup.section(tr("Cache"));
  examineCache(checkup);
  return checkup.conclude();
}

}  // namespace lockstep::cli
