// What an nvcc command line asks for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/flags/file_kinds.h"
#include "support/text.h"

namespace lockstep::compiler {

enum class Goal {
  Link,
  Run,
  Compile,
  HostSource,
  Preprocess,
  Dependencies,
  Ptx,
  Fatbin,
  Cubin,
  DeviceLink,
  Library,
  Help,
  Version,
  ListArchitectures,
  ListCodes,
};

struct Input {
  std::filesystem::path path;
  Language language;
};

struct DependencyOptions {
  bool wanted = false;
  bool systemHeaders = true;
  bool phonyTargets = false;
  std::string file;
  std::string target;
};

struct Options {
  Goal goal = Goal::Link;
  std::vector<Input> inputs;
  std::string output;
  std::filesystem::path outputFolder;
  DependencyOptions dependencies;

  Strings architectures;  ///< As given: "sm_80", "compute_35", "native".
  /// nvcc reads -arch=sm_90a as a wish for plain sm_90 too.
  bool checksPlainHopper = false;
  std::string standard = "c++17";
  std::string encoding;  ///< Of the sources that are not Unicode; may be empty.

  // Flags in clang's spelling.
  Strings preprocessorFlags;
  Strings warningFlags;
  Strings hostFlags;
  Strings deviceFlags;

  bool relocatable = false;
  bool deviceDebug = false;
  bool isDebuggable = false;
  bool tunesForGpu = true;
  bool fastMath = false;
  std::optional<bool> flushDenormals;
  std::optional<bool> preciseDivision;
  std::optional<bool> preciseSquareRoot;
  bool extendedLambdas = false;
  bool relaxedConstexpr = false;
  bool quiet = false;

  std::string hostCompiler;  ///< A program, or the folder of one.
  std::string archiver;
  Strings archiverFlags;
  Strings assemblerFlags;
  bool showsResources = false;
  Strings linkerFlags;
  Strings libraryFolders;
  Strings libraries;
  std::string runtime = "static";
  bool shared = false;
  bool linksDeviceCode = true;

  Strings optionFilesRead;
  Strings runArguments;
  bool verbose = false;
  bool dryRun = false;
  bool keep = false;
  std::filesystem::path keepFolder = ".";
};

/// Throws UserError for an unknown flag, a bad value or a file of unknown kind.
Options parseOptions(const Strings& arguments);

}  // namespace lockstep::compiler
