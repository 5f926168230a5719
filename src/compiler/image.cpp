#include "compiler/image.h"

#include "abi/image.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kRelocatableMark = "// lockstep-relocatable-image ";
constexpr std::string_view kTunedUnitMark = "// lockstep-tuned-unit ";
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

std::string executableImage(const DeviceCode& code) {
  const std::string mark(abi::kImageMark);
  if (code.tuned.empty()) return mark + std::string(abi::kPortableFormat) + code.ptx + '\0';
  return mark + std::string(abi::kTunedFormat) + code.ptx + '\0' + code.tuned + '\0';
}

std::string relocatableImage(const Unit& unit) {
  return marked(kRelocatableMark, unit.id + '\n' + unit.code.ptx) +
         marked(kTunedUnitMark, unit.id + '\n' + unit.code.tuned);
}

std::string linkedUnitsNote(const Strings& ids) { return marked(kLinkedUnitsMark, join(ids, " ")); }

std::vector<Unit> unitsIn(std::string_view bytes, const std::string& fileName) {
  std::vector<Unit> units;
  for (const std::string& body : bodiesIn(bytes, kRelocatableMark, fileName)) {
    const size_t lineEnd = body.find('\n');
    units.push_back({body.substr(0, lineEnd), {body.substr(lineEnd + 1)}});
  }
  for (const std::string& body : bodiesIn(bytes, kTunedUnitMark, fileName)) {
    const size_t lineEnd = body.find('\n');
    const auto unit = std::ranges::find(units, body.substr(0, lineEnd), &Unit::id);
    if (unit != units.end()) unit->code.tuned = body.substr(lineEnd + 1);
  }
  return units;
}

Strings linkedUnitsIn(std::string_view bytes, const std::string& fileName) {
  return split(join(bodiesIn(bytes, kLinkedUnitsMark, fileName), " "), ' ');
}

}  // namespace lockstep::compiler
