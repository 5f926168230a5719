#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <algorithm>

#include "jit/cache/linker.h"
#include "support/library_files.h"

namespace lockstep::jit {
namespace {

/// Instructions that the optimiser merged have no line, and take one from this close before them.
constexpr uint64_t kLookBackBytes = 256;

/// A fault inside atomicAdd, say, belongs to the line that calls it.
std::optional<SourceLine> lineAt(llvm::DIContext& dwarf, llvm::object::SectionedAddress address) {
  const llvm::DILineInfoSpecifier wanted(
      llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath);
  const llvm::DIInliningInfo frames = dwarf.getInliningInfoForAddress(address, wanted);
  std::optional<SourceLine> line;
  for (uint32_t i = 0; i < frames.getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames.getFrame(i);
    if (frame.Line == 0) continue;
    line = {frame.FileName, frame.Line};
    if (!isLibraryFile(frame.FileName)) break;
  }
  return line;
}

}  // namespace

std::optional<SourceLine> sourceLineAt(const LinkedKernel& code, uint64_t pc) {
  const auto loaded = std::ranges::find_if(
      code.sections, [&](const LoadedSection& section) { return section.range.contains(pc); });
  if (loaded == code.sections.end()) return std::nullopt;
  const llvm::MemoryBufferRef bytes({code.object.data(), code.object.size()}, "kernel");
  const auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(bytes));
  if (!object) return std::nullopt;
  const auto dwarf = llvm::DWARFContext::create(**object);
  const uint64_t offset = pc - loaded->range.begin;
  for (const llvm::object::SectionRef& section : (*object)->sections()) {
    if (llvm::expectedToOptional(section.getName()) != loaded->name) continue;
    for (uint64_t back = 0; back <= std::min(offset, kLookBackBytes); ++back) {
      if (auto line = lineAt(*dwarf, {offset - back, section.getIndex()})) {
        if (code.moved.contains(*line)) line->second = code.moved.at(*line);
        return line;
      }
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::jit
