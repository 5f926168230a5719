#include <gmock/gmock.h>

#include "ptx/analysis/kernel_limits.h"
#include "ptx/link.h"
#include "ptx/syntax/parser.h"
#include "samples.h"

namespace lockstep::ptx {
namespace {

using testing::HasSubstr;

/// Copies of `pattern` in which # is the copy's number and ^ the next one's.
std::string numbered(std::string_view pattern, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    for (const char c : pattern) {
      text += c == '#' || c == '^' ? std::to_string(i + (c == '^')) : std::string(1, c);
    }
  }
  return text;
}

std::string complaint(const std::string& functions, const std::string& body) try {
  const Module module = parse(header() + functions + ".entry k { .reg .pred p; " + body + "}");
  requireWithinLimits(module, layOut(module, *module.findKernel("k")));
  return "none";
} catch (const Error& error) {
  return error.what();
}

TEST(Limits, CountTheInstructionsOfAKernelAndItsFunctions) {
  const std::string half = numbered("ret;", kMaxInstructions / 2);
  EXPECT_EQ(complaint(".func f {" + half + "}", half), "none");
  EXPECT_THAT(complaint(".func f {" + half + "}", "call f;" + half),
              HasSubstr("at most 500000 instructions"));
}

TEST(Limits, RefuseDeepBranchesButNotManyInARow) {
  EXPECT_EQ(complaint("", numbered("@p bra l#; l#: @p bra l#;", 5000)), "none");
  EXPECT_EQ(complaint("", numbered("@p bra rare#; back#: ", 3000) + "ret;" +
                              numbered("rare#: bra back#;", 3000)),
            "none");
  const std::string branches = numbered("@p bra l#;", 2001), labels = numbered("l#: ", 2001);
  EXPECT_THAT(complaint("", branches + labels), HasSubstr("nested more than 2000 deep"));
  EXPECT_THAT(complaint("", labels + branches), HasSubstr("nested more than 2000 deep"));
}

TEST(Limits, RefuseLongChainsOfCallsButNotRecursion) {
  const auto chain = [](size_t length) {
    return ".func f0 { call f0; }" + numbered(".func f^ { call f#; call f#; }", length);
  };
  EXPECT_EQ(complaint(chain(900), "call f900;"), "none");
  EXPECT_THAT(complaint(chain(50000), "call f50000;"), HasSubstr("nested more than 1000 deep"));
  EXPECT_THAT(complaint(chain(2000), numbered("call f#;", 2000)), HasSubstr("more than 1000"));
}

TEST(Limits, LeaveTheLengthOfAListInStaticDataFree) {
  const std::string list = ".global .u64 v0;" + numbered(".global .u64 v^ = v#;", 100000);
  const std::string text = header() + list + ".global .u64 head = v100000;";
  EXPECT_EQ(parse(link({{"list", text}})).variables.size(), 100002);
}

TEST(Linker, KeepsAnyFileName) {
  const std::string text = header() + R"(.file 1 "a\"b\\c\n.cu")";
  EXPECT_EQ(parse(link({{"input", text}})).files.at(1), "a\"b\\c\n.cu");
}

}  // namespace
}  // namespace lockstep::ptx
