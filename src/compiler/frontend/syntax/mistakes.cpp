#include "compiler/frontend/syntax/mistakes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include "abi/libraries.h"
#include "compiler/flags/sdk.h"
#include "compiler/text/punctuation.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

using namespace clang;
using Finding = std::optional<Mistake>;

/// The first group of `pattern` in `text`, or else the whole match. Empty if there is none.
std::string matchOf(StringRef text, StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(pattern).match(text, &groups)) return {};
  return groups[groups.size() > 1 ? 1 : 0].str();
}

/// Visits the functions that the user wrote, in order.
void forEachFunction(const DeclContext& scope, const SourceManager& sources,
                     llvm::function_ref<void(const FunctionDecl&)> visit) {
  for (const Decl* declaration : scope.noload_decls()) {
    if (declaration->isImplicit() || sources.isInSystemHeader(declaration->getLocation())) continue;
    if (const auto* pattern = dyn_cast<ClassTemplateDecl>(declaration)) {
      declaration = pattern->getTemplatedDecl();
    }
    if (const FunctionDecl* function = declaration->getAsFunction()) {
      visit(*function);
    } else if (const auto* inner = dyn_cast<DeclContext>(declaration)) {
      forEachFunction(*inner, sources, visit);
    }
  }
}

bool isOnDevice(const FunctionDecl& function) {
  return function.hasAttr<CUDAGlobalAttr>() || function.hasAttr<CUDADeviceAttr>();
}

/// Each public function is one rule.
class Recogniser {
 public:
  Recogniser(const CompilerInstance& compiler, const StoredDiagnostic& error,
             ArrayRef<StoredDiagnostic> notes)
      : compiler_(compiler),
        sources_(compiler.getSourceManager()),
        error_(error),
        notes_(notes),
        place_(sources_.getFileLoc(error.getLocation())),
        name_(matchOf(error.getMessage(), "'([^']*)'")) {}

  /// Our own passes' errors say what to do already.
  Finding ownError() const {
    return error_.getID() >= diag::DIAG_UPPER_LIMIT ? here(error_.getMessage().str()) : Finding();
  }

  Finding missingHeader() const {
    if (!is(diag::err_pp_file_not_found)) return {};
    if (const auto text = explainMissingHeader(name_)) return here(*text);
    const std::string name = StringRef(name_).lower();
    if (isOneOf(name,
                {"windows.h", "conio.h", "tchar.h", "io.h", "direct.h", "stdafx.h", "pch.h"})) {
      return here(
          tr("'{0}' belongs to Windows or Visual Studio, and this program is built for Linux; "
             "remove the line, and replace what it provided with standard C++",
             name_));
    }
    if (contains(name, "\\")) {
      return here(tr("only Windows separates folders with a backslash; write / in '{0}'", name_));
    }
    if (!name.starts_with("helper_")) return {};
    return here(
        tr("'{0}' is not part of any CUDA toolkit. If it comes from NVIDIA's cuda-samples, name "
           "their folder: -I cuda-samples/Common",
           name_));
  }

  Finding fullWidthPunctuation() const {
    if (!is(diag::err_character_not_allowed) && !is(diag::err_character_not_allowed_identifier)) {
      return {};
    }
    const SourceLocation place = sources_.getSpellingLoc(error_.getLocation());
    const auto [file, offset] = sources_.getDecomposedLoc(place);
    std::vector<StrayMark> marks = findStrayPunctuation(sources_.getBufferData(file));
    const auto mark = std::ranges::find(marks, offset, &StrayMark::offset);
    if (mark == marks.end()) return {};
    std::string text = tr(
        "'{0}' is full-width or typographic punctuation; type '{1}' instead, with the input method "
        "set to English",
        mark->typed, mark->meant);
    constexpr size_t kMostListed = 12;
    Strings others;
    for (const StrayMark& other : marks) {
      if (other.offset == offset || others.size() == kMostListed) continue;
      others.push_back(std::string(other.typed) + " " +
                       std::to_string(sources_.getLineNumber(file, other.offset)) + ":" +
                       std::to_string(sources_.getColumnNumber(file, other.offset)));
    }
    if (!others.empty()) {
      text += "\n" + trn("This file has {0} more: {1}", "This file has {0} more, such as: {1}",
                         marks.size() - 1, join(others, "  "));
    }
    return Mistake{place, text, {}, true};
  }

