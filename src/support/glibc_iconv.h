// glibc's own converter, which every program has. <iconv.h> may be that of GNU libiconv, as in a
// conda environment, and would then make users' programs need that library.
#pragma once

#include <cstddef>

extern "C" {
using iconv_t = void*;
iconv_t iconv_open(const char* to, const char* from);
size_t iconv(iconv_t converter, char** from, size_t* fromLeft, char** to, size_t* toLeft);
int iconv_close(iconv_t converter);
}
