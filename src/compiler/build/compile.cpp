#include "compiler/build/compile.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <iomanip>
#include <sstream>
#include <system_error>
#include <utility>

#include "compiler/build/build_cache.h"
#include "compiler/build/clang_flags.h"
#include "compiler/build/device_code.h"
#include "compiler/build/frontend_job.h"
#include "compiler/build/host_tools.h"
#include "compiler/build/prelude.h"
#include "compiler/protocol.h"
#include "compiler/stamps.h"
#include "compiler/text/encoding.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Lets the host pass start before the device code that it embeds exists: it reads that last, from
/// its standard input. Unlike a pipe, a socket raises no signal if the reader has failed.
class ImageChannel {
 public:
  ImageChannel() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_) != 0) {
      throw std::system_error(errno, std::generic_category(), "socketpair");
    }
  }
  ImageChannel(const ImageChannel&) = delete;
  ImageChannel& operator=(const ImageChannel&) = delete;
  ~ImageChannel() {
    close(ends_[0]);
    close(ends_[1]);
  }

  int readingEnd() const { return ends_[0]; }

  void deliver(std::string_view image) {
    close(std::exchange(ends_[0], -1));
    while (!image.empty()) {
      const ssize_t sent = send(ends_[1], image.data(), image.size(), MSG_NOSIGNAL);
      if (sent < 0) break;
      image.remove_prefix(sent);
    }
    shutdown(ends_[1], SHUT_WR);
  }

 private:
  int ends_[2] = {-1, -1};
};

Pass plainPass(const Input& source) { return source.language == Language::C ? Pass::C : Pass::Cpp; }

Strings sourceArguments(const Input& source) {
  const char* language = source.language == Language::Cuda ? "cuda"
                         : source.language == Language::C  ? "c"
                                                           : "c++";
  return {"-x", language, source.path};
}

/// Keeps a source's static names apart from those of the files that it is linked with.
std::string unitId(const Options& options, const Input& source) {
  return digestOf({absolute(source.path), join(options.preprocessorFlags, " ")});
}

Strings cudaArguments(const Session& session, Pass pass, const Strings& prelude,
                      const Input& source, size_t architecture = 0) {
  Strings arguments = prelude;
  append(arguments, clangFlags(session, pass, architecture));
  arguments.push_back("-cuid=" + unitId(session.options, source));
  append(arguments, sourceArguments(source));
  return arguments;
}

std::string collectPtx(const Session& session, const fs::path& file, const std::string& keptName) {
  if (!exists(file)) return "";
  std::string ptx = finishPtx(readFile(file));
  if (session.options.keep && !ptx.empty()) writeFile(session.options.keepFolder / keptName, ptx);
  return ptx;
}

DeviceCode runDevicePass(Session& session, const Input& source, const Prelude& prelude,
                         size_t architecture, const Strings& more, bool tunes) {
  const fs::path ptxFile = session.scratchFile(".ptx"), tunedFile = session.scratchFile(".ptx");
  Strings arguments =
      cudaArguments(session, Pass::Device, prelude.device[architecture], source, architecture);
  append(arguments, more);
  append(arguments, {"-S", "-o", ptxFile});
  if (tunes) arguments.push_back(std::string(kTunedFlag) += tunedFile);
  const std::string& number = session.architectures[architecture];
  try {
    session.stamps += FrontendJob(session, arguments).finish();
  } catch (const StepFailed&) {
    if (architecture == 0) throw;
    throw UserError(tr("the code for newer GPUs compiles, but not that for sm_{0}", number));
  }
  std::string name = source.path.stem();
  if (session.architectures.size() > 1) name += ".compute_" + number;
  return {collectPtx(session, ptxFile, name + ".ptx"),
          collectPtx(session, tunedFile, name + ".tuned.ptx")};
}

/// A GPU that has sm_90a never runs that code, so it is only compiled, and only if it could fail.
void checkPlainHopper(Session& session, const Input& source, const std::string& ptx) {
  if (!session.options.checksPlainHopper || !needsHopperTarget(ptx)) return;
  const fs::path file = session.scratchFile(".ptx");
  Strings arguments = cudaArguments(session, Pass::Device, plainPrelude(), source);
  append(arguments, {"-U__CUDA_ARCH_FEAT_SM90_ALL", "-U__CUDA_ARCH_SPECIFIC__",
                     "-U__CUDA_ARCH_FAMILY_SPECIFIC__", "-w", "-S", "-o", file});
  FrontendJob(session, arguments).finish();
  checkAsPlainHopper(readFile(file));
}