  Finding htmlEscape() const {
    if (matchOf(line(), "#include *&lt;|&lt;&lt;").empty()) return {};
    return Mistake{place_,
                   tr("this text was copied from a web page with its escapes; replace each &lt; "
                      "with <, &gt; with >, and &amp; with &"),
                   {},
                   true};
  }

  Finding cudaInPlainFile() const {
    if (compiler_.getLangOpts().CUDA) return {};
    const std::string word =
        matchOf(line(),
                "<< ?<|__global__|__device__|__shared__|__constant__|__syncthreads|threadIdx|"
                "blockIdx|blockDim|gridDim");
    if (!word.empty()) {
      const StringRef file = sources_.getFileEntryRefForID(sources_.getMainFileID())->getName();
      return Mistake{
          place_,
          tr("'{0}' is CUDA code, but '{1}' is compiled as plain C or C++; rename the file to "
             "'{2}', or pass -x cu",
             word, file, std::filesystem::path(file.str()).replace_extension(".cu")),
          {},
          true};
    }
    if (!isUndeclared() || matchOf(name_, "^cuda[A-Z]|^dim3$").empty() ||
        compiler_.getASTContext().Idents.find("cudaError_t") !=
            compiler_.getASTContext().Idents.end()) {
      return {};
    }
    return here(
        tr("'{0}' is not declared; outside a .cu file, add #include <cuda_runtime.h>", name_),
        "cuda_runtime.h");
  }

  Finding nameOfVisualStudio() const {
    constexpr std::pair<const char*, const char*> kNames[] = {{"__int64", "long long"},
                                                              {"__int32", "int"},
                                                              {"__int16", "short"},
                                                              {"CLK_TCK", "CLOCKS_PER_SEC"},
                                                              {"scanf_s", "scanf"},
                                                              {"sscanf_s", "sscanf"},
                                                              {"fscanf_s", "fscanf"},
                                                              {"printf_s", "printf"},
                                                              {"sprintf_s", "snprintf"},
                                                              {"fprintf_s", "fprintf"},
                                                              {"fopen_s", "fopen"},
                                                              {"strcpy_s", "strcpy"},
                                                              {"strcat_s", "strcat"},
                                                              {"memcpy_s", "memcpy"},
                                                              {"_getch", "getchar"},
                                                              {"_tmain", "main"},
                                                              {"_TCHAR", "char"},
                                                              {"_countof", "std::size"},
                                                              {"errno_t", "int"},
                                                              {"_stricmp", "strcasecmp"},
                                                              {"_aligned_malloc", "aligned_alloc"}};
    for (const auto [name, instead] : kNames) {
      const bool isMeant = isUndeclared()
                               ? name_ == name
                               : !matchOf(line(), "unsigned +" + std::string(name)).empty();
      if (isMeant) {
        return here(tr("only Visual Studio has {0}; use {1} instead", name, instead), name);
      }
    }
    return {};
  }

  Finding jumpPastVariable() const {
    if (!is(diag::err_goto_into_protected_scope) || notes_.empty()) return {};
    return here(tr("this goto jumps past the variable that line {0} sets, which only Visual Studio "
                   "allows; declare the variable above the first goto",
                   notes_.front().getLocation().getExpansionLineNumber()),
                "goto");
  }

  Finding misspeltKeyword() const {
    const std::string word = matchOf(name_, "^_{0,3}(global|device|host|shared|constant)_{0,3}$");
    if (!isUndeclared() || word.empty() || matchOf(line(), name_ + " +[a-zA-Z_]").empty())
      return {};
    return Mistake{
        place_,
        tr("'{0}' is no keyword; write __{1}__, with two underscores on each side", name_, word),
        {},
        true};
  }

  Finding launchOfPlainFunction() const {
    if (!is(diag::err_kern_call_not_global_function)) return {};
    const std::string name = baseName();
    const FunctionDecl* function = nullptr;
    forEachUserFunction([&](const FunctionDecl& candidate) {
      if (function == nullptr && candidate.getNameAsString() == name) function = &candidate;
    });
    const bool isForDevice = function != nullptr && function->hasAttr<CUDADeviceAttr>();
    return Mistake{
        function != nullptr ? function->getLocation() : place_,
        isForDevice
            ? tr("'{0}' is launched with <<<...>>> in line {1}, but a __device__ function is no "
                 "kernel; declare it __global__ instead",
                 name, sources_.getSpellingLineNumber(place_))
            : tr("'{0}' is launched with <<<...>>> in line {1}, but is no kernel; write __global__ "
                 "before its return type",
                 name, sources_.getSpellingLineNumber(place_)),
        name};
  }

