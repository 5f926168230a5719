#include "compiler/flags/options.h"

#include <gmock/gmock.h>

#include <random>

#include "compiler/flags/architecture.h"
#include "compiler/flags/flags.h"
#include "compiler/flags/words.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"

namespace lockstep::compiler {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Options parse(std::string_view line) { return parseOptions(shellWords(line)); }

void expectRejected(const std::string& line, const char* message) {
  EXPECT_THAT([&] { parse(line); }, ThrowsMessage<UserError>(HasSubstr(message)));
}

TEST(Options, EverySpellingMeansTheSame) {
  for (const char* line : {"-rdc=true", "-rdc true", "--rdc=true", "-relocatable-device-code=true",
                           "--relocatable-device-code true", "-dc"}) {
    EXPECT_TRUE(parse(line).relocatable) << line;
  }
  for (const char* line : {"-Ia", "-I a", "-I=a", "--include-path=a"}) {
    EXPECT_THAT(parse(line).preprocessorFlags, ElementsAre("-Ia")) << line;
  }
}

TEST(Options, NoTwoFlagsShareAName) {
  std::map<std::string_view, const Flag*> owners;
  for (const Flag& flag : allFlags()) {
    for (const std::string_view name : {flag.name, flag.shortName}) {
      EXPECT_EQ(owners.emplace(name, &flag).first->second, &flag) << name;
    }
  }
}

TEST(Options, AWholeNameWinsOverAnAttachedValue) {
  const Options options = parse("-lineinfo -lib -lm -lto -t=0 -t4 -m64 -Ofc=0 -O3");
  EXPECT_THAT(options.libraries, ElementsAre("m"));
  EXPECT_THAT(options.hostFlags, ElementsAre("-O3"));
}

TEST(Options, ListsSplitAtBareCommas) {
  EXPECT_THAT(parse(R"x(-DA,B=1 '-DF(a,b)=a' '-DS="x,y"' '-DC=1\,2')x").preprocessorFlags,
              ElementsAre("-DA", "-DB=1", "-DF(a,b)=a", R"(-DS="x,y")", "-DC=1,2"));
  EXPECT_THAT(parse(R"(-Xcompiler '-Wall -g,"-O2"')").hostFlags, ElementsAre("-Wall", "-g", "-O2"));
}

TEST(Options, UnknownFlagsGoToTheHostOnlyOnRequest) {
  EXPECT_THAT(parse("-fPIC -forward-unknown-to-host-compiler").hostFlags, ElementsAre("-fPIC"));
  expectRejected("-fPIC", "'-Xcompiler -fPIC'");
  expectRejected("-acrh=sm_80", "did you mean '-arch'");
}

TEST(Options, BadValuesAreNamed) {
  expectRejected("-o", "'-o' needs a value");
  expectRejected("-std=c++15", "-std cannot be 'c++15'");
  expectRejected("-gencode code=sm_80", "-gencode needs the form");
  expectRejected("notes.txt", "pass -x cu");
}

TEST(Options, AnOptionsFileThatNamesItselfIsRefused) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "flags";
  writeFile(file, "-optf " + file);
  expectRejected("-optf " + file, "does one name itself?");
}

TEST(Options, ShellTextSplitsBackIntoItsWords) {
  constexpr std::string_view kAlphabet = "a -'\"\\$`,\n";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (int round = 0; round < 2000; ++round) {
    Strings words(random() % 4);
    for (std::string& word : words) {
      while (random() % 5 != 0) word += kAlphabet[random() % kAlphabet.size()];
    }
    ASSERT_EQ(shellWords(shellText(words)), words);
  }
}

TEST(Architecture, AreThoseAskedForThatTheCpuDeviceRuns) {
  const auto chosen = [](const char* line) {
    return join(chooseArchitectures(parse(line).architectures).numbers, " ");
  };
  EXPECT_EQ(chosen(""), "75");
  EXPECT_EQ(chosen("-arch=all"), "90 89 87 86 80 75");
  EXPECT_EQ(chosen("-arch=all-major"), "90 80 75");
  EXPECT_EQ(chosen("-arch sm_20"), "75");
  EXPECT_EQ(chosen("-arch=sm_90 -arch=sm_80"), "80");
  EXPECT_EQ(chosen("-arch=compute_86 -code=sm_86"), "86");
  EXPECT_EQ(chosen("-arch=sm_90a"), "90a");
  EXPECT_EQ(chosen("-arch=sm_120"), "90");
  EXPECT_EQ(chosen("--generate-code=arch=compute_75,code=[compute_75,sm_75] "
                   "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_100,code=sm_100"),
            "80 75");
}

}  // namespace
}  // namespace lockstep::compiler
