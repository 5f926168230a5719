// The calls of nvrtc.h.
#include <dlfcn.h>
#include <nvrtc.h>

#include <atomic>

#include "compiler/flags/architecture.h"
#include "libs/nvrtc/compilation.h"
#include "libs/nvrtc/results.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

using namespace lockstep;
using namespace lockstep::nvrtc;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is part of C++ programs' symbols.
struct _nvrtcProgram {
  Sources sources;
  Compilation compiled;
  std::string binary;
  bool wasCompiled = false;
  int (*cancels)(void*, void*) = nullptr;
  void* payload = nullptr;
};

namespace {

/// We precompile nothing, but programs read back what they have set.
std::atomic<size_t> precompiledHeapBytes = size_t{256} << 20;

/// This library lies in lib64/clients.
compiler::Toolkit ourToolkit() {
  Dl_info self;
  dladdr(&precompiledHeapBytes, &self);
  return {std::filesystem::canonical(self.dli_fname).parent_path().parent_path().parent_path()};
}

template <class Body>
nvrtcResult guarded(Body body) noexcept try {
  return body();
} catch (const std::bad_alloc&) {
  return NVRTC_ERROR_OUT_OF_MEMORY;
} catch (const std::exception& error) {
  report(error.what());
  return NVRTC_ERROR_INTERNAL_ERROR;
}

template <class Result, class Value>
nvrtcResult give(Result* result, Value value) {
  if (result == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *result = value;
  return NVRTC_SUCCESS;
}

bool hasNull(const char* const* texts, int count) {
  return count > 0 && (texts == nullptr || std::count(texts, texts + count, nullptr) > 0);
}

std::string_view withZero(const std::string& text) { return {text.c_str(), text.size() + 1}; }

nvrtcResult compileProgram(_nvrtcProgram& program, const Strings& options) {
  program.wasCompiled = true;
  program.compiled = {};
  program.binary.clear();
  const std::string observer = environmentText("LOCKSTEP_OBSERVER").value_or("");
  Settings settings;
  try {
    settings = parseSettings(options, observer == "check");
  } catch (const UserError& error) {
    program.compiled.log = tr("error: {0}", error.what()) + "\n";
    return NVRTC_ERROR_INVALID_OPTION;
  }
  if (program.cancels != nullptr && program.cancels(program.payload, nullptr) != 0)
    return NVRTC_ERROR_CANCELLED;
  program.compiled = compile(program.sources, settings, ourToolkit(), observer);
  if (program.compiled.ptx.empty()) return NVRTC_ERROR_COMPILATION;
  // Every driver tells the kind of an image by its contents, so PTX serves wherever a cubin would.
  if (settings.wantsBinary) program.binary = withZero(program.compiled.ptx);
  return NVRTC_SUCCESS;
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult result) { return nameOf(result); }

nvrtcResult nvrtcVersion(int* major, int* minor) {
  return major != nullptr && give(minor, 0) == NVRTC_SUCCESS ? give(major, 13)
                                                             : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  return give(count, compiler::kArchitectures.size());
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(compiler::kArchitectures, architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int headerCount, const char* const* headers,
                               const char* const* includeNames) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || headerCount < 0 || hasNull(headers, headerCount) ||
      hasNull(includeNames, headerCount)) {
    return NVRTC_ERROR_INVALID_INPUT;
  }
  return guarded([&] {
    Sources sources = {{name != nullptr && *name != '\0' ? name : "default_program", source}};
    for (int index = 0; index < headerCount; ++index)
      sources.headers.push_back({includeNames[index], headers[index]});
    return give(program, new _nvrtcProgram{std::move(sources)});
  });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete *program;
  return give(program, nullptr);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (program->wasCompiled) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  return guarded([&] {
    program->sources.nameExpressions.emplace_back(expression);
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*cancels)(void*, void*),
                                 void* payload) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (cancels == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  program->cancels = cancels;
  program->payload = payload;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (optionCount < 0) return NVRTC_ERROR_INVALID_INPUT;
  if (hasNull(options, optionCount)) return NVRTC_ERROR_INVALID_OPTION;
  return guarded([&] { return compileProgram(*program, {options, options + optionCount}); });
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** symbol) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr || symbol == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (program->compiled.ptx.empty()) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  return guarded([&] {
    const auto found = program->compiled.loweredNames.find(expression);
    if (found == program->compiled.loweredNames.end()) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    return give(symbol, found->second.c_str());
  });
}

#define LOCKSTEP_PRODUCT(name, bytes)                                    \
  nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t* size) { \
    if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;          \
    return give(size, std::string_view(bytes).size());                   \
  }                                                                      \
  nvrtcResult nvrtcGet##name(nvrtcProgram program, char* buffer) {       \
    if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;          \
    if (buffer == nullptr) return NVRTC_ERROR_INVALID_INPUT;             \
    std::ranges::copy(std::string_view(bytes), buffer);                  \
    return NVRTC_SUCCESS;                                                \
  }
LOCKSTEP_PRODUCT(ProgramLog, withZero(program->compiled.log))
LOCKSTEP_PRODUCT(PTX, withZero(program->compiled.ptx))
LOCKSTEP_PRODUCT(CUBIN, program->binary)
// These are empty unless an option asks for them, and we refuse those options.
LOCKSTEP_PRODUCT(LTOIR, "")
LOCKSTEP_PRODUCT(OptiXIR, "")

nvrtcResult nvrtcGetPCHHeapSize(size_t* bytes) { return give(bytes, precompiledHeapBytes.load()); }

nvrtcResult nvrtcSetPCHHeapSize(size_t bytes) {
  precompiledHeapBytes = bytes;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program) {
  return program != nullptr ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t* bytes) {
  return program != nullptr ? give(bytes, 0) : NVRTC_ERROR_INVALID_PROGRAM;
}
