// record_instructions          prints expected.txt; run it with LOCKSTEP_DEVICE=gpu
// record_instructions CASE     prints one case's PTX and every thread's results, to compare devices
#include <cinttypes>
#include <cstdio>

#include "runner.h"

using namespace lockstep::test;

namespace {

void recordAll(const std::vector<Case>& cases) {
  Runner runner;
  for (const auto batch : batchesOf(cases)) {
    if (batch[0].group == "approximate") continue;
    const auto results = runner.run(batch);
    for (size_t i = 0; i < batch.size(); ++i) {
      std::printf("%s %s\n", batch[i].name.c_str(), digestOf(batch[i], results[i]).c_str());
    }
  }
  for (const Program& program : allPrograms(kProgramVariants))
    std::printf("%s %s\n", program.name.c_str(), digestOf(Runner::run(program)).c_str());
}

void show(const Case& chosen) {
  const std::vector<uint8_t> results = Runner().run({&chosen, 1})[0];
  std::printf("%s", chosen.body.c_str());
  for (uint32_t thread = 0; thread < kThreads; ++thread) {
    std::printf("\n%4u:", thread);
    for (size_t plane = 0; plane < chosen.planes.size(); ++plane) {
      std::printf(" %" PRIx64,
                  valueAt(&results[plane * kPlaneBytes], chosen.planes[plane], thread));
    }
  }
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<Case> cases = allCases();
  if (argc == 1) {
    recordAll(cases);
    return 0;
  }
  const auto chosen = std::ranges::find(cases, argv[1], &Case::name);
  if (chosen == cases.end()) throw std::runtime_error(std::string("no case is named ") + argv[1]);
  show(*chosen);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
