// record_instructions          prints expected.txt; run it with LOCKSTEP_DEVICE=gpu
// record_instructions CASE     prints one case's PTX and every thread's results, to compare devices
#include <cinttypes>
#include <cstdio>

#include <unistd.h>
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
  // EXPLORE
  if (argc >= 3) {
    const auto programs = allPrograms(6);
    const std::string dir = argv[2];
    if (argv[1] == std::string("ptx")) {
      for (size_t i = 0; i < programs.size(); ++i) {
        FILE* f = fopen((dir + "/" + std::to_string(i) + ".ptx").c_str(), "w");
        fprintf(f, "// %s\n%s", programs[i].name.c_str(), programs[i].kernel().c_str());
        fclose(f);
      }
      const auto cs = allCases();
      int n = 0;
      for (auto b : batchesOf(cs)) {
        FILE* f = fopen((dir + "/c" + std::to_string(n++) + ".ptx").c_str(), "w");
        fputs(kernelFor(b).c_str(), f);
        fclose(f);
      }
      return 0;
    }
    Runner runner;
    const size_t stride = atoi(argv[4]);
    for (size_t i = atoi(argv[3]); i < programs.size(); i += stride) {
      try {
        auto m = Runner::run(programs[i]);
        printf("%zu %s %s\n", i, programs[i].name.c_str(), digestOf(m).c_str());
        for (size_t k = 0; k < 2 * programs[i].data.size(); ++k)
          m[k] ^= programs[i].data[k % programs[i].data.size()];
        FILE* f = fopen((dir + "/" + std::to_string(i) + ".bin").c_str(), "w");
        fwrite(m.data(), 1, m.size(), f);
        fclose(f);
        f = fopen((dir + "/" + std::to_string(i) + ".in").c_str(), "w");
        if (getenv("INPUTS")) fwrite(programs[i].data.data(), 1, programs[i].data.size(), f);
        fclose(f);
      } catch (const std::exception& e) {
        printf("%zu %s FAILED %s\n", i, programs[i].name.c_str(), e.what());
        fflush(stdout);
        execl(argv[0], argv[0], argv[1], argv[2], std::to_string(i + stride).c_str(), argv[4],
              nullptr);
      }
    }
    return 0;
  }
  // EXPLORED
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
