// The command line that all ladders take.
#pragma once

#include <cstring>
#include <initializer_list>
#include <string>

#include "buffer.h"

/// One of a problem's sizes, with its default on Lockstep's CPU device and on a GPU.
struct Size {
  const char* name;
  int onCpu, onGpu;
};

class Options {
 public:
  std::vector<int> sizes;
  int runs;                        // Timed runs of each step.
  std::vector<std::string> steps;  // Those to run, if not all.
  const char* input = nullptr;     // Files, for a ladder that takes them.
  const char* output = nullptr;

  Options(int argc, char** argv, std::initializer_list<Size> wanted, bool takesFiles = false) {
    // The CPU's times say little about a GPU's, and one launch is what a profile should count.
    const bool onCpu = std::strstr(deviceProperties().name, "Lockstep") != nullptr;
    runs = onCpu ? 0 : 21;
    const auto usage = [&] {
      std::fprintf(stderr, "usage: %s [--step NAME]... [--runs N]", argv[0]);
      if (takesFiles) std::fprintf(stderr, " [--input PNG] [--output PNG]");
      const char* separator = " [";
      for (const Size& size : wanted) {
        std::fprintf(stderr, "%s%s", separator, size.name);
        separator = " ";
      }
      fail("]");
    };
    for (int i = 1; i < argc; ++i) {
      const auto is = [&](const char* flag) { return i + 1 < argc && !std::strcmp(argv[i], flag); };
      if (is("--step")) {
        steps.push_back(argv[++i]);
      } else if (is("--runs")) {
        runs = number(argv[++i], 0, 10000);
      } else if (takesFiles && is("--input")) {
        input = argv[++i];
      } else if (takesFiles && is("--output")) {
        output = argv[++i];
      } else if (argv[i][0] == '-') {
        usage();
      } else {
        sizes.push_back(number(argv[i], 1, kMostElements));
      }
    }
    if (!sizes.empty() && (sizes.size() != wanted.size() || input != nullptr)) usage();
    if (!sizes.empty()) return;
    for (const Size& size : wanted) sizes.push_back(onCpu ? size.onCpu : size.onGpu);
  }

 private:
  static int number(const char* text, int least, int most) {
    char* end;
    const long long value = std::strtoll(text, &end, 10);
    if (end == text || *end != '\0' || value < least || value > most) {
      fail("'%s' is not a whole number from %d to %d", text, least, most);
    }
    return value;
  }
};
