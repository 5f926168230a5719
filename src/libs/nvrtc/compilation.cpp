// One run of lockstep-clang on texts from memory. They go to a scratch folder, each behind a #line
// that gives it its own name again.
//
// A name expression such as `scale<float>` becomes a variable at the end of the program, whose line
// in the PTX then tells the symbol, and is taken out:
//
//     .visible .global .align 8 .u64 __lockstep_name_0 = _Z5scaleIfEvPT_;
#include "libs/nvrtc/compilation.h"

#include <unistd.h>

#include "compiler/build/build_cache.h"
#include "compiler/build/clang_flags.h"
#include "compiler/build/device_code.h"
#include "compiler/protocol.h"
#include "ptx/link.h"
#include "ptx/syntax/parser.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::nvrtc {
namespace {

namespace fs = std::filesystem;
using compiler::Session;

/// NVRTC has no host compiler and no operating system, and libraries tell so by these.
constexpr const char* kHostMacros[] = {
    "__NVCC__", "__clang__", "__GNUC__", "__GNUG__",   "__linux__", "__linux",   "linux",
    "__unix__", "__unix",    "unix",     "__x86_64__", "__x86_64",  "__amd64__", "__aarch64__"};

std::string lineDirective(const std::string& name) {
  std::string line = "#line 1 \"";
  for (const char c : name) {
    if (c == '"' || c == '\\') line += '\\';
    line += c == '\n' || c == '\r' ? ' ' : c;
  }
  return line + "\"\n";
}

/// The checker and the profiler quote lines from files, long after the compilation.
std::string lastingCopy(const Text& text) try {
  if (fs::is_regular_file(text.name) && readFile(text.name) == text.contents) return text.name;
  const auto cache = compiler::BuildCache::open();
  return cache ? cache->keepText(fs::path(text.name).filename(), text.contents).string()
               : text.name;
} catch (const std::exception&) {
  return text.name;  // Then the findings only lack their quotations.
}

std::string asFile(const Text& text, bool isObserved) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const size_t start = text.contents.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return lineDirective(isObserved ? lastingCopy(text) : text.name) + text.contents.substr(start) +
         "\n\n";
}

std::string nameVariable(size_t index) { return "__lockstep_name_" + std::to_string(index); }

std::string nameVariables(const Strings& expressions) {
  std::string text = lineDirective("name expressions");
  for (size_t index = 0; index < expressions.size(); ++index) {
    text += "__attribute__((device)) const volatile void* " + nameVariable(index) +
            " = (const volatile void*)(" + expressions[index] + ");\n";
  }
  return text;
}

std::string takeLoweredName(std::string& ptx, size_t index, const std::string& expression) {
  const std::string head = " " + nameVariable(index) + " = ";
  if (const size_t at = ptx.find(head); at != std::string::npos) {
    const size_t lineStart = ptx.rfind('\n', at), end = ptx.find(';', at);
    std::string value = ptx.substr(at + head.size(), end - at - head.size());
    ptx.erase(lineStart, end + 1 - lineStart);
    if (contains(ptx, ".entry " + value + "(")) return value;
    constexpr std::string_view kVariable = "generic(";
    if (value.starts_with(kVariable) && value.ends_with(')'))
      return value.substr(kVariable.size(), value.size() - kVariable.size() - 1);
  }
  throw UserError(
      tr("the name expression '{0}' is not the address of a __global__ function, nor of a "
         "__device__ or __constant__ variable",
         expression));
}

/// Writes the headers, and gives the flags by which an #include finds each under its name.
Strings placeHeaders(Session& session, const std::vector<Text>& headers, bool isObserved) {
  // Deep enough that a name which starts with ../ stays in the scratch folder.
  ptrdiff_t depth = 0;
  for (const Text& header : headers)
    depth = std::max(depth, std::ranges::count(fs::path(header.name).lexically_normal(), ".."));
  fs::path root = session.scratchFile("");
  while (depth-- > 0) root /= "below";
  create_directories(root);

  Strings flags = {"-I", root};
  for (const Text& header : headers) {
    const fs::path name = fs::path(header.name).lexically_normal();
    const fs::path file = name.is_absolute() ? session.scratchFile(".h") : root / name;
    create_directories(file.parent_path());
    writeFile(file, asFile(header, isObserved));
    if (name.is_absolute())
      append(flags, {"-Xclang", "-remap-file", "-Xclang", header.name + ";" + file.string()});
  }
  return flags;
}

