#include "cli/cache.h"

#include <cstdlib>

#include "cli/commands.h"
#include "cli/terminal_text.h"
#include "compiler/build/build_cache.h"
#include "support/environment.h"
#include "support/errno_text.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path file;
  uint64_t bytes;
};

/// Without the scratch folders of builds that are running.
std::vector<Entry> entriesOf(const CachePart& part) {
  std::vector<Entry> entries;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(cacheFolder() / part.folder, error)) {
    if (part.owns(file)) entries.push_back({file, compiler::bytesOfEntry(file)});
  }
  return entries;
}

void clear() {
  uint64_t freed = 0;
  for (const CachePart& part : kCacheParts) {
    for (const Entry& entry : entriesOf(part)) {
      std::error_code error;
      if (remove_all(entry.file, error) > 0) freed += entry.bytes;
      if (error)
        throw UserError(tr("cannot remove '{0}': {1}", entry.file, describeErrno(error.value())));
    }
  }
  show(tr("removed {0} from {1}", byteSize(freed), cacheFolder()) + "\n");
}

}  // namespace

std::string describe(const CachePart& part) {
  const std::vector<Entry> entries = entriesOf(part);
  uint64_t bytes = 0;
  for (const Entry& entry : entries) bytes += entry.bytes;
  return trn("{1}: {2} in {0} file, of at most {3}", "{1}: {2} in {0} files, of at most {3}",
             entries.size(), tr(part.contents), byteSize(bytes), byteSize(part.byteLimit));
}

int cache(const Strings& arguments) {
  if (arguments == Strings{"clear"}) {
    clear();
  } else if (arguments.empty() || arguments == Strings{"size"}) {
    show(cacheFolder().string() + "\n");
    for (const CachePart& part : kCacheParts) show(paragraph("  ", describe(part)));
  } else {
    throw UserError(tr("usage: {0}", "lockstep cache [size|clear]"));
  }
  return EXIT_SUCCESS;
}

}  // namespace lockstep::cli
