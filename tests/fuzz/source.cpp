#include <algorithm>

#include "compiler/text/dialect.h"
#include "compiler/text/encoding.h"
#include "compiler/text/punctuation.h"
#include "support/error.h"
#include "targets.h"

namespace lockstep::fuzz {
namespace {

using namespace compiler;

void requireSameLines(std::string_view before, std::string_view after) {
  require(std::ranges::count(before, '\n') == std::ranges::count(after, '\n'),
          "a rewrite keeps the lines");
}

void rewrite(std::string_view text) {
  requireSameLines(text, respellForClang(text, true));
  for (const StrayMark& mark : findStrayPunctuation(text)) {
    require(text.substr(mark.offset).starts_with(mark.typed), "a mark is where it is said to be");
  }
}

}  // namespace

void source(std::string_view input) try {
  constexpr const char* kEncodings[] = {"", "", "", "GB18030", "BIG5"};
  rewrite(decodeSource(input, kEncodings[input.size() % std::size(kEncodings)]));
} catch (const UserError&) {
  return;
}

}  // namespace lockstep::fuzz
