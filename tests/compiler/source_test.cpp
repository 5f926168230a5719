#include <gmock/gmock.h>

#include <random>

#include "compiler/build/prelude.h"
#include "compiler/text/dialect.h"
#include "compiler/text/encoding.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

using testing::ElementsAre;

std::string forDevice(std::string_view text) { return respellForClang(text, true); }

TEST(Dialect, RespellsInPlace) {
  EXPECT_EQ(forDevice("k << <g, b >> > (x);"), "k <<< g, b >>>  (x);");
  EXPECT_EQ(forDevice("k<<<{n, n}, 1>>>(a, b, c, d);"), "k<<<dim3{n,n},1>>>(a,b,c, d);");
  EXPECT_EQ(forDevice(R"(asm("mov %0, %laneid;" : "=r"(a) "=r"(b), "=r"(c));)"),
            R"(asm("mov %0, %%laneid;" : "=r"(a),"=r"(b),"=r"(c));)");
  EXPECT_EQ(forDevice("#pragma unroll 2\nx = 1;"), "                \nx = 1;");
}

TEST(Dialect, LeavesLookalikesAlone) {
  for (const char* text : {
           "friend S& operator<< <T>(S&, A<B<C<T>> >);",
           "// k << <1, 1 >> > ();\n/* main() */ auto s = \"<< <\"; auto r = R\"x(\" << <)x\";",
           "k<<<size<A<B<int>>>(), f({1})>>>();",
           R"(asm("mov.u32 r, %laneid;"); asm("mov %%eax, %0 %[x] %=" : "=r"(a));)",
           "#pragma unroll\n// why\n#if A\nfor (;;);\n#endif",
           "int\nmain() { main(); }",
           "template <class T> struct texture {}; texture<float> t;",
           "int n = 1'000; char c = '\"'; // \" << <",
       }) {
    EXPECT_EQ(forDevice(text), text);
  }
  const std::string forHost = R"(asm("vaddps %x0, %x0, %x0" : "+x"(a));)";
  EXPECT_EQ(respellForClang(forHost, false), forHost);
}

TEST(Dialect, AnyTextKeepsItsLines) {
  const Strings pieces = split(
      "<<|<|>>|>|{|}|(|)|,|;|:|=|[|]| |\n|\r\n|\\\n|\"|'|R\"(|/*|*/|//|#|pragma unroll|include|"
      "asm|\"%tid\"|main|texture|float|__shared__|x|\u00a0|\xe4",
      '|');
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (int round = 0; round < 20000; ++round) {
    std::string text = "x";
    while (random() % 30 != 0) text += pieces[random() % pieces.size()];
    const auto lines = std::ranges::count(text, '\n');
    ASSERT_EQ(std::ranges::count(forDevice(text), '\n'), lines) << text;
  }
}

TEST(Encoding, BytesStayAsTheyAreUnlessAnEncodingIsNamed) {
  EXPECT_EQ(decodeSource("// \xc4\xe3\nint x;", ""), "// \xc4\xe3\nint x;");
  EXPECT_EQ(decodeSource("f(\"\xc4\xe3\");", "GBK"), "f(\"你\");");
}

TEST(Encoding, ASecondByteNeverSwallowsCode) {
  EXPECT_THROW(decodeSource("// \x83\x5c\nint x;", ""), UserError);
  EXPECT_NO_THROW(decodeSource("// \x83\x5c\n// more\nint x;", ""));
}

TEST(Prelude, TakesStandardHeadersUpToTheFirstThingThatCouldChangeThem) {
  EXPECT_THAT(leadingStandardHeaders("// a\n#include <vector>\n#include <stdio.h>\n#include <map>\n"
                                     "#define X\n#include <set>\n"),
              ElementsAre("map", "vector"));
  EXPECT_THAT(leadingStandardHeaders("#include \"mine.h\"\n#include <vector>\n"), ElementsAre());
}

}  // namespace
}  // namespace lockstep::compiler
