// The catalogue is msgfmt's output, built into the code. So a program that is copied alone keeps
// it, and we need not call gettext(), which would want the user's program to set a locale, and the
// machine to have that locale.
#include "support/catalogue.h"

#include <cstdlib>
#include <cstring>

#include "support/locale_names.h"

asm(R"(.pushsection .rodata.lockstep_zh_CN, "a"
       .balign 4
       .hidden lockstep_zh_CN
       .globl lockstep_zh_CN
       lockstep_zh_CN: .incbin "zh_CN.mo"
       .popsection)");
extern "C" const char lockstep_zh_CN[];

namespace lockstep {
namespace {

/// The start of a .mo file. Offsets count from here.
struct Header {
  uint32_t magic, revision, count;
  uint32_t originals, translations;  ///< Offsets of two lists of Entry, sorted by the original.
};

struct Entry {
  uint32_t length, offset;
};

const char* textOf(uint32_t list, uint32_t index) {
  return lockstep_zh_CN + reinterpret_cast<const Entry*>(lockstep_zh_CN + list)[index].offset;
}

const char* findChinese(const char* message) {
  const auto& header = *reinterpret_cast<const Header*>(lockstep_zh_CN);
  // Entry 0 translates "" into the catalogue's description.
  for (uint32_t low = 1, high = header.count; low < high;) {
    const uint32_t middle = (low + high) / 2;
    const int order = std::strcmp(message, textOf(header.originals, middle));
    if (order == 0) return textOf(header.translations, middle);
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return nullptr;
}

/// Whether `name` is `prefix`, up to one of `separators` or its end.
bool begins(const char* name, const char* prefix, const char* separators) {
  const size_t length = std::strlen(prefix);
  return std::strncmp(name, prefix, length) == 0 &&
         std::strchr(separators, name[length]) != nullptr;
}

const char* firstSet(const char* one, const char* other) {
  return one != nullptr && *one != '\0' ? one : other;
}

/// As gettext has it, LANGUAGE goes before the locale unless that is "C".
const char* wantedLanguages() {
  const char* locale = localeFor("LC_MESSAGES");
  const bool isPlain = begins(locale, "C", "") || begins(locale, "POSIX", "");
  return firstSet(std::getenv(kLanguageVariable),
                  isPlain ? locale : firstSet(std::getenv("LANGUAGE"), locale));
}

bool speaksChinese() { return std::strcmp(messageLanguage(), "en") != 0; }

}  // namespace

const char* localeFor(const char* category) {
  return firstSet(std::getenv("LC_ALL"),
                  firstSet(std::getenv(category), firstSet(std::getenv("LANG"), "")));
}

const char* firstKnownLanguage(const char* list) {
  constexpr const char* kSimplified[] = {"zh", "zh_CN", "zh-CN", "zh_SG", "zh-Hans"};
  for (const char* name = list; *name != '\0'; name += std::strspn(name, ":")) {
    if (begins(name, "en", "_-.@:") || begins(name, "C", ".:")) return "en";
    for (const char* spelling : kSimplified) {
      if (begins(name, spelling, ".@:")) return "zh-CN";
    }
    name += std::strcspn(name, ":");
  }
  return nullptr;
}

const char* messageLanguage() { return firstSet(firstKnownLanguage(wantedLanguages()), "en"); }

const char* translated(const char* message) {
  return speaksChinese() ? firstSet(findChinese(message), message) : message;
}

const char* translated(const char* singular, const char* plural, uint64_t count) {
  const char* english = count == 1 ? singular : plural;
  // Chinese has one form for every count, which the catalogue files under the singular.
  return speaksChinese() ? firstSet(findChinese(singular), english) : english;
}

}  // namespace lockstep
