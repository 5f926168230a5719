#include "compiler/image.h"

#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kExecutableMark = "// lockstep-image ";
constexpr std::string_view kRelocatableMark = "// lockstep-relocatable-image ";
constexpr std::string_view kLinkedUnitsMark = "// lockstep-linked-units ";
constexpr std::string_view kVersion = "1\n";

std::string marked(std::string_view mark, std::string_view body) {
  return std::string(mark).append(kVersion).append(body) + '\0';
}

Strings bodiesIn(std::string_view bytes, std::string_view mark, const std::string& fileName) {
  Strings bodies;
  for (size_t at = 0; (at = bytes.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    const std::string_view rest = bytes.substr(at, bytes.find('\0', at) - at);
    if (!rest.starts_with(kVersion)) {
      throw UserError(tr("'{0}' holds device code from a later release of Lockstep", fileName));
    }
    bodies.emplace_back(rest.substr(kVersion.size()));
    at += rest.size();
  }
  return bodies;
}

}  // namespace

std::string executableImage(std::string_view ptx) { return marked(kExecutableMark, ptx); }

std::string relocatableImage(const Unit& unit) {
  return marked(kRelocatableMark, unit.id + '\n' + unit.ptx);
}

std::string linkedUnitsNote(const Strings& ids) { return marked(kLinkedUnitsMark, join(ids, " ")); }

std::vector<Unit> unitsIn(std::string_view bytes, const std::string& fileName) {
  std::vector<Unit> units;
  for (const std::string& body : bodiesIn(bytes, kRelocatableMark, fileName)) {
    const size_t lineEnd = body.find('\n');
    units.push_back({body.substr(0, lineEnd), body.substr(lineEnd + 1)});
  }
  return units;
}

Strings linkedUnitsIn(std::string_view bytes, const std::string& fileName) {
  return split(join(bodiesIn(bytes, kLinkedUnitsMark, fileName), " "), ' ');
}

}  // namespace lockstep::compiler
