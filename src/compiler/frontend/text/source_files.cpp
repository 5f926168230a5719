#include "compiler/frontend/text/source_files.h"

#include "compiler/flags/sdk.h"
#include "compiler/protocol.h"
#include "compiler/stamps.h"
#include "compiler/text/dialect.h"
#include "compiler/text/encoding.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

using llvm::ErrorOr;
using llvm::Twine;
using llvm::vfs::Status;

class TextFile : public llvm::vfs::File {
 public:
  TextFile(const Status& status, std::string_view text)
      : status_(Status::copyWithNewSize(status, text.size())), text_(text) {}

  ErrorOr<Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool,
                                                         bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, name);
  }

 private:
  Status status_;
  std::string_view text_;
};

/// The device pass's output, which arrives on standard input.
class StandardInput : public llvm::vfs::File {
 public:
  ErrorOr<Status> status() override { return std::make_error_code(std::errc::not_supported); }
  std::error_code close() override { return {}; }
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine&, int64_t, bool,
                                                         bool) override {
    return llvm::MemoryBuffer::getSTDIN();
  }
};

bool isPrecompiledHeader(const std::string& path) { return path.ends_with(".pch"); }

bool isReadAsItStands(const std::string& path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         path.ends_with(".bc") || isPrecompiledHeader(path);
}

/// The assembler reads past this file system, and macros may make up the names.
bool letsAssemblerReadFiles(std::string_view text) {
  return contains(text, ".incbin") || contains(text, R"(.include \")");
}

}  // namespace

SourceFiles::SourceFiles(std::string encoding, bool isForDevice)
    : ProxyFileSystem(llvm::vfs::getRealFileSystem()),
      encoding_(std::move(encoding)),
      isForDevice_(isForDevice) {}

ErrorOr<Status> SourceFiles::status(const Twine& path) {
  if (isSdkHeaderInSystem(path.str())) return make_error_code(std::errc::no_such_file_or_directory);
  stamp(path.str());
  const auto found = ProxyFileSystem::status(path);
  const std::string* text = found ? textOf(path.str(), *found) : nullptr;
  return text != nullptr ? Status::copyWithNewSize(*found, text->size()) : found;
}

ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForRead(const Twine& path) {
  if (path.str() == "-") return std::make_unique<StandardInput>();
  const auto found = status(path);
  if (!found) return found.getError();
  const std::string* text = textOf(path.str(), *found);
  if (text == nullptr) return ProxyFileSystem::openFileForRead(path);
  return std::make_unique<TextFile>(*found, *text);
}

ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForReadBinary(const Twine& path) {
  if (path.str() == "-") return std::make_unique<StandardInput>();
  stamp(path.str());
  return ProxyFileSystem::openFileForReadBinary(path);
}

void SourceFiles::edit(const std::string& path, const std::vector<Edit>& edits) {
  const auto found = ProxyFileSystem::status(path);
  const auto text = found ? texts_.find(found->getUniqueID()) : texts_.end();
  if (text != texts_.end()) text->second = applyEdits(text->second, edits);
}

void SourceFiles::stamp(const std::string& path) {
  // A precompiled header has stamps of its own, and may leave the cache without harm.
  if (isPrecompiledHeader(path)) return;
  if (stamped_.insert(path).second) stamps_ += stampOf(path);
}

const std::string* SourceFiles::textOf(const std::string& path, const Status& status) {
  if (!status.isRegularFile() || isReadAsItStands(path)) return nullptr;
  const auto [entry, isNew] = texts_.try_emplace(status.getUniqueID());
  if (!isNew) return &entry->second;
  // Exceptions cannot pass through clang.
  try {
    entry->second = respellForClang(decodeSource(readFile(path), encoding_), isForDevice_);
    if (letsAssemblerReadFiles(entry->second)) stamps_ += stampOfUnknownFiles();
  } catch (const UserError& error) {
    llvm::errs() << kMessageSeparator << path << ": error: " << error.what() << "\n";
    std::_Exit(EXIT_FAILURE);
  }
  return &entry->second;
}

}  // namespace lockstep::compiler
