// What the environment says about language. Like catalogue.h, it needs no C++ library.
#pragma once

namespace lockstep {

/// What `--lang` sets. It goes before the locale.
constexpr const char* kLanguageVariable = "LOCKSTEP_LANG";

/// The name of the locale for a category such as "LC_CTYPE", or "". It need not be installed.
const char* localeFor(const char* category);

/// The first that we speak in a list such as "fr:zh_CN.GBK:en", as "en" or "zh-CN". Else null.
const char* firstKnownLanguage(const char* list);

}  // namespace lockstep
