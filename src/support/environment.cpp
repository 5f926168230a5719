#include "support/environment.h"

#include <unistd.h>

#include <charconv>

#include "support/environment_value.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep {

std::optional<std::string> environmentText(const char* name) {
  const char* value = environmentValue(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

std::optional<int64_t> environmentNumber(const char* name, int64_t least, int64_t most) {
  const auto text = environmentText(name);
  if (!text) return std::nullopt;
  int64_t number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (error != std::errc() || stop != end || number < least || number > most) {
    throw UserError(
        tr("{0} is '{1}', but must be a whole number from {2} to {3}", name, *text, least, most));
  }
  return number;
}

std::filesystem::path cacheFolder() {
  using std::filesystem::path;
  if (const auto chosen = environmentText("LOCKSTEP_CACHE")) return *chosen;
  if (const auto xdg = environmentText("XDG_CACHE_HOME")) return path(*xdg) / "lockstep";
  if (const auto home = environmentText("HOME")) return path(*home) / ".cache/lockstep";
  return path(environmentText("TMPDIR").value_or("/tmp")) /
         ("lockstep-" + std::to_string(getuid()));
}

}  // namespace lockstep
