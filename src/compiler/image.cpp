#include "compiler/image.h"

#include "support/error.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kExecutableMark = "// lockstep-image ";
constexpr std::string_view kRelocatableMark = "// lockstep-relocatable-image ";
constexpr std::string_view kVersion = "1\n";

std::string image(std::string_view mark, std::string_view ptx) {
  return std::string(mark).append(kVersion).append(ptx) + '\0';
}

}  // namespace

std::string executableImage(std::string_view ptx) { return image(kExecutableMark, ptx); }

std::string relocatableImage(std::string_view ptx) { return image(kRelocatableMark, ptx); }

Strings relocatableImagesIn(std::string_view bytes, const std::string& fileName) {
  Strings images;
  for (size_t at = 0; (at = bytes.find(kRelocatableMark, at)) != std::string_view::npos;) {
    at += kRelocatableMark.size();
    const std::string_view body = bytes.substr(at, bytes.find('\0', at) - at);
    if (!body.starts_with(kVersion)) {
      throw UserError("'" + fileName + "' holds device code from a later release of Lockstep");
    }
    images.emplace_back(body.substr(kVersion.size()));
    at += body.size();
  }
  return images;
}

}  // namespace lockstep::compiler