  /// The library's header must be there, or its lack is the cause.
  Finding missingLibraryCall() const {
    const auto text = isUndeclared() ? explainMissingCall(name_) : std::nullopt;
    if (!text) return {};
    const std::string version = StringRef(abi::libraryOf(name_)->prefix).upper() + "_VERSION";
    return compiler_.getPreprocessor().isMacroDefined(version) ? here(*text) : Finding();
  }

  Finding launchBeforeDeclaration() const {
    if (!is(diag::err_undeclared_var_use) ||
        matchOf(textFrom(place_), "^[a-zA-Z_0-9]+ *<<<").empty())
      return {};
    return here(tr("no kernel '{0}' is declared before this launch; move its definition above, or "
                   "declare it there",
                   name_),
                name_);
  }

  Finding kernelWithResult() const {
    if (!is(diag::err_kern_type_not_void_return)) return {};
    // A template's result shows only where it is launched.
    std::string name = matchOf(line(), "([a-zA-Z_0-9]+) *(<.*>)? *<<<");
    if (name.empty()) name = matchOf(textFrom(place_), "([a-zA-Z_0-9]+) *\\(");
    if (name.empty()) name = matchOf(line(), "([a-zA-Z_0-9]+) *\\(");
    if (name.empty()) return {};
    return here(tr("the kernel '{0}' must return void; pass it a pointer to device memory, and "
                   "store its result there",
                   name),
                name);
  }

  Finding resultOfLaunch() const {
    const std::string name = matchOf(line(), "= *([a-zA-Z_0-9]+) *(<.*>)? *<<<");
    if (name.empty() || !error_.getMessage().contains("'void'")) return {};
    return here(
        tr("a launch has no value; pass '{0}' a pointer to device memory, and copy its result back "
           "with cudaMemcpy",
           name));
  }

  Finding indexWithoutAxis() const {
    const std::string name = matchOf(line(), "(threadIdx|blockIdx|blockDim|gridDim) *[^. ]");
    if (name.empty() || matchOf(error_.getMessage(), "'const (uint3|dim3)'").empty()) return {};
    return here(tr("'{0}' is not a number, but has three; write {0}.x, {0}.y or {0}.z", name));
  }

  Finding kernelAsMember() const {
    if (!is(diag::err_kern_is_nonstatic_method)) return {};
    return here(tr("the kernel '{0}' cannot be a member function; move it out of the class, and "
                   "pass it the data that it needs as arguments",
                   name_),
                name_);
  }

  Finding callWithoutLaunch() const {
    if (!is(diag::err_global_call_not_config)) return {};
    if (const FunctionDecl* caller = enclosingFunction();
        caller != nullptr && isOnDevice(*caller)) {
      return here(
          tr("device code cannot call the kernel '{0}' as a function; move the work into a "
             "__device__ function, or launch it with <<<blocks, threads>>> and -rdc=true",
             name_));
    }
    return here(tr("'{0}' is a kernel, so it must be launched: {0}<<<blocks, threads>>>(arguments)",
                   name_));
  }

  Finding malformedLaunch() const {
    const std::string name = matchOf(line(), "([a-zA-Z_0-9]+)(<[^<>]*>)? *<<");
    bool isKernel = false;
    forEachUserFunction([&](const FunctionDecl& function) {
      isKernel |= function.hasAttr<CUDAGlobalAttr>() && function.getNameAsString() == name;
    });
    const bool isMalformed = error_.getMessage() == "expected '>>>'" ||
                             !matchOf(line(), name + " *<<[^<]|<<<[^,]*>>>|>>> *;").empty() ||
                             (line().ends_with(";") && !line().contains(">>>"));
    if (!isKernel || !isMalformed) return {};
    return here(
        tr("a launch has three angle brackets on each side, two sizes between them, and "
           "then the arguments: {0}<<<blocks, threads>>>(arguments)",
           name));
  }

