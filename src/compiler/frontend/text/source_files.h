#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/text/edits.h"

namespace lockstep::compiler {

/// The one way by which clang reads. It gives the user's files decoded and respelled, whichever
/// #include leads to them, and stamps every file that clang looks for. Nothing on disk changes.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
 public:
  SourceFiles(std::string encoding, bool isForDevice);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForReadBinary(
      const llvm::Twine& path) override;

  /// Changes what the next compilation reads. The offsets are those that the last one saw.
  void edit(const std::string& path, const std::vector<Edit>& edits);

  const std::string& stamps() const { return stamps_; }

 private:
  void stamp(const std::string& path);
  const std::string* textOf(const std::string& path, const llvm::vfs::Status& status);

  std::string encoding_;
  bool isForDevice_;
  std::map<llvm::sys::fs::UniqueID, std::string> texts_;
  std::set<std::string> stamped_;
  std::string stamps_;
};

}  // namespace lockstep::compiler
