#include "compiler/compile.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "compiler/build_cache.h"
#include "compiler/clang_flags.h"
#include "compiler/device_code.h"
#include "compiler/frontend/protocol.h"
#include "compiler/frontend_job.h"
#include "compiler/image.h"
#include "compiler/prelude.h"
#include "compiler/source/encoding.h"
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
                      const Input& source) {
  Strings arguments = prelude;
  append(arguments, clangFlags(session, pass));
  arguments.push_back("-cuid=" + unitId(session.options, source));
  append(arguments, sourceArguments(source));
  return arguments;
}

std::string collectPtx(const Session& session, const fs::path& file, const Input& source,
                       const char* keptEnding) {
  std::string ptx = finishPtx(readFile(file));
  if (session.options.keep && !ptx.empty()) {
    writeFile(session.options.keepFolder / (source.path.stem().string() + keptEnding), ptx);
  }
  return ptx;
}

std::string finishDevicePass(Session& session, FrontendJob& job, const fs::path& output,
                             const Input& source) {
  session.stamps += job.finish();
  return session.options.dryRun ? "" : collectPtx(session, output, source, ".ptx");
}

void compileCuda(Session& session, const Input& source, const fs::path& object,
                 const fs::path& target) {
  const Prelude prelude = precompiledPrelude(session, source.path);

  const fs::path ptxFile = session.scratchFile(".ptx");
  Strings arguments = cudaArguments(session, Pass::Device, prelude.device, source);
  append(arguments, {"-S", "-o", ptxFile});
  const fs::path tunedFile = session.scratchFile(".tuned.ptx");
  if (session.options.tunesForGpu) arguments.push_back(std::string(kTunedFlag) += tunedFile);
  FrontendJob device(session, arguments);

  ImageChannel channel;
  arguments = cudaArguments(session, Pass::Host, prelude.host, source);
  append(arguments, dependencyFlags(session.options, target));
  append(arguments, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", "-", "-c", "-o", object});
  FrontendJob host(session, arguments, channel.readingEnd());

  DeviceCode code = {finishDevicePass(session, device, ptxFile, source)};
  if (exists(tunedFile)) code.tuned = collectPtx(session, tunedFile, source, ".tuned.ptx");
  if (session.options.relocatable) {
    channel.deliver(relocatableImage({unitId(session.options, source), code}));
  } else {
    checkDeviceCode(session, code.ptx, source.path);
    channel.deliver(executableImage(code));
  }
  session.stamps += host.finish();
}

void runPlainCompiler(Session& session, const Input& source, const Strings& more) {
  const Options& options = session.options;
  const bool ours = options.hostCompiler.empty();
  Strings arguments = (ours ? clangFlags : foreignCompilerFlags)(session, plainPass(source));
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
    session.stampsAreComplete = false;
  }
}

}  // namespace

std::string hostCompiler(const Options& options) {
  if (options.hostCompiler.empty()) return "g++";
  const fs::path given = options.hostCompiler;
  return is_directory(given) ? given / "g++" : given;
}

void compileToObject(Session& session, const Input& source, const fs::path& object,
                     const fs::path& target) {
  if (source.language == Language::Cuda) return compileCuda(session, source, object, target);
  if (source.language == Language::Ptx) {
    throw UserError(tr("'{0}' is PTX, which needs -fatbin or -cubin", source.path));
  }
  Strings more = dependencyFlags(session.options, target);
  append(more, {"-c", "-o", object});
  runPlainCompiler(session, source, more);
}

std::string compileToPtx(Session& session, const Input& source, const fs::path& target) {
  if (source.language == Language::Ptx) return readFile(source.path);
  if (source.language != Language::Cuda) {
    throw UserError(tr("'{0}' has no device code; pass -x cu if it is CUDA", source.path));
  }
  const fs::path ptxFile = session.scratchFile(".ptx");
  Strings arguments =
      cudaArguments(session, Pass::Device, precompiledPrelude(session, source.path).device, source);
  append(arguments, dependencyFlags(session.options, target));
  append(arguments, {"-D" + std::string(kModuleMacro), "-S", "-o", ptxFile});
  FrontendJob device(session, arguments);
  return finishDevicePass(session, device, ptxFile, source);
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
