#include "compiler/build/build.h"

#include <unistd.h>

#include <cerrno>

#include "compiler/build/compile.h"
#include "compiler/build/device_link.h"
#include "compiler/build/link.h"
#include "support/errno_text.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

fs::path outputFile(const Options& options, const std::string& byDefault) {
  return options.output.empty() ? options.outputFolder / byDefault : fs::path(options.output);
}

fs::path outputFile(const Options& options, const Input& source, const char* suffix) {
  return outputFile(options, source.path.stem().string() + suffix);
}

void checkFiles(const Options& options) {
  if (options.inputs.empty()) throw UserError(tr("no input files; see --help"));
  for (const Input& input : options.inputs) {
    if (access(input.path.c_str(), R_OK) != 0 && !options.dryRun) {
      throw UserError(tr("cannot read '{0}': {1}", input.path, describeErrno(errno)));
    }
    std::error_code absent;
    if (equivalent(input.path, options.output, absent)) {
      throw UserError(tr("-o would overwrite the input '{0}'", input.path));
    }
  }
  // As in `-o main.cu more.cu`, where the name of the program was forgotten.
  const bool makesBinary =
      options.goal == Goal::Link || options.goal == Goal::Run || options.goal == Goal::Compile;
  if (makesBinary && namesSourceOrHeader(options.output) && fs::exists(options.output)) {
    throw UserError(tr("-o would overwrite the source file '{0}'", options.output));
  }
}

Strings objectsOf(Session& session, const fs::path& target) {
  Strings objects;
  for (const Input& input : session.options.inputs) {
    if (input.language == Language::Binary) {
      objects.push_back(input.path);
    } else {
      objects.push_back(session.scratchFile("-" + input.path.filename().string() + ".o"));
      compileToObject(session, input, objects.back(), target);
    }
  }
  return objects;
}

void assemble(Session& session, const std::string& ptx, const fs::path& output) {
  if (!findOnPath("ptxas")) {
    throw UserError(
        tr("-cubin needs NVIDIA's assembler, ptxas, which is not on the PATH. Only NVIDIA's tools "
           "make GPU machine code; -ptx and -fatbin give files that cuModuleLoad accepts too"));
  }
  const fs::path file = session.scratchFile(".ptx");
  writeFile(file, ptx);
  Strings command = {"ptxas", "-arch=sm_" + session.architectures[0], file, "-o", output};
  if (session.options.relocatable) command.emplace_back("-c");
  append(command, session.options.assemblerFlags);
  session.run(command);
}

void buildDeviceCode(Session& session, const Input& source) {
  const Goal goal = session.options.goal;
  const char* suffix = goal == Goal::Ptx ? ".ptx" : goal == Goal::Fatbin ? ".fatbin" : ".cubin";
  const fs::path output = outputFile(session.options, source, suffix);
  if (goal != Goal::Fatbin && session.architectures.size() > 1) {
    session.warn(tr("nvcc 13 would reject -{0} for several architectures; this is for sm_{1}",
                    suffix + 1, session.architectures[0]));
  }
  const Image image = compileToImage(session, source, output);
  if (goal == Goal::Cubin) return assemble(session, image[0].ptx, output);
  if (session.options.dryRun) return;
  writeFile(output, goal == Goal::Ptx ? image[0].ptx : executableImage(image));
}

void buildEachSource(Session& session) {
  const Options& options = session.options;
  std::vector<Input> sources = options.inputs;
  std::erase_if(sources, [](const Input& input) { return input.language == Language::Binary; });
  if (sources.empty()) throw UserError(tr("there is no source file to compile"));
  if (sources.size() > 1 && !options.output.empty()) {
    throw UserError(tr("-o names one file, but each of the sources makes its own"));
  }
  for (const Input& source : sources) {
    if (options.goal == Goal::Compile) {
      const fs::path object = outputFile(options, source, ".o");
      compileToObject(session, source, object, object);
    } else if (options.goal == Goal::HostSource) {
      compileToHostSource(session, source, outputFile(options, source, ".cu.cpp.ii"));
    } else if (options.goal == Goal::Preprocess || options.goal == Goal::Dependencies) {
      preprocess(session, source, options.outputFolder / (source.path.stem().string() + ".o"));
    } else {
      buildDeviceCode(session, source);
    }
  }
}

}  // namespace

fs::path linkedFile(const Options& options) {
  if (options.goal == Goal::DeviceLink) return outputFile(options, "a_dlink.o");
  return outputFile(options, options.goal == Goal::Library ? "a.a" : "a.out");
}

void buildExecutable(Session& session, const fs::path& output) {
  checkFiles(session.options);
  Strings files = objectsOf(session, output);
  const PendingUnits units = findPendingUnits(session, files);
  if (session.options.linksDeviceCode && !units.empty()) {
    const fs::path linked = session.scratchFile("-dlink.o");
    deviceLink(session, units, linked);
    files.push_back(linked);
  }
  link(session, files, output);
}

void build(Session& session) {
  checkFiles(session.options);
  const fs::path output = linkedFile(session.options);
  switch (session.options.goal) {
    case Goal::Link:
    case Goal::Run: return buildExecutable(session, output);
    case Goal::Library: return archive(session, objectsOf(session, output), output);
    case Goal::DeviceLink:
      return deviceLink(session, findPendingUnits(session, objectsOf(session, output)), output);
    default: return buildEachSource(session);
  }
}

}  // namespace lockstep::compiler
