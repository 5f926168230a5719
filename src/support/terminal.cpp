#include "support/terminal.h"

#include <strings.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "support/glibc_iconv.h"
#include "support/locale_names.h"

namespace lockstep {
namespace {

bool terminalIsGbk() {
  const char* encoding = std::strchr(localeFor("LC_CTYPE"), '.');
  return encoding != nullptr && strncasecmp(encoding, ".GB", 3) == 0;
}

/// Chinese characters and punctuation take three bytes in UTF-8, and two in GBK.
bool convertCharacter(iconv_t converter, char* from, char* to) {
  size_t fromBytes = 3, toBytes = 2;
  return (*from & 0xF0) == 0xE0 && iconv(converter, &from, &fromBytes, &to, &toBytes) == 0;
}

}  // namespace

size_t encodeForTerminal(char* text, size_t length) {
  if (!terminalIsGbk()) return length;
  iconv_t converter = iconv_open("GBK", "UTF-8");
  if (converter == reinterpret_cast<iconv_t>(-1)) return length;
  size_t written = 0;
  for (size_t read = 0; read < length;) {
    char converted[2];
    if (length - read >= 3 && convertCharacter(converter, text + read, converted)) {
      std::memcpy(text + written, converted, sizeof converted);
      written += sizeof converted;
      read += 3;
      continue;
    }
    // A file's name is in GBK already. The second byte of its characters must not start another.
    if ((text[read] & 0x80) != 0 && length - read >= 2) text[written++] = text[read++];
    text[written++] = text[read++];
  }
  iconv_close(converter);
  return written;
}

void reportFormatted(const char* format, ...) {
  char message[8192];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message, sizeof message, translated(format), arguments);
  va_end(arguments);
  message[encodeForTerminal(message, std::strlen(message))] = '\0';
  std::fprintf(stderr, "lockstep: %s\n", message);
}

}  // namespace lockstep
