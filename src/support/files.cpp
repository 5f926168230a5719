#include "support/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "support/errno_text.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(const char* message, const std::filesystem::path& path) {
  throw UserError(tr(message, path, describeErrno(errno)));
}

}  // namespace

std::string readFile(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail(N_("cannot read '{0}': {1}"), path);
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get())) fail(N_("cannot read '{0}': {1}"), path);
  return bytes;
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    fail(N_("cannot write '{0}': {1}"), path);
  }
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string pattern = parent / "lockstep-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail(N_("cannot create a folder in '{0}': {1}"), parent);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lockstep