Strings searchFlags(const Settings& settings, const std::string& programName) {
  Strings flags;
  if (settings.searchesBesideSource)
    append(flags, {"-iquote", (fs::path(".") / programName).parent_path()});
  for (const fs::path folder : settings.includeFolders) {
    // Python packages bring copies of NVIDIA's headers. Ours must come first.
    const bool hasCudaHeaders = access((folder / "cuda_fp16.h").c_str(), F_OK) == 0 ||
                                access((folder / "cuda_runtime.h").c_str(), F_OK) == 0;
    append(flags, {hasCudaHeaders ? "-idirafter" : "-I", folder});
  }
  append(flags, {"-include", "lockstep/nvrtc/prelude.h"});
  for (const std::string& header : settings.forcedHeaders) append(flags, {"-include", header});
  return flags;
}

/// Empty if the program has errors.
std::string runFrontend(Session& session, const Strings& flags, const std::string& text,
                        std::string& log) {
  const fs::path folder = session.scratchFile("");
  create_directory(folder);
  const fs::path source = folder / "lockstep-program.cu", messages = session.scratchFile(".log"),
                 output = session.scratchFile(".ptx");
  writeFile(source, text);
  Strings command = {session.toolkit.frontend()};
  append(command, clangFlags(session, compiler::Pass::Device));
  append(command, {"-nostdinc", "-D__CUDACC_RTC__", "-D__LOCKSTEP_NVRTC__",
                   "-cuid=" + compiler::digestOf({text})});
  for (const char* macro : kHostMacros) append(command, {"-U", macro});
  append(command, flags);
  append(command, {"-x", "cuda", source, "-S", "-o", output});
  const int status = Process(command, {-1, messages}).wait();
  log = join(split(readFile(messages), compiler::kMessageSeparator), "");
  if (status > 128) throw UserError(tr("the compiler was stopped by signal {0}", status - 128));
  return status == 0 ? compiler::finishPtx(readFile(output)) : "";
}

/// NVIDIA's assembler would notice, if it ran.
void requireDefinitions(const std::string& ptx) {
  Strings names;
  try {
    names = ptx::undefinedNames(ptx::parse(ptx));
  } catch (const ptx::Error&) {
    return;  // It may still suit a GPU. The CPU device explains itself when it is given the code.
  }
  if (names.empty()) return;
  throw UserError(
      tr("the program uses '{0}' but does not define it; to link it with another, pass "
         "-rdc=true",
         demangled(names.front())));
}

/// Clients key their caches on these lines.
std::string banner(const std::string& observer) {
  return "// Generated by the NVRTC of Lockstep " LOCKSTEP_VERSION +
         (observer.empty() ? "" : ", for lockstep " + observer) + "\n";
}

}  // namespace

Compilation compile(const Sources& sources, const Settings& settings,
                    const compiler::Toolkit& toolkit, const std::string& observer) {
  Compilation result;
  try {
    Session session(settings.options, toolkit, fs::temp_directory_path());
    Strings flags = placeHeaders(session, sources.headers, !observer.empty());
    append(flags, searchFlags(settings, sources.program.name));
    const Strings& names = sources.nameExpressions;
    const std::string text = asFile(sources.program, !observer.empty()) + nameVariables(names);
    std::string ptx = runFrontend(session, flags, text, result.log);
    if (ptx.empty()) return result;
    for (size_t index = 0; index < names.size(); ++index)
      result.loweredNames[names[index]] = takeLoweredName(ptx, index, names[index]);
    if (settings.wantsBinary && !settings.options.relocatable) requireDefinitions(ptx);
    result.ptx = banner(observer) + ptx;
  } catch (const std::runtime_error& error) {
    result.log += tr("error: {0}", error.what()) + "\n";
  }
  return result;
}

}  // namespace lockstep::nvrtc
