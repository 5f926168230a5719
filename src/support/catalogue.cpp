#include "support/catalogue.h"

namespace lockstep {

const char* messageLanguage() { return "en"; }

const char* translated(const char* message) { return message; }

const char* translated(const char* singular, const char* plural, uint64_t count) {
  return count == 1 ? singular : plural;
}

}  // namespace lockstep