/// `output` are the flags that say what the host pass makes.
void compileCuda(Session& session, const Input& source, const Strings& output) {
  const Options& options = session.options;
  const Prelude prelude = precompiledPrelude(session, source.path);

  ImageChannel channel;
  Strings arguments = cudaArguments(session, Pass::Host, prelude.host, source);
  append(arguments, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", "-"});
  append(arguments, output);
  FrontendJob host(session, arguments, channel.readingEnd());

  Image image;
  for (size_t architecture = 0; architecture < session.architectures.size(); ++architecture) {
    image.push_back(runDevicePass(session, source, prelude, architecture, {}, options.tunesForGpu));
    if (!options.relocatable) checkDeviceCode(session, image.back().ptx, source.path);
  }
  checkPlainHopper(session, source, image[0].ptx);
  channel.deliver(options.relocatable ? relocatableImage({unitId(options, source), image})
                                      : executableImage(image));
  session.stamps += host.finish();
}

void requireCuda(const Input& source) {
  if (source.language != Language::Cuda) {
    throw UserError(tr("'{0}' has no device code; pass -x cu if it is CUDA", source.path));
  }
}

void runPlainCompiler(Session& session, const Input& source, const Strings& more) {
  const Options& options = session.options;
  const bool ours = options.hostCompiler.empty();
  Strings arguments = ours ? clangFlags(session, plainPass(source))
                           : foreignCompilerFlags(session, plainPass(source));
  append(arguments, sourceArguments(source));
  append(arguments, more);
  if (ours) {
    session.stamps += FrontendJob(session, arguments).finish();
  } else {
    if (!options.dryRun && needsDecoding(readFile(source.path), options.encoding)) {
      session.warn(
          tr("'{0}' is not plain UTF-8, and the compiler that -ccbin names reads it as it is "
             "saved; save it as UTF-8 with ordinary spaces, or leave out -ccbin",
             source.path));
    }
    arguments.insert(arguments.begin(), hostCompiler(options));
    session.run(arguments);
    session.stamps += stampOfUnknownFiles();
  }
}

}  // namespace

void compileToObject(Session& session, const Input& source, const fs::path& object,
                     const fs::path& target) {
  if (source.language == Language::Ptx) {
    throw UserError(tr("'{0}' is PTX, which needs -fatbin or -cubin", source.path));
  }
  Strings more = dependencyFlags(session.options, target);
  append(more, {"-c", "-o", object});
  if (source.language == Language::Cpp && session.options.hostCompiler.empty())
    append(more, precompiledHeadersOfCpp(session, source.path));
  (source.language == Language::Cuda ? compileCuda : runPlainCompiler)(session, source, more);
}

void compileToHostSource(Session& session, const Input& source, const fs::path& output) {
  requireCuda(source);
  const fs::path assembly = session.scratchFile(".s");
  // In a form for gcc's assembler, and without line numbers that would clash with gcc's own.
  compileCuda(session, source, {"-fno-integrated-as", "-g0", "-S", "-o", assembly});
  if (session.options.dryRun) return;
  std::ostringstream text;
  text << "__asm__(\n";
  for (const std::string& line : split(readFile(assembly), '\n')) {
    text << std::quoted(line) << R"( "\n")" << '\n';
  }
  writeFile(output, text.str() + ");\n");
}

Image compileToImage(Session& session, const Input& source, const fs::path& target) {
  if (source.language == Language::Ptx) return {{readFile(source.path)}};
  requireCuda(source);
  const Prelude prelude = precompiledPrelude(session, source.path);
  Strings more = dependencyFlags(session.options, target);
  more.push_back("-D" + std::string(kModuleMacro));
  Image image;
  for (size_t architecture = 0; architecture < session.architectures.size(); ++architecture) {
    image.push_back(runDevicePass(session, source, prelude, architecture, more, false));
  }
  return image;
}

void preprocess(Session& session, const Input& source, const fs::path& target) {
  const Options& options = session.options;
  Strings more = dependencyFlags(options, target);
  append(more, {"-E", "-o", options.output.empty() ? "-" : options.output});
  if (source.language != Language::Cuda) return runPlainCompiler(session, source, more);
  // As nvcc does, show the text that the device pass sees.
  const Pass pass = options.goal == Goal::Preprocess ? Pass::Device : Pass::Host;
  append(more, cudaArguments(session, pass, plainPrelude(), source));
  FrontendJob(session, more).finish();
}

}  // namespace lockstep::compiler