  Finding deviceCodeOnHost() const {
    std::string what;
    if (is(diag::err_cuda_host_shared)) {
      what = "__shared__";
    } else if (refersTo("__device__ ") || hasOnlyCandidatesFor("__device__")) {
      what = name_;
    }
    const FunctionDecl* function = enclosingFunction();
    if (what.empty() || function == nullptr) return {};
    const std::string name = function->getNameAsString();
    if (const StoredDiagnostic* own = noteInUserCode()) {
      return here(
          tr("'{0}' is a __device__ function, which host code cannot call; declare it "
             "__host__ __device__ in line {1}, or call it from a kernel",
             what, own->getLocation().getExpansionLineNumber()));
    }
    if (function->isMain() || isOnDevice(*function) || line().contains("<<<")) {
      return here(
          tr("'{0}' exists only in device code, but this is host code; use it in a "
             "__global__ or __device__ function",
             what));
    }
    return here(tr("'{0}' exists only in device code, but '{1}' is a host function; write "
                   "__global__ before '{1}' if it is a kernel, or __device__ if a kernel calls it",
                   what, name),
                name);
  }

  Finding hostVariableOnDevice() const {
    if (!refersTo("__host__ variable")) return {};
    if (isOneOf(name_, {"cout", "cerr", "clog"})) {
      return here(tr("device code cannot use std::{0}; print with printf", name_));
    }
    return here(
        tr("'{0}' is a host variable, which device code cannot use; pass its value as an "
           "argument, or declare it __device__ or __constant__",
           name_));
  }

  Finding hostFunctionOnDevice() const {
    if (!refersTo("__host__ function") && !hasOnlyCandidatesFor("__host__")) return {};
    if (const StoredDiagnostic* own = noteInUserCode()) {
      return here(tr("'{0}' is a host function, which device code cannot call; write __device__ "
                     "before it in line {1}, or __host__ __device__ if the host calls it too",
                     name_, own->getLocation().getExpansionLineNumber()),
                  baseName());
    }
    if (isOneOf(name_, {"rand", "srand", "random", "drand48"})) {
      return here(
          tr("'{0}' is a host function, which device code cannot call; make the numbers on "
             "the host and copy them, or use <curand_kernel.h>",
             name_));
    }
    return here(
        tr("'{0}' is a host function of a library, which device code cannot call; do this "
           "in host code, and pass the kernel plain values and device pointers",
           name_));
  }

  Finding arrayOfRunTimeSize() const {
    if (!is(diag::err_cuda_vla) &&
        !(is(diag::err_vla_decl_has_static_storage) && line().contains("__shared__")))
      return {};
    if (line().contains("__shared__")) {
      return here(
          tr("the size of a __shared__ array must be a constant; else declare it as "
             "extern __shared__ T name[], and launch with <<<blocks, threads, bytes>>>"));
    }
    return here(
        tr("the size of an array in device code must be a constant; use a #define, a "
           "constexpr or a template's parameter"));
  }

  Finding initialisedShared() const {
    if (!is(diag::err_shared_var_init)) return {};
    return here(
        tr("a __shared__ variable cannot have a first value; let one thread assign it, and "
           "then call __syncthreads()"));
  }

  Finding launchOnDevice() const {
    if (!is(diag::err_cuda_device_kernel_launch_require_rdc)) return {};
    return here(tr("a launch from device code needs -rdc=true"));
  }

  Finding allocationWithoutAddress() const {
    if (!is(diag::err_ovl_no_viable_function_in_call) ||
        !isOneOf(name_, {"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc"})) {
      return {};
    }
    const std::string pointer = matchOf(line(), name_ + " *\\( *([a-zA-Z_][a-zA-Z_0-9]*) *,");
    if (pointer.empty()) return {};
    return here(tr("{0} sets a pointer, so it needs its address: {0}(&{1}, ...)", name_, pointer));
  }

 private:
  bool is(unsigned id) const { return error_.getID() == id; }

  bool isUndeclared() const {
    return is(diag::err_undeclared_var_use) || is(diag::err_undeclared_var_use_suggest) ||
           is(diag::err_unknown_typename) || is(diag::err_unknown_typename_suggest);
  }

  bool refersTo(StringRef kind) const {
    return is(diag::err_ref_bad_target) &&
           error_.getMessage().starts_with(("reference to " + kind).str());
  }

