#include "support/language.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

namespace lockstep {
namespace {

TEST(Messages, FillPlacesInAnyOrderAndLeaveArgumentsAsTheyAre) {
  EXPECT_EQ(tr("{1} {0} {1} {2} {x} {", "{1}", 7), "7 {1} 7 {2} {x} {");
  EXPECT_EQ(tr("{0} {1}", "甲", "乙"), "甲 乙");
}

TEST(Messages, HaveNoSpaceBetweenChineseCharacters) {
  EXPECT_EQ(tr("{0} 读取了 {1}", "主机", "变量 a"), "主机读取了变量 a");
  EXPECT_EQ(tr("{0} 读取了 {1}", "线程 3", "x"), "线程 3 读取了 x");
}

TEST(Messages, CountInEachLanguage) {
  const auto lanes = [](int count) {
    return trn("from {1}: {0} lane", "from {1}: {0} lanes", count, "a");
  };
  setenv("LOCKSTEP_LANG", "zh", true);
  EXPECT_EQ(lanes(1) + lanes(2), "从 a 起：1 个通道从 a 起：2 个通道");
  EXPECT_EQ(tr("") + tr("not in the catalogue"), "not in the catalogue");
  setenv("LOCKSTEP_LANG", "en", true);
  EXPECT_EQ(lanes(1) + lanes(2), "from a: 1 lanefrom a: 2 lanes");
}

TEST(Terminal, GetsGbkFromAnyMixtureOfUtf8AndGbk) {
  const std::pair<std::string, std::string> pieces[] = {
      {"a", "a"}, {"中", "\xD6\xD0"}, {"：", "\xA3\xBA"}, {"\xC4\xBF", "\xC4\xBF"}};
  setenv("LC_ALL", "zh_CN.gb18030", true);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    std::string text, expected;
    for (size_t count = random() % 8; count > 0; --count) {
      const auto& [given, shown] = pieces[random() % std::size(pieces)];
      text += given;
      expected += shown;
    }
    EXPECT_EQ(forTerminal(text), expected);
  }
  EXPECT_EQ(forTerminal("\xE4\xB8"), "\xE4\xB8");
  unsetenv("LC_ALL");
  EXPECT_EQ(columnsOf("bank 冲突"), 9U);
}

}  // namespace
}  // namespace lockstep
