#include "compiler/build/image.h"

#include "abi/image.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kRelocatableMark = "// lockstep-relocatable-image ";
constexpr std::string_view kTunedUnitMark = "// lockstep-tuned-unit ";
constexpr std::string_view kLinkedUnitsMark = "// lockstep-linked-units ";
/// Version 1 is the same with one architecture, and so with one body of each kind for a unit.
constexpr std::string_view kVersion = "2\n";

std::string marked(std::string_view mark, std::string_view body) {
  return std::string(mark).append(kVersion).append(body) + '\0';
}

Strings bodiesIn(std::string_view bytes, std::string_view mark, const std::string& fileName) {
  Strings bodies;
  for (size_t at = 0; (at = bytes.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    const std::string_view rest = bytes.substr(at, bytes.find('\0', at) - at);
    if (!rest.starts_with(kVersion) && !rest.starts_with("1\n")) {
      throw UserError(tr("'{0}' holds device code from a later release of Lockstep", fileName));
    }
    bodies.emplace_back(rest.substr(kVersion.size()));
    at += rest.size();
  }
  return bodies;
}

}  // namespace

std::string executableImage(const Image& image) {
  std::string bytes = std::string(abi::kImageMark).append(abi::kListFormat);
  for (const DeviceCode& code : image) bytes += code.ptx + '\0' + code.tuned + '\0';
  return bytes + '\0';
}

std::string relocatableImage(const Unit& unit) {
  std::string bytes;
  for (const DeviceCode& code : unit.image) {
    bytes += marked(kRelocatableMark, unit.id + '\n' + code.ptx) +
             marked(kTunedUnitMark, unit.id + '\n' + code.tuned);
  }
  return bytes;
}

std::string linkedUnitsNote(const Strings& ids) { return marked(kLinkedUnitsMark, join(ids, " ")); }

std::vector<Unit> unitsIn(std::string_view bytes, const std::string& fileName) {
  const auto cut = [](const std::string& body) {
    const size_t lineEnd = body.find('\n');
    return std::pair(body.substr(0, lineEnd), body.substr(lineEnd + 1));
  };
  std::vector<Unit> units;
  for (const std::string& body : bodiesIn(bytes, kRelocatableMark, fileName)) {
    auto [id, ptx] = cut(body);
    if (units.empty() || units.back().id != id) units.push_back({id});
    units.back().image.push_back({std::move(ptx)});
  }
  for (const std::string& body : bodiesIn(bytes, kTunedUnitMark, fileName)) {
    const auto [id, tuned] = cut(body);
    const auto unit = std::ranges::find(units, id, &Unit::id);
    if (unit == units.end()) continue;
    for (DeviceCode& code : unit->image) {
      if (abi::targetOf(code.ptx) == abi::targetOf(tuned)) code.tuned = tuned;
    }
  }
  return units;
}

Image deviceCodeIn(std::string_view bytes, const std::string& fileName) {
  Image found;
  for (size_t at = 0; (at = bytes.find(abi::kImageMark, at)) != std::string_view::npos;) {
    std::string_view rest = bytes.substr(at += abi::kImageMark.size());
    // The runtime has the mark among its own strings.
    if (rest.empty() || std::isdigit(static_cast<unsigned char>(rest[0])) == 0) continue;
    const bool isList = rest.starts_with(abi::kListFormat);
    if (!isList && !rest.starts_with(abi::kPortableFormat) && !rest.starts_with(abi::kTunedFormat))
      throw UserError(tr("'{0}' holds device code from a later release of Lockstep", fileName));
    rest.remove_prefix(abi::kListFormat.size());
    const auto next = [&] {
      const std::string_view text = rest.substr(0, rest.find('\0'));
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
      return std::string(text);
    };
    for (std::string ptx; !(ptx = next()).empty(); next()) {
      found.push_back({std::move(ptx)});
      if (!isList) break;
    }
  }
  if (!found.empty()) return found;
  for (const Unit& unit : unitsIn(bytes, fileName))
    found.insert(found.end(), unit.image.begin(), unit.image.end());
  return found;
}

Strings linkedUnitsIn(std::string_view bytes, const std::string& fileName) {
  return split(join(bodiesIn(bytes, kLinkedUnitsMark, fileName), " "), ' ');
}

}  // namespace lockstep::compiler