  /// Whether a call failed for the execution space, rather than for its arguments.
  bool hasOnlyCandidatesFor(StringRef space) const {
    bool found = false;
    for (const StoredDiagnostic& note : notes_) {
      if (note.getID() == diag::note_ovl_candidate_bad_target) {
        found |= note.getMessage().contains(("call to " + space + " function").str());
      } else if (note.getID() == diag::note_ovl_candidate_bad_conv &&
                 !sources_.getFilename(note.getLocation().getFileLoc()).contains("/c++/")) {
        return false;
      }
    }
    return found && !is(diag::err_typecheck_invalid_operands);
  }

  /// The note that shows the declaration of what was called, if the user wrote that.
  const StoredDiagnostic* noteInUserCode() const {
    const auto* found = llvm::find_if(notes_, [&](const StoredDiagnostic& note) {
      return (note.getID() == diag::note_ovl_candidate_bad_target ||
              note.getID() == diag::note_previous_decl) &&
             note.getLocation().isValid() && !sources_.isInSystemHeader(note.getLocation());
    });
    return found != notes_.end() ? found : nullptr;
  }

  Finding here(std::string text, std::string subject = {}) const {
    return Mistake{place_, std::move(text), std::move(subject)};
  }

  /// Without a template's arguments.
  std::string baseName() const { return name_.substr(0, name_.find('<')); }

  StringRef textFrom(SourceLocation start) const {
    const auto [file, offset] = sources_.getDecomposedLoc(start);
    return sources_.getBufferData(file).substr(offset).take_until(
        [](char c) { return c == '\n' || c == '\r'; });
  }

  /// The error's line, without its comment.
  StringRef line() const {
    const int column = static_cast<int>(sources_.getSpellingColumnNumber(place_));
    return textFrom(place_.getLocWithOffset(1 - column)).split("//").first.trim();
  }

  void forEachUserFunction(llvm::function_ref<void(const FunctionDecl&)> visit) const {
    forEachFunction(*compiler_.getASTContext().getTranslationUnitDecl(), sources_, visit);
  }

  /// A body that is still being read has no end yet, so this is the last function to begin.
  const FunctionDecl* enclosingFunction() const {
    const FunctionDecl* last = nullptr;
    forEachUserFunction([&](const FunctionDecl& function) {
      if (sources_.isBeforeInTranslationUnit(function.getLocation(), place_)) last = &function;
    });
    return last;
  }

  const CompilerInstance& compiler_;
  const SourceManager& sources_;
  const StoredDiagnostic& error_;
  ArrayRef<StoredDiagnostic> notes_;
  SourceLocation place_;
  std::string name_;  ///< The first that the error quotes.
};

constexpr Finding (Recogniser::* kRules[])() const = {&Recogniser::ownError,
                                                      &Recogniser::fullWidthPunctuation,
                                                      &Recogniser::htmlEscape,
                                                      &Recogniser::cudaInPlainFile,
                                                      &Recogniser::nameOfVisualStudio,
                                                      &Recogniser::jumpPastVariable,
                                                      &Recogniser::misspeltKeyword,
                                                      &Recogniser::launchOfPlainFunction,
                                                      &Recogniser::launchBeforeDeclaration,
                                                      &Recogniser::missingLibraryCall,
                                                      &Recogniser::kernelWithResult,
                                                      &Recogniser::kernelAsMember,
                                                      &Recogniser::callWithoutLaunch,
                                                      &Recogniser::deviceCodeOnHost,
                                                      &Recogniser::hostVariableOnDevice,
                                                      &Recogniser::hostFunctionOnDevice,
                                                      &Recogniser::malformedLaunch,
                                                      &Recogniser::resultOfLaunch,
                                                      &Recogniser::indexWithoutAxis,
                                                      &Recogniser::arrayOfRunTimeSize,
                                                      &Recogniser::initialisedShared,
                                                      &Recogniser::launchOnDevice,
                                                      &Recogniser::allocationWithoutAddress};

}  // namespace

std::optional<Mistake> recogniseMistake(const CompilerInstance& compiler,
                                        const StoredDiagnostic& error,
                                        ArrayRef<StoredDiagnostic> notes) {
  if (error.getLocation().isInvalid()) return {};
  const Recogniser recogniser(compiler, error, notes);
  if (Finding found = recogniser.missingHeader()) return found;
  // The other rules look at declarations, which the preprocessor alone does not make.
  if (!compiler.hasASTContext()) return {};
  for (const auto rule : kRules) {
    if (Finding found = (recogniser.*rule)()) return found;
  }
  return {};
}

}  // namespace lockstep::compiler
