#include "compiler/build/prelude.h"

#include "compiler/build/build_cache.h"
#include "compiler/build/frontend_job.h"
#include "compiler/text/tokens.h"
#include "support/encodings.h"
#include "support/environment.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kPreludeHeader = "lockstep/prelude.h";

/// Cheap to parse, and of no effect on the headers after them. Leaving them out lets more programs
/// share one precompiled header.
bool isLightHeader(std::string_view name) {
  return isOneOf(name, {"assert.h",
                        "cassert",
                        "ctype.h",
                        "cctype",
                        "errno.h",
                        "float.h",
                        "cfloat",
                        "limits.h",
                        "climits",
                        "math.h",
                        "cmath",
                        "stdarg.h",
                        "stddef.h",
                        "cstddef",
                        "stdint.h",
                        "cstdint",
                        "stdio.h",
                        "cstdio",
                        "stdlib.h",
                        "cstdlib",
                        "string.h",
                        "cstring",
                        "time.h",
                        "ctime",
                        "sys/time.h",
                        "unistd.h",
                        "cuda.h",
                        "cuda_bf16.h",
                        "cuda_fp16.h",
                        "cuda_fp8.h",
                        "mma.h",
                        "cuda_runtime.h",
                        "cuda_runtime_api.h",
                        "device_launch_parameters.h"});
}

bool isHeavyHeader(std::string_view name) {
  return isOneOf(name, {"algorithm",  "array",       "atomic",        "bitset",
                        "chrono",     "complex",     "deque",         "condition_variable",
                        "filesystem", "fstream",     "functional",    "future",
                        "iomanip",    "iostream",    "iterator",      "limits",
                        "list",       "map",         "memory",        "mutex",
                        "numeric",    "optional",    "queue",         "random",
                        "regex",      "set",         "sstream",       "stack",
                        "stdexcept",  "string",      "string_view",   "thread",
                        "tuple",      "type_traits", "unordered_map", "unordered_set",
                        "utility",    "variant",     "vector",        "bits/stdc++.h"});
}

/// They take ten times as long as all the others.
bool isOfPyTorch(std::string_view name) {
  return isOneOf(name.substr(0, name.find('/') + 1), {"ATen/", "c10/", "pybind11/", "torch/"});
}

/// One pass's precompiled header: found in the cache, or on its way there.
class PrecompiledHeader {
 public:
  /// `plain` are the flags that read the prelude as text. C++ has none.
  PrecompiledHeader(Session& session, const BuildCache& cache, Strings flags,
                    const Strings& headers, Strings plain = plainPrelude())
      : cache_(cache), plain_(std::move(plain)), key_(std::move(flags)) {
    append(key_, plain_);
    for (const std::string& header : headers) append(key_, {"-include", header});
    if (std::ranges::any_of(headers, isOfPyTorch)) {
      // Only a macro's body names it, so all extensions can share these headers.
      std::erase_if(key_, [](const std::string& flag) {
        return flag.starts_with("-DTORCH_EXTENSION_NAME=");
      });
      key_.emplace_back("-fpch-instantiate-templates");
    }
    append(key_, {"-S", "-Xclang", "-emit-pch", "-x", plain_.empty() ? "c++" : "cuda"});
    key_.push_back(session.toolkit.headers() /
                   (plain_.empty() ? "library_types.h" : kPreludeHeader));
    Strings arguments = key_;
    append(key_, {session.toolkit.root, environmentText("CPATH").value_or(""),
                  environmentText("CPLUS_INCLUDE_PATH").value_or("")});
    if (std::ranges::any_of(arguments, isRelativeFolder)) {
      key_.push_back(std::filesystem::current_path());
    }
    product_ = cache.find(key_);
    if (product_) return;
    folder_.emplace(cache.folder());
    append(arguments, {"-o", output()});
    job_.emplace(session, arguments);
  }

  Strings use(Session& session) {
    if (job_) {
      if (const auto stamps = job_->finishQuietly())
        product_ = cache_.store(key_, {output(), *stamps});
    }
    if (!product_) return plain_;
    session.stamps += product_->stamps;
    // The stamps have validated it already.
    return {"-include-pch", product_->file, "-Xclang", "-fno-validate-pch"};
  }

 private:
  static bool isRelativeFolder(const std::string& flag) {
    return (flag.starts_with("-I") && !flag.starts_with("-I/")) ||
           (flag.starts_with("-isystem") && flag != "-isystem" && !flag.starts_with("-isystem/"));
  }

  std::filesystem::path output() const { return folder_->path() / "prelude.pch"; }

  const BuildCache& cache_;
  const Strings plain_;
  Strings key_;
  std::optional<Product> product_;
  std::optional<TemporaryFolder> folder_;
  std::optional<FrontendJob> job_;
};

bool forcesHeaders(const Options& options) {
  const auto forces = [](const std::string& flag) {
    return flag.starts_with("--include") || flag.starts_with("-include");
  };
  return std::ranges::any_of(options.preprocessorFlags, forces) ||
         std::ranges::any_of(options.hostFlags, forces);
}

}  // namespace

Strings plainPrelude() { return {"-include", std::string(kPreludeHeader)}; }

Strings leadingStandardHeaders(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  Strings headers;
  for (size_t i = 0; i + 2 < tokens.size() && tokens[i].text == "#" &&
                     tokens[i + 1].text == "include" && tokens[i + 2].text.size() > 2;
       i += 3) {
    const std::string_view spelled = tokens[i + 2].text;
    const std::string_view name = spelled.substr(1, spelled.size() - 2);
    if (spelled.starts_with('<') && (isHeavyHeader(name) || isOfPyTorch(name))) {
      headers.emplace_back(name);
    } else if (!isLightHeader(name)) {
      break;
    }
  }
  std::sort(headers.begin(), std::ranges::stable_partition(headers, isHeavyHeader).begin());
  return headers;
}

Prelude precompiledPrelude(Session& session, const std::filesystem::path& source) {
  const auto cache = BuildCache::open();
  const size_t count = session.architectures.size();
  if (!cache || session.options.dryRun || forcesHeaders(session.options)) {
    return {std::vector(count, plainPrelude()), plainPrelude()};
  }
  const Strings headers =
      leadingStandardHeaders(plainText(readFile(source), session.options.encoding));
  PrecompiledHeader host(session, *cache, clangFlags(session, Pass::Host), headers);
  Prelude prelude;
  for (size_t architecture = 0; architecture < count; ++architecture) {
    const Strings flags = clangFlags(session, Pass::Device, architecture);
    prelude.device.push_back(PrecompiledHeader(session, *cache, flags, headers).use(session));
  }
  prelude.host = host.use(session);
  return prelude;
}

Strings precompiledHeadersOfCpp(Session& session, const std::filesystem::path& source) {
  const auto cache = BuildCache::open();
  if (!cache || session.options.dryRun || forcesHeaders(session.options)) return {};
  const Strings headers =
      leadingStandardHeaders(plainText(readFile(source), session.options.encoding));
  if (std::ranges::none_of(headers, isOfPyTorch)) return {};
  return PrecompiledHeader(session, *cache, clangFlags(session, Pass::Cpp), headers, {})
      .use(session);
}

}  // namespace lockstep::compiler
